package ecs_test

import (
	"bytes"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// swarm has enough rows in each container to fill several pages.
type swarm struct {
	Entities ecs.Entities
	Health   ecs.Column[int64]
	Armor    ecs.Column[[3]int64]
	Burning  ecs.Column[struct{}]
	Log      ecs.List[int64]
	Deaths   ecs.Events[ecs.Entity]
	Rand     sim.Rand
}

func (w *swarm) add() {
	e := w.Entities.Spawn()
	w.Health.Put(e, w.Rand.Int64N(100))
	if w.Rand.IntN(2) == 0 {
		w.Armor.Put(e, [3]int64{w.Rand.Int64N(5)})
	}
	w.Log.Insert(w.Rand.IntN(w.Log.Len()+1), int64(e.Bits()))
}

func (w *swarm) kill() {
	e := w.Health.OwnerAt(w.Rand.IntN(w.Health.Len()))
	w.Health.Remove(e)
	w.Armor.Remove(e)
	w.Burning.Remove(e)
	w.Entities.Despawn(e)
	w.Deaths.Send(e)
	w.Log.Delete(w.Rand.IntN(w.Log.Len()))
}

// step makes one small change, which depends on the input.
func (w *swarm) step(input int) {
	e := w.Health.OwnerAt(w.Rand.IntN(w.Health.Len()))
	switch input % 8 {
	case 0, 1:
		w.add()
	case 2, 3:
		w.kill()
	case 4:
		w.Burning.Put(e, struct{}{})
		w.Log.Set(w.Rand.IntN(w.Log.Len()), int64(input))
	case 5:
		for _, r := range ecs.Join(&w.Health, &w.Armor, ecs.With(&w.Burning)) {
			*r.First += r.Second[0] - 9
		}
	case 6:
		for e := range ecs.Query(&w.Burning) {
			w.Health.Put(e, int64(input))
			break
		}
	case 7:
		w.Deaths.Advance()
	}
}

func newSwarm() *swarm {
	w := &swarm{Rand: sim.NewRand(1)}
	for range 1600 {
		w.add()
	}
	for range 570 { // the rows now end near the start of a page
		w.kill()
	}
	return w
}

// One peer mispredicts spawns and despawns on every tick. The other never rolls
// back or takes a snapshot.
func TestMispredictionLeavesNoTraceInIds(t *testing.T) {
	steady, peer, confirmed := newSwarm(), newSwarm(), new(swarm)
	inputs := sim.NewRand(2)
	for tick := range 300 {
		sim.Copy(confirmed, peer)
		for range 1 + inputs.IntN(6) {
			peer.step(inputs.IntN(64))
		}
		sim.Copy(peer, confirmed)
		input := inputs.IntN(64)
		steady.step(input)
		peer.step(input)
		if sim.Checksum(peer) != sim.Checksum(steady) || !bytes.Equal(sim.Encode(peer), sim.Encode(steady)) {
			t.Fatalf("the worlds differ on tick %d", tick)
		}
	}
	wantEqual(t, "row order", peer.Health.AppendOwners(nil), steady.Health.AppendOwners(nil)...)
	wantEqual(t, "next ids", spawn(&peer.Entities, 700), spawn(&steady.Entities, 700)...)
}

func TestEveryWriteIsTracked(t *testing.T) {
	w, inputs := newSwarm(), sim.NewRand(3)
	snapshot := new(swarm)
	for tick := range 300 {
		w.step(inputs.IntN(64))
		var fresh swarm
		if err := sim.Decode(&fresh, sim.Encode(w)); err != nil {
			t.Fatal(err)
		}
		sim.Copy(snapshot, w)
		if want := sim.Checksum(&fresh); sim.Checksum(w) != want || !bytes.Equal(sim.Encode(snapshot), sim.Encode(w)) {
			t.Fatalf("tick %d: a checksum or a snapshot missed a write", tick)
		}
		for row := range w.Health.Len() {
			if v, _ := snapshot.Health.Get(w.Health.OwnerAt(row)); v != w.Health.ValueAt(row) {
				t.Fatalf("tick %d: the snapshot's index misses row %d", tick, row)
			}
		}
	}
}
