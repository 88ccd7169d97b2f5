package server_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func tokenFor(ticket server.Ticket) string {
	ticket.Room = "r"
	return must(server.NewToken(key, ticket, time.Now().Add(time.Hour)))
}

// updateUntil plays until a frame is the one that is waited for, or Update fails.
func updateUntil(t *testing.T, c *nettest.Client, what string, is func(client.Frame[nettest.World]) bool) (err error) {
	t.Helper()
	nettest.Await(t, what, func() bool {
		var frame client.Frame[nettest.World]
		frame, err = c.Update(nettest.Input{})
		return err != nil || is(frame)
	})
	return err
}

func isOver(f client.Frame[nettest.World]) bool { return f.Over }
func never(client.Frame[nettest.World]) bool    { return false }

// hear returns the texts of a client's next n messages and refusals.
func hear(t *testing.T, c *nettest.Client, n int) (texts []string) {
	t.Helper()
	succeed(t, updateUntil(t, c, "messages", func(f client.Frame[nettest.World]) bool {
		for _, e := range f.Events {
			if e.Kind == client.Message || e.Kind == client.Refused {
				texts = append(texts, fmt.Sprintf("%s %d: %s", e.Kind, e.Slot, e.Text))
			}
		}
		return len(texts) >= n
	}))
	return texts
}

func TestTokenForOnePlayerTakesOneSlot(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key, Room: server.RoomConfig{Players: 4}})
	token := tokenFor(server.Ticket{Player: "ann"})
	refused(t, s, client.Config{Token: token, LocalPlayers: 2}, client.Denied, "good for 1 of the client's 2 players")

	first := sit(t, s, client.Config{Token: token})
	refused(t, s, client.Config{Token: token}, client.Denied, "in the room already")
	if players := s.Rooms()[0].Players; len(players) != 1 || players[0].ID != "ann" || players[0].Slot != first.Slot() {
		t.Errorf("the room has %+v", players)
	}
}

func TestTicketFixesSlotsAndVouchesForAProfile(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key, Room: server.RoomConfig{Players: 3, Slots: 4, Ticks: 10, ShareIDs: true}})
	couch := nettest.Join(t, s.URL(), game, client.Config{
		Token:    tokenFor(server.Ticket{Player: "ann", Slot: 2, FixedSlot: true, LocalPlayers: 2, Profile: "red"}),
		Profiles: []string{"Ann", "Bob"},
	})
	refused(t, s, client.Config{Token: tokenFor(server.Ticket{Player: "di", Slot: 3, FixedSlot: true})}, client.Full, "slot 3")
	other := nettest.Join(t, s.URL(), game, client.Config{Token: tokenFor(server.Ticket{Player: "cy", Slot: 1, FixedSlot: true, Profile: "blue"})})
	couch.Finish(client.Completed)
	other.Finish(client.Completed)

	want := []sim.Profile{{}, {ID: "cy", Vouched: "blue"}, {ID: "ann", Vouched: "red", Claimed: "Ann"}, {ID: "ann", Vouched: "red", Claimed: "Bob"}}
	if got := other.Match().Profiles; !slices.Equal(got, want) || !slices.Equal(couch.LocalSlots(), []int{2, 3}) {
		t.Errorf("the couch has the slots %v, and Init got %+v", couch.LocalSlots(), got)
	}
}

func TestOversizedProfileAndFloodOfMessagesHarmNobody(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key, Room: server.RoomConfig{Players: 2, Lobby: true, Ticks: 20}})
	calm := nettest.Join(t, s.URL(), game, client.Config{Token: tokenFor(server.Ticket{Player: "calm"})})
	token, half := tokenFor(server.Ticket{Player: "loud", Profile: strings.Repeat("v", 2048)}), strings.Repeat("c", 2049)

	_, err := client.Dial(t.Context(), s.URL(), game, client.Config{Token: token, Profiles: []string{half + half}})
	wantPhrase(t, err, "4096")
	refused(t, s, client.Config{Token: token, Profiles: []string{half}}, client.Limit, "a profile of 4097 bytes")
	loud := sit(t, s, client.Config{Token: token})
	wantPhrase(t, loud.SetProfile(0, half+half), "over the limit of 4096")
	succeed(t, loud.SetProfile(0, half))
	if got := hear(t, loud, 1); !strings.Contains(got[0], "a profile of 4097 bytes") {
		t.Errorf("got %q", got)
	}

	wantPhrase(t, loud.Say(half), "over the limit of 1024")
	var heldBack bool
	succeed(t, updateUntil(t, loud, "a refusal of the flood", func(f client.Frame[nettest.World]) bool {
		for range 200 {
			heldBack = errors.Is(loud.Say(half[:1024]), client.ErrBudget) || heldBack
		}
		return heldBack && slices.ContainsFunc(f.Events, func(e client.Event) bool {
			return e.Kind == client.Refused && strings.Contains(e.Text, "too many requests and messages")
		})
	}))
	// The flood has spent the loud one's requests, so the server starts the match.
	succeed(t, calm.Say("still here", calm.Slot()), s.Start("r"))
	nettest.Play(t, loud).Finish(client.Completed)
	calm.Finish(client.Completed)
	if r := s.Result(); r.Basis != server.BasisUnanimous || calm.Stats().Reconnects != 0 {
		t.Errorf("got %+v and %+v", r, calm.Stats())
	}
}

