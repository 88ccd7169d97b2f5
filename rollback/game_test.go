package rollback_test

import (
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// world depends on every bit of every tick, and on their order.
type world struct {
	Mix      uint64
	Entities ecs.Entities
	Ages     ecs.Column[int64]
	Hits     ecs.Events[hit]
}

type hit struct{ Slot uint8 }

type input struct {
	Move int8
	Hits uint8
}

type (
	session = rollback.Session[world, input]
	tick    = sim.Tick[input]
)

var game = sim.Game[world, input]{Name: "test", Version: "1", TickRate: 60, Step: step}

func step(w *world, t *tick) {
	w.Hits.Advance()
	mix := func(v int, flags ...bool) {
		for _, flag := range flags {
			v *= 2
			if flag {
				v++
			}
		}
		w.Mix = w.Mix*1000003 + uint64(v)
	}
	mix(len(t.Commands), t.Paused, t.Resumed)
	for slot, p := range t.Players {
		mix(int(p.Input.Move)*8+int(p.Change), p.Present, p.Replaced)
		for range p.Input.Hits {
			w.Hits.Send(hit{uint8(slot)})
		}
		if p.Input.Move > 0 {
			w.Ages.Put(w.Entities.Spawn(), t.Number)
		} else if p.Input.Move < 0 && w.Ages.Len() > 0 {
			sim.Despawn(w, w.Ages.OwnerAt(0))
		}
	}
	t.Players[0] = sim.Player[input]{} // a careless game must not confuse the session
}

func tickOf(number int64, inputs ...input) *tick {
	t := &tick{Number: number}
	for _, in := range inputs {
		t.Players = append(t.Players, sim.Player[input]{Present: true, Input: in})
	}
	return t
}

func start(t *testing.T, g sim.Game[world, input], c rollback.Config) *session {
	t.Helper()
	s, err := rollback.New(g, sim.Match{Slots: 2}, c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// confirm confirms one tick for each input of slot 1.
func confirm(t *testing.T, s *session, remote ...input) {
	t.Helper()
	for _, in := range remote {
		if err := s.Confirm(tickOf(s.Confirmed()+1, input{}, in)); err != nil {
			t.Fatal(err)
		}
	}
}

func advance(t *testing.T, s *session, target int64) rollback.Progress {
	t.Helper()
	p, err := s.Advance(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
