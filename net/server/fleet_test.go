package server_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

var fleetKey = bytes.Repeat([]byte("f"), 32)

func fleetServer(t *testing.T, c server.Config) *nettest.Server {
	c.FleetKey, c.Record, c.Referees = fleetKey, t.TempDir(), []server.Referee{server.NewReferee(nettest.Game())}
	return nettest.Listen(t, c)
}

func TestShutdownHandsAMatchToTheSuccessor(t *testing.T) {
	t.Parallel()
	next := fleetServer(t, server.Config{OnlyCreatedRooms: true})
	address, _, _ := strings.Cut(next.URL(), "/pin=") // they share the pin
	first := fleetServer(t, server.Config{Successors: []string{address}, TokenKey: key})
	cfg := client.Config{Token: tokenFor(server.Ticket{Player: "ann"}), Ticks: 420, Record: t.TempDir()}
	ann := nettest.Join(t, first.URL(), nettest.Game(), cfg)
	bo := nettest.Join(t, first.URL(), nettest.Game(), client.Config{Token: tokenFor(server.Ticket{Player: "bo"})})
	fan := nettest.Join(t, first.URL(), nettest.Game(), client.Config{Token: tokenFor(server.Ticket{Player: "fan"}), Spectate: true})
	nettest.Await(t, "an anchor", func() bool { return ann.Stats().Agreed > 310 })
	succeed(t, ann.Send([]byte("go")), first.Shutdown(t.Context()))

	r := next.Result()
	for _, p := range []*nettest.Player{ann, bo, fan} {
		got, w := p.Finish(client.Completed), p.World()
		if got.Checksum != r.Checksum || p.Stats().Moves != 1 || w.Commands != 1 || w.Joined != 2 || w.Dropped != 0 {
			t.Errorf("slot %d ends with %+v after %d moves", p.Slot(), w, p.Stats().Moves)
		}
	}
	if r.Term != 2 || r.Room != "r" || r.Basis != server.BasisReferee || len(r.Players) != 2 || r.Players[1].ID != "bo" || r.Players[1].Joined != 1 {
		t.Errorf("the result is %+v", r)
	}
	for _, path := range []string{r.Replay, ann.Result().Replay} {
		nettest.Verify(t, path)
	}
	if metric(t, next, `moves_total{direction="in"}`) != 1 {
		t.Error("the move was not counted")
	}
}

func TestSeatKeysOutlastAMove(t *testing.T) {
	t.Parallel()
	next := fleetServer(t, server.Config{})
	first := fleetServer(t, server.Config{Successors: []string{next.URL()}, Room: server.RoomConfig{Players: 3}})
	join := func(s *nettest.Server, key string) *nettest.Player {
		t.Helper()
		return nettest.Join(t, s.URL(), game, client.Config{SeatKey: key})
	}
	stays, early, late := join(first, ""), join(first, ""), join(first, "")
	earlyKey, lateKey := early.SeatKey(), late.SeatKey()
	early.Advance(10)
	succeed(t, early.Suspend())
	refused(t, next, client.Config{SeatKey: earlyKey}, client.Gone, "no longer held") // which does not spend it
	go first.Shutdown(t.Context())
	nettest.Await(t, "the move", func() bool { return stays.Stats().Moves == 1 && late.Stats().Moves == 1 })

	comeBack := func(before *nettest.Player, key string, rejoined int32) {
		t.Helper()
		after := join(next, key)
		nettest.Await(t, "the return", func() bool { return stays.World().Rejoined >= rejoined })
		after.Advance(10)
		if after.Slot() != before.Slot() {
			t.Errorf("the player of slot %d has slot %d", before.Slot(), after.Slot())
		}
		refused(t, next, client.Config{SeatKey: key}, client.Gone, "no longer held")
	}
	comeBack(early, earlyKey, 1)
	succeed(t, late.Suspend())
	comeBack(late, lateKey, 2)
	if w := stays.World(); w.Joined != 3 || w.Left != 0 || stays.Stats().Desyncs != 0 {
		t.Errorf("the world is %+v", w)
	}
}

func TestGameCanNameTheNextServer(t *testing.T) {
	t.Parallel()
	first, next := fleetServer(t, server.Config{}), fleetServer(t, server.Config{})
	var asked sync.Map
	cfg := client.Config{Ticks: 150, NextServer: func(_ context.Context, match string, term int64) (string, error) {
		asked.Store(match, term)
		return next.URL(), nil
	}}
	a, b := nettest.Join(t, first.URL(), nettest.Game(), cfg), nettest.Join(t, first.URL(), nettest.Game(), cfg)
	a.Advance(10)
	go first.Shutdown(t.Context())
	r := next.Result()
	if term, _ := asked.Load(r.Match); term != int64(1) || a.Finish(client.Completed).Checksum != b.Finish(client.Completed).Checksum {
		t.Errorf("for %s the game was asked of term %v", r.Match, term)
	}
}

