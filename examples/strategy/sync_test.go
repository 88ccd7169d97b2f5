package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/netsim"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/simtest"
)

// raid has slot 0 go through the pass, and slot 1 build in its way and meet it.
func raid(slot int) []order {
	if slot == 0 {
		return []order{selectAll, {verb: move, to: nextCamp}, {verb: move, to: middle, queued: true}}
	}
	return []order{selectAll, {verb: build, to: nav.Cell{X: 57, Y: 21}}, {verb: move, to: nav.Cell{X: 30, Y: 21}}}
}

func TestSync(t *testing.T) {
	var losses int32
	err := simtest.Sync(mustRules(t, unitsJSON).game(), simtest.Script[World, Input]{
		Match: sim.Match{Seed: 1, Slots: 2, Settings: []byte("20")},
		Ticks: 8 * tickRate,
		Play: func(w *World, t *sim.Tick[Input]) {
			if slot := int(t.Number/5 - 1); t.Number == 5 || t.Number == 10 {
				t.Commands = commands(slot, raid(slot)...)
			}
			losses = w.losses() * int32(w.Towers.Len())
		},
	})
	if err != nil || losses == 0 {
		t.Errorf("%v; %d losses with a tower standing", err, losses)
	}
}

// The oracle of netsim compares every checksum of every client with an offline run.
func TestOnePlayerJoinsInTheFightAndAnotherIsRepaired(t *testing.T) {
	r := mustRules(t, unitsJSON)
	clients := make([]netsim.Client[World, Input], 4)
	for i := range clients {
		sent := false
		clients[i].Lockstep, clients[i].Link.RTT = i != 1, 80*time.Millisecond // one of them rolls back
		clients[i].Play = func(c *netsim.Control[World, Input]) Input {
			if _, tick := c.World(); tick > 2 && !sent {
				sent = true
				for _, o := range raid(c.Stats().Slot) {
					if err := c.Send(o.encode()); err != nil {
						t.Error(err)
					}
				}
			}
			return Input{}
		}
	}
	const fault = 5 * tickRate
	clients[2].Step = func(w *World, t *sim.Tick[Input]) {
		w.Ground.SetBlocked(middle, t.Number == fault)
		r.step(w, t)
	}
	clients[3].JoinAt = 7 * time.Second
	result, err := netsim.Run(r.game(), netsim.Config[World, Input]{
		Seed: 1, Ticks: 10 * tickRate, Settings: []byte("20"), Clients: clients, Wait: true, RepairByMajority: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	var end struct{ Armies [players]Army }
	if err := json.Unmarshal(result.World, &end); err != nil || end.Armies[0].Losses == 0 || end.Armies[3].Orders == 0 {
		t.Errorf("%v; the armies are %+v", err, end.Armies)
	}
	if len(result.Desyncs) != 1 || result.Desyncs[0] != fault || result.Clients[2].Repairs != 1 {
		t.Errorf("desyncs at %v, and %d repairs", result.Desyncs, result.Clients[2].Repairs)
	}
	for i, c := range result.Clients {
		if !c.Finished || c.Checksum != result.Checksum {
			t.Errorf("client %d ended with %+v", i, c)
		}
	}
}