func TestOnMessageChangesRefusesAndMayPanic(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key, Room: server.RoomConfig{Players: 3}, OnMessage: func(m server.Message) (string, error) {
		switch m.Text {
		case "rude":
			return "", errors.New("mind your language")
		case "boom":
			panic("the hook's fault")
		}
		return fmt.Sprintf("%s from %s in %s/%d to %v", m.Text, m.ID, m.Room, m.Slot, m.To), nil
	}})
	ann := sit(t, s, client.Config{Token: tokenFor(server.Ticket{Player: "ann"})})
	bob := sit(t, s, client.Config{Token: tokenFor(server.Ticket{Player: "bob"})})
	succeed(t, bob.Say("rude"), bob.Say("boom"), bob.Say("psst", 0), bob.Say("hello"))

	const hello = "message 1: hello from bob in r/1 to []"
	if got, want := hear(t, ann, 2), []string{"message 1: psst from bob in r/1 to [0]", hello}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want := []string{"refused 1: the message was refused: mind your language", "refused 1: the message was refused: the server's check failed", hello}
	if got := hear(t, bob, 3); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgramSteersARoom(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key})
	wantPhrase(t, s.Start("r"), `there is no room "r"`)
	succeed(t, s.CreateRoom("r", server.RoomConfig{Players: 4, Lobby: true, Rematch: true}), s.SetSettings("r", []byte("bog")))
	wantPhrase(t, s.Start("r"), "no player has joined")
	if r := s.Rooms(); len(r) != 1 || r[0].Name != "r" || r[0].Phase != "lobby" || r[0].Game != "" || string(r[0].Settings) != "bog" {
		t.Fatalf("the rooms are %+v", r)
	}

	bobs := client.Config{Token: tokenFor(server.Ticket{Player: "bob"})}
	ann := nettest.Join(t, s.URL(), game, client.Config{Token: tokenFor(server.Ticket{Player: "ann"}), Profiles: []string{"Ann"}})
	bob := nettest.Join(t, s.URL(), game, bobs)
	succeed(t, ann.SetReady(true))
	nettest.Await(t, "a ready player", func() bool { return s.Rooms()[0].Players[0].Ready })
	succeed(t, s.SetSettings("r", []byte("lawn")))
	want := server.PlayerInfo{ID: "ann", Profile: sim.Profile{Claimed: "Ann"}, State: "waiting"}
	if r := s.Rooms()[0]; r.Game != game.Name || r.Slots != 4 || len(r.Players) != 2 || r.Players[0] != want {
		t.Errorf("the room is %+v", r)
	}

	succeed(t, s.Start("r"))
	bob.Advance(5)
	wantPhrase(t, s.SetSettings("r", nil), "the match has started")
	wantPhrase(t, s.SetSpeed("r", 5), "speed")
	succeed(t, s.SetSpeed("r", 2))
	nettest.Await(t, "the new speed", func() bool { return ann.Roster().Speed == 2 })
	if r := s.Rooms()[0]; r.Phase != "running" || r.Tick < 5 || string(ann.Match().Settings) != "lawn" {
		t.Errorf("the room is %+v, and the match %+v", r, ann.Match())
	}

	wantPhrase(t, s.Kick("r", 3, ""), "nobody holds slot 3")
	succeed(t, s.Kick("r", 1, "no spitting"))
	wantError(t, bob.Wait(), client.Denied, "no spitting")
	refused(t, s, bobs, client.Denied, "no spitting")
	nettest.Await(t, "Step to see the player leave", func() bool { return ann.World().Left == 1 })

	succeed(t, s.End("r", "closing time"))
	if r := ann.Finish(client.Stopped); r.Reason != "closing time" {
		t.Errorf("the client has %+v", r)
	}
	r := s.Result()
	if r.Outcome != server.Stopped || r.Reason != "closing time" || len(r.Players) != 2 || !slices.ContainsFunc(r.Players, func(p server.PlayerResult) bool {
		return p.ID == "bob" && p.Left > 0 && strings.Contains(p.Reason, "no spitting")
	}) {
		t.Errorf("the server has %+v", r)
	}
	if rooms := s.Rooms(); len(rooms) != 0 {
		t.Errorf("the rooms are %+v", rooms)
	}
}

func TestEndFreesARoomBeforeItsMatch(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	succeed(t, s.CreateRoom("empty", server.RoomConfig{}), s.End("empty", ""))
	c := sit(t, s, client.Config{Room: "r", Lobby: true})
	succeed(t, s.End("r", "cancelled"), updateUntil(t, c, "the end", isOver))
	if r := c.Result(); r.Outcome != client.Stopped || r.Reason != "cancelled" {
		t.Errorf("got %+v", r)
	}
	nettest.Await(t, "an empty server", func() bool { return s.Stats().Rooms == 0 })
}

