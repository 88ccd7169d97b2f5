package brawl

import (
	"encoding/json"
	"flag"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/netsim"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

var chaos = flag.Uint64("chaos", 3, "seeds of TestChaos")

func TestSync(t *testing.T) {
	for stage := range uint8(len(Stages)) {
		settings := Settings{Stage: stage, Bots: Hard, Training: true}
		script := simtest.Script[World, Input]{Match: sim.Match{Seed: 1, Slots: 2, Settings: settings.Bytes()}, Ticks: 400}
		if err := simtest.Sync(Game, script); err != nil {
			t.Error(err)
		}
	}
}

// player is a client on a slow link, whose players run at a foe and mash their buttons.
func player(profiles ...string) netsim.Client[World, Input] {
	var held [Seats]Input
	return netsim.Client[World, Input]{
		Link: netsim.Link{RTT: 150 * time.Millisecond, Loss: 0.02}, Profiles: profiles,
		Play: func(c *netsim.Control[World, Input]) Input {
			in, dice := &held[c.LocalPlayer()], c.Rand()
			if w, _ := c.World(); w != nil && c.Stats().Slot >= 0 && dice.IntN(8) == 0 {
				me := &w.Fighters[(c.Stats().Slot+c.LocalPlayer())%Seats]
				*in = Input{Y: int8(dice.IntN(3) - 1), Jump: dice.IntN(3) == 0, Punch: dice.IntN(3) == 0, Throw: dice.IntN(9) == 0}
				if foe := w.nearestFoe(me); foe != nil {
					in.X = sign(foe.Position.X - me.Position.X)
				}
			}
			return *in
		},
	}
}

func TestChaos(t *testing.T) {
	for seed := range *chaos {
		late := player("2:Cy")
		late.JoinAt = 3 * time.Second
		settings := Settings{Stage: uint8(seed % 2), Lives: 1, Seconds: 8, Bots: Hard}
		if _, err := netsim.Run(Game, netsim.Config[World, Input]{
			Seed: seed, Ticks: 20 * second, Settings: settings.Bytes(), Chaos: true, Lobby: seed%3 == 0, Referee: seed%4 == 1,
			Clients: []netsim.Client[World, Input]{player("1:Ada", "1:Bo"), late, player()}[:2+seed%2],
		}); err != nil {
			t.Error(err)
		}
	}
}

func TestEventsAreToldOnceAndTheResultNamesTheWinner(t *testing.T) {
	effects, watching := rollback.NewEffects(Events, rollback.All), false
	effects.Tolerate(6)
	told := map[rollback.Status]int{}
	listen := func() {
		for _, e := range effects.Drain() {
			told[e.Status]++
		}
	}
	ada := player("1:Ada")
	play := ada.Play
	ada.Play = func(c *netsim.Control[World, Input]) Input {
		if !watching {
			c.Watch(effects)
			watching = true
		}
		listen()
		return play(c)
	}
	settings := Settings{Fighters: 3, Lives: 9, Seconds: 20}
	r, err := netsim.Run(Game, netsim.Config[World, Input]{
		Seed: 1, Ticks: 30 * second, Settings: settings.Bytes(), Clients: []netsim.Client[World, Input]{ada, player("2:Bo")},
	})
	if err != nil {
		t.Fatal(err)
	}
	listen()
	m := newMatch(t, settings, 1, 2)
	for _, tick := range r.Ticks[1:] {
		m.run(1, tick.Players[0].Input, tick.Players[1].Input)
	}
	t.Logf("%d events, and news of %v, in %d rollbacks", len(m.events), told, r.Clients[0].Rollbacks)
	if heard := told[rollback.Predicted] - told[rollback.Cancelled]; heard != len(m.events) || told[rollback.Cancelled] > heard/2 || r.Clients[0].Rollbacks < 50 {
		t.Errorf("%d events gave %v", len(m.events), told)
	}

	var result struct {
		Winner   int8
		Fighters [Seats]struct{ Name string }
	}
	if err := json.Unmarshal(r.World, &result); err != nil || result.Winner != m.Winner || m.Winner == Nobody || result.Fighters[1].Name != "Bo" {
		t.Errorf("%d won, but the result has %s: %v", m.Winner, r.World, err)
	}
}
