package server_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func wantPhrase(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %q", err, phrase)
	}
}

func TestTokenCarriesItsTicket(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key})
	longest := strings.Repeat("n", 128)
	for _, want := range []server.Ticket{
		{Room: "r", Player: "p"},
		{Room: "r", Player: "p", FixedSlot: true},
		{Room: "r", Player: "p", FixedSlot: true, Slot: 60, LocalPlayers: 4, Profile: "<Zoë> \"\x00\n👩‍🚀"},
		{Room: "r", Player: "p", Spectator: true, Profile: "caster"},
		{Room: longest, Player: longest, Profile: strings.Repeat(`"level":1234567,`, 256)},
	} {
		token, err := server.NewToken(key, want, time.Now().Add(time.Minute))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.ReadToken(token); got != want || err != nil {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
	// Other services have claims of these names, and such a token is good as it is.
	foreign := plus(plus(claims("r", "p", "player", time.Hour), "profile", `{"a":1}`), "slot", `"eu-1"`)
	if got, err := s.ReadToken(signed(foreign)); got != (server.Ticket{Room: "r", Player: "p"}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadTicketMakesNoToken(t *testing.T) {
	for phrase, ticket := range map[string]server.Ticket{
		"FixedSlot is not set":   {Slot: 1},
		"the slot is -1":         {FixedSlot: true, Slot: -1},
		"the slot is 64":         {FixedSlot: true, Slot: 64},
		"local players is -1":    {LocalPlayers: -1},
		"local players is 65":    {LocalPlayers: 65},
		"a spectator has":        {Spectator: true, FixedSlot: true},
		"4097 bytes":             {Profile: strings.Repeat("x", 4097)},
		"not UTF-8":              {Profile: "\xff"},
		"a client can send 8192": {Profile: strings.Repeat(`"`, 4096)},
	} {
		ticket.Room, ticket.Player = "r", "p"
		_, err := server.NewToken(key, ticket, time.Now().Add(time.Minute))
		wantPhrase(t, err, phrase)
	}
}

func TestBadSeatsAreRefused(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TokenKey: key})
	for _, c := range [][3]string{
		{"lockstep_slot", `"1"`, `"lockstep_slot" must be a small whole number`},
		{"lockstep_slot", "1.5", `"lockstep_slot" must be`},
		{"lockstep_slot", "64", "the slot is 64"},
		{"lockstep_local_players", "1e30", `"lockstep_local_players" must be`},
		{"lockstep_local_players", "-2", "local players is -2"},
		{"lockstep_profile", "{}", `"lockstep_profile" must be a string`},
		{"lockstep_profile", `"` + strings.Repeat("x", 4097) + `"`, "at most 4096"},
	} {
		refused(t, s, client.Config{Token: signed(plus(claims("r", "p", "player", time.Hour), c[0], c[1]))}, client.Denied, c[2])
	}
	own := nettest.Listen(t, server.Config{Admit: func(context.Context, server.Request) (server.Ticket, error) {
		return server.Ticket{Slot: 1}, nil
	}})
	refused(t, own, client.Config{}, client.Denied, "FixedSlot is not set")
}