func TestAMovedRoomKeepsItsDataItsProfilesAndItsPlayersForARematch(t *testing.T) {
	t.Parallel()
	maps := sim.NewLoader(func(settings []byte) (uint64, uint64, error) { return uint64(len(settings)), 7, nil })
	g := nettest.Game()
	step := g.Step
	g.Load, g.Init = maps.Load, func(w *nettest.World, m sim.Match) { w.Digest = maps.From(m.Data) + uint64(len(m.Profiles[0].Claimed)) }
	g.Step = func(w *nettest.World, t *sim.Tick[nettest.Input]) { step(w, t); w.Digest += maps.From(t.Data) }
	c := server.Config{FleetKey: fleetKey, Referees: []server.Referee{server.NewReferee(g)}}
	next := nettest.Listen(t, c)
	c.Successors, c.Room.Rematch = []string{next.URL()}, true
	first := nettest.Listen(t, c)
	p := must(client.Dial(t.Context(), first.URL(), g, client.Config{Room: "r", Lobby: true, Players: 1, Ticks: 60, Settings: []byte("bog"), Profiles: []string{"Ann"}}))
	defer p.Close()
	until := func(what string, is func(f client.Frame[nettest.World]) bool) {
		succeed(t, updateUntil(t, p, what, is))
	}
	succeed(t, p.SetReady(true))
	until("the start", func(client.Frame[nettest.World]) bool { return p.Stats().Confirmed > 0 })
	p.Pause() // so that it cannot end first
	until("the pause", func(f client.Frame[nettest.World]) bool { return f.Paused })
	go first.Shutdown(t.Context())
	until("the move", func(client.Frame[nettest.World]) bool { return p.Stats().Moves == 1 })
	p.Resume()
	until("the end", func(f client.Frame[nettest.World]) bool { return f.Over })
	if r := next.Result(); r.Basis != server.BasisReferee || r.Outcome != server.Completed || len(r.Desyncs) > 0 || r.Checksum != p.Result().Checksum {
		t.Errorf("the result is %+v", r)
	}

	succeed(t, p.Rematch())
	until("the lobby", func(client.Frame[nettest.World]) bool { return p.Roster().Phase == client.InLobby })
	before := p.Stats().Reconnects
	next.CutConnections("r")
	until("the seat", func(client.Frame[nettest.World]) bool { return p.Stats().Reconnects > before })
}

func TestFleetSettingsAreChecked(t *testing.T) {
	for phrase, c := range map[string]server.Config{
		"needs the fleet's key":     {Successors: []string{"lockstep://127.0.0.1:1"}},
		"the fleet key has 5 bytes": {FleetKey: []byte("short")},
		"successor: bad server URL": {FleetKey: fleetKey, Successors: []string{"127.0.0.1:1"}},
	} {
		c.Address = "127.0.0.1:0"
		_, err := server.Listen(c)
		wantPhrase(t, err, phrase)
	}
}

// knock comes to a server as a player of a lost one would.
func knock(t *testing.T, s *nettest.Server, stamp seal.Stamp, pass []byte) (link.Conn, *link.Pump) {
	conn := connect(t, s)
	pump := must(link.Open(t.Context(), conn))
	h := wire.Hello{Game: must(bind.Game(game)).Game, Features: wire.AllFeatures, Secret: wire.Secret{1}, Pass: pass}
	h.Term = wire.Term{Match: stamp.Match, Number: 1, Promise: stamp.SealPromise(seal.Promise{Term: 1, Room: "r"})}
	pump.Send(wire.Control, h.Append(nil))
	return conn, pump
}

// bearer answers a muster with a bundle.
type bearer struct {
	pump   *link.Pump
	bundle []byte
}

func (bearer) Datagram([]byte) {}

func (b bearer) Message(lane wire.Lane, message []byte) {
	var codec wire.Codec
	var outbox wire.Outbox
	if m, _ := codec.Decode(lane, message); m != nil && m.(*wire.Muster).Request != 0 {
		outbox.Add(wire.Offer{ID: m.(*wire.Muster).Request}, squeeze.Compress(nil, b.bundle))
		outbox.Feed(&codec, b.pump)
	}
}

func TestBadPassesAndAlteredTicksAreRefused(t *testing.T) {
	t.Parallel()
	s := fleetServer(t, server.Config{})
	nettest.Join(t, s.URL(), nettest.Game(), client.Config{Players: 1, Ticks: 5})
	finished := s.Result().Match
	nettest.Await(t, "the room to close", func() bool { return s.Stats().Rooms == 0 })

	journal := func(input byte) *wire.Journal {
		j := new(wire.Journal)
		j.Restart(0, wire.Chain{})
		j.Add(&match.Tick{Number: 1, Inputs: []byte{input, 0, 0, 0}})
		j.Add(&match.Tick{Number: 2, Inputs: make([]byte, 4)})
		return j
	}
	charter := []byte("a charter")
	pass := func(stamp seal.Stamp, left time.Duration) []byte {
		return stamp.SealPass(&seal.Pass{Term: 1, Expires: time.Now().Add(left), Tick: 2, Chain: journal(0).ChainAt(2), Charter: sha256.Sum256(charter)})
	}
	own, foreign, over := seal.Key(fleetKey).For("m"), seal.Key(key).For("m"), seal.Key(fleetKey).For(finished)
	forged := pass(own, time.Minute)
	forged[len(forged)/2] ^= 1
	for name, test := range map[string]struct {
		stamp        seal.Stamp
		pass         []byte
		input        byte
		code, phrase string
	}{
		"forged":           {own, forged, 0, "denied", "the pass is forged"},
		"of another fleet": {foreign, pass(foreign, time.Minute), 0, "denied", "another fleet"},
		"of another match": {own, pass(over, time.Minute), 0, "denied", "the pass is forged"},
		"expired":          {own, pass(own, -2*time.Second), 0, "denied", "the pass has expired"},
		"finished":         {over, pass(over, time.Minute), 0, "gone", "the match is over"},
		"an altered tick":  {own, pass(own, time.Minute), 1, "denied", "not the ones that were sealed"},
		// These ticks are right, so it gets as far as its charter.
		"an unsealed charter": {own, pass(own, time.Minute), 0, "denied", "ticks are refused: the pass is forged"},
	} {
		t.Run(name, func(t *testing.T) {
			conn, pump := knock(t, s, test.stamp, test.pass)
			pump.Run(bearer{pump, wire.AppendBundle(nil, charter, journal(test.input))}, wire.MaxFrame, func(link.End) {})
			wantClosed(t, conn, test.code, test.phrase)
		})
	}
}
