package netsim

import (
	"bytes"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

func TestABadSchemaInTheFirstHelloSpoilsNoReport(t *testing.T) {
	type other struct{ X int8 }
	stranger, err := bind.Game(sim.Game[other, input]{Name: "other", Version: "1", TickRate: 60, Step: func(*other, *sim.Tick[input]) {}})
	if err != nil {
		t.Fatal(err)
	}
	for _, bad := range [][]byte{nil, []byte("garbage"), stranger.Game.Schema} {
		c := config{Seed: 1, Ticks: 200, RepairByMajority: true, Clients: players(3, Link{RTT: 50 * ms}, 8)}
		sabotage(&c.Clients[2], 100)
		r := prepare(t, game, c)
		r.rules.Game.Schema = bad // as a server takes it from the hello
		if complete(t, r); len(r.reports) != 1 || !bytes.Equal(r.reports[0].Game.Schema, r.runner.Game.Schema) {
			t.Errorf("with the schema %q, there is no report with the game's own", bad)
		}
	}
}

func TestOnlyTheSenderOfBadPacketsIsAffected(t *testing.T) {
	send := func(m wire.Message, times int) func(*control) {
		return func(c *control) {
			var codec wire.Codec
			for range times {
				codec.Send(c.end, m)
			}
		}
	}
	inputFor := func(tick int64, times int) func(*control) {
		return func(c *control) {
			b := new(wire.Inputs).AppendRun(new(wire.Up).Append(nil), 4, tick, tick, wire.Redundancy)
			for range times {
				c.end.Datagram(b)
			}
		}
	}
	for name, c := range map[string]struct {
		spectate bool
		do       func(*control)
		code     wire.Code
		reason   string
	}{
		// Inputs and submitted commands name no slot; only the room's own messages do.
		"another player's slot": {false, send(&wire.Command{ID: 1, Slot: 0, Data: []byte("x")}, 1), wire.Protocol, "cannot send"},
		"a far-future tick":     {false, inputFor(20000, 1), wire.Limit, "ticks ahead"},
		"a future checksum":     {false, send(&wire.Checksums{First: 1 << 40, Sums: []uint64{1}}, 1), wire.Protocol, "before the tick"},
		"a cut message":         {false, func(c *control) { c.end.Send(wire.Control, []byte{0x94, 2, 1}) }, wire.Protocol, "bad message"},
		"a cut datagram":        {false, func(c *control) { c.end.Datagram([]byte{0, 1}) }, wire.Protocol, "bad datagram"},
		"a second hello":        {false, func(c *control) { send(&wire.Hello{Game: c.peer.Game()}, 1)(c) }, wire.Protocol, "cannot send"},
		"a flood of datagrams":  {false, inputFor(1, 2000), wire.Limit, "datagrams came faster"},
		"a flood of messages":   {false, send(&wire.Have{}, 11000), wire.Limit, "messages came faster"},
		"a flood of commands":   {false, send(&wire.Submit{Data: make([]byte, 1000)}, 400), wire.Limit, "over the budget"},
		"an oversized command":  {false, send(&wire.Submit{Data: make([]byte, 64<<10+1)}, 1), wire.Limit, "over the limit"},
		"an unasked snapshot":   {false, send(&wire.Offer{ID: 1, Size: 1 << 20}, 1), wire.Protocol, "nobody asked"},
		"a stray chunk":         {false, send(&wire.Chunk{Data: []byte{1}}, 1), wire.Protocol, "were due"},
		"a spectator's input":   {true, inputFor(60, 1), wire.Denied, "cannot send input"},
		"a spectator's command": {true, send(&wire.Submit{}, 1), wire.Denied, "cannot send commands"},
		"a spectator's pause":   {true, send(&wire.Pause{On: true}, 1), wire.Denied, "cannot pause"},
	} {
		t.Run(name, func(t *testing.T) {
			config := config{Seed: 1, Ticks: 150, Clients: players(3, Link{RTT: 50 * ms}, 8)}
			config.Clients[2].Spectate, config.Clients[2].Step = c.spectate, step // its fate is not the oracle's concern
			at(&config.Clients[2], 50, c.do)
			res := play(t, config)
			undisturbed(t, res, 0, 1)
			if err := res.Clients[2].Err; code(err) != c.code || !strings.Contains(err.Error(), c.reason) || res.Clients[2].Verified > 60 || commands(res) > 0 {
				t.Errorf("%d commands: %+v", commands(res), res.Clients[2])
			}
		})
	}
}