func TestNoRematchWhileDrainingOrAfterEnd(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"drain in the match", "drain after it", "End in the match", "End after it"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 1, Ticks: 40, Rematch: true}})
			c := sit(t, s, client.Config{Room: "r"})
			succeed(t, updateUntil(t, c, name, func(f client.Frame[nettest.World]) bool {
				return f.Over || f.Tick > 0 && strings.HasSuffix(name, "in the match")
			}))
			drained := make(chan error, 1)
			if strings.HasPrefix(name, "End") {
				drained <- s.End("r", "closing time")
			} else {
				go func() { drained <- s.Shutdown(t.Context()) }()
				// A room that has played its last match is not listed.
				succeed(t, updateUntil(t, c, "the drain", func(client.Frame[nettest.World]) bool { return len(s.Rooms()) == 0 }))
			}
			succeed(t, updateUntil(t, c, "the end", isOver))
			if strings.HasSuffix(name, "in the match") && c.Roster().Rematch {
				t.Error("the last frame offers a rematch")
			}
			err := c.Rematch()
			if err == nil {
				err = updateUntil(t, c, "the refusal", never)
			}
			wantError(t, err, client.Gone, "there will be no rematch")
			if r := s.Result(); r.Outcome != server.Completed && name != "End in the match" {
				t.Errorf("got %+v", r)
			}
			succeed(t, <-drained)
		})
	}
}

func TestClosingARoomSendsAwayThoseWhoLingerAndThoseWhoWaitForARematch(t *testing.T) {
	t.Parallel()
	for name, closeRoom := range map[string]func(*nettest.Server) error{
		"End":      func(s *nettest.Server) error { return s.End("r", "closing time") },
		"Shutdown": func(s *nettest.Server) error { return s.Shutdown(t.Context()) },
		"Close":    func(s *nettest.Server) error { return s.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Ticks: 10, Rematch: true, Linger: time.Hour}})
			eager, idle := sit(t, s, client.Config{Room: "r"}), sit(t, s, client.Config{Room: "r"})
			succeed(t, updateUntil(t, eager, "the end", func(f client.Frame[nettest.World]) bool {
				return must(idle.Update(nettest.Input{})).Over && f.Over
			}), eager.Rematch())
			nettest.Await(t, "the offer", func() bool { r := idle.Roster(); return r.Rematch && r.Seats[eager.Slot()].Ready })

			succeed(t, closeRoom(s))
			wantError(t, updateUntil(t, eager, "the refusal", never), client.Gone, "there will be no rematch")
			nettest.Await(t, "an empty server", func() bool { return s.Stats().Rooms == 0 })
			nettest.Await(t, "the end of the offer", func() bool { return !idle.Roster().Rematch })
			if !must(idle.Update(nettest.Input{})).Over || idle.Result().Outcome != client.Completed {
				t.Errorf("the one who lingered has %+v", idle.Result())
			}
		})
	}
}

// Clients may stay for minutes after the end, and neither a backend nor a deploy should wait for that.
func TestLingeringClientHoldsUpNeitherTheResultNorTheDrain(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 1, Ticks: 10, Rematch: true, Linger: time.Hour}})
	c := sit(t, s, client.Config{})
	succeed(t, updateUntil(t, c, "the end", isOver))
	if r := s.Result(); r.Outcome != server.Completed {
		t.Errorf("got %+v", r)
	}
	go s.Shutdown(t.Context())
	nettest.Await(t, "an empty server", func() bool { return s.Stats().Rooms == 0 })
}

func TestKickReachesAClientWhoLingers(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 1, Ticks: 10, Linger: time.Hour}})
	c := sit(t, s, client.Config{Room: "r"})
	succeed(t, updateUntil(t, c, "the end", isOver), s.Kick("r", 0, "no gloating"))
	if r := s.Result(); r.Outcome != server.Completed {
		t.Errorf("got %+v", r)
	}
	nettest.Await(t, "an empty server", func() bool { return s.Stats().Rooms == 0 })
}

func TestOnlyARefereeGivesTheWholeWorld(t *testing.T) {
	t.Parallel()
	refereed := nettest.Listen(t, server.Config{Referees: []server.Referee{server.NewReferee(game)}})
	relay := nettest.Listen(t, server.Config{})
	nettest.Join(t, relay.URL(), game, client.Config{Players: 1, Ticks: 10})
	p := nettest.Join(t, refereed.URL(), game, client.Config{Players: 1, Ticks: 10})
	p.Finish(client.Completed)

	var w nettest.World
	r := refereed.Result()
	if err := sim.Decode(&w, r.Snapshot); err != nil || w != p.World() || r.Basis != server.BasisReferee {
		t.Errorf("%v: the referee has %+v in %+v, and the player %+v", err, w, r, p.World())
	}
	if r := relay.Result(); r.Snapshot != nil || r.Basis != server.BasisAlone || !strings.Contains(string(r.World), `"Joined":1`) {
		t.Errorf("the relay has %+v", r)
	}
}
