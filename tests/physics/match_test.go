// Package physics plays a physics scene over the network, which sim/physics cannot link.
package physics

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/net/netsim"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

type (
	world   = scenes.BusyWorld
	input   = scenes.BusyInput
	control = netsim.Control[world, input]
)

func TestBusySceneWithALateJoinAndARepair(t *testing.T) {
	link := netsim.Link{RTT: 80 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	player := func() func(*control) input {
		var held input
		return func(c *control) input {
			if r := c.Rand(); r.IntN(20) == 0 {
				held = input{Run: int8(r.Uint32()), Jump: r.IntN(2) == 0, Drop: r.IntN(4) == 0, Fire: r.IntN(2) == 0}
			}
			return held
		}
	}

	// The first player also counts the sounds that it would play, less those taken back.
	sounds := rollback.NewEffects(func(w *world) *ecs.Events[physics.Touch] { return &w.Scene.Begins }, rollback.All)
	heard, watching, begins, first := 0, false, int32(0), player()
	listener := func(c *control) input {
		if !watching {
			c.Watch(sounds)
			watching = true
		}
		for _, news := range sounds.Drain() {
			switch news.Status {
			case rollback.Predicted:
				heard++
			case rollback.Cancelled:
				heard--
			}
		}
		if w, _ := c.World(); w != nil {
			begins = w.Begins
		}
		return first(c)
	}
	faulty := func(w *world, tick *sim.Tick[input]) {
		if tick.Number == 200 {
			w.Scene.ApplyImpulse(w.Heroes[0], fixed.Vector2{X: fixed.One / 1000}, fixed.Vector2{})
		}
		scenes.Busy.Step(w, tick)
	}
	result, err := netsim.Run(scenes.Busy, netsim.Config[world, input]{
		Seed: 1, Ticks: 360, Referee: true,
		Clients: []netsim.Client[world, input]{
			{Play: listener, Link: link},
			{Play: player(), Link: link, Step: faulty},
			{Play: player(), Link: link, JoinAt: 2 * time.Second},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if result.Outcome != "completed" || len(result.Desyncs) != 1 || result.Desyncs[0] != 200 {
		t.Errorf("the match was %s, with desyncs on ticks %v", result.Outcome, result.Desyncs)
	}
	for i, c := range result.Clients {
		if !c.Finished || c.Checksum != result.Checksum || c.Rollbacks == 0 {
			t.Errorf("client %d: %+v", i, c)
		}
	}
	if heard != int(begins) || heard < 20 {
		t.Errorf("%d sounds for %d begins", heard, begins)
	}
}
