package conformance

import (
	"fmt"
	"io"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Two groups of columns, which know nothing of each other or of the world.
type (
	motion struct{ Position, Speed ecs.Column[fixed.Real] }
	combat struct {
		Range    ecs.Column[int32] // of a gun, in ticks
		Lifetime ecs.Column[int32]
		Jammed   ecs.Column[struct{}]
	}
)

type battle struct {
	Entities ecs.Entities
	Motion   motion
	Combat   combat
	Parents  ecs.Column[ecs.Parent]
	Expired  ecs.Events[ecs.Entity]
	Counted  ecs.Cursor
	Spent    ecs.List[ecs.Entity]
	Rand     sim.Rand
}

func move(position, speed *ecs.Column[fixed.Real]) {
	for _, r := range ecs.Join(position, speed) {
		*r.First += r.Second
	}
}

func fire(es *ecs.Entities, m *motion, c *combat) {
	for _, gun := range ecs.Pairs(&c.Range, &m.Position, ecs.Without(&c.Jammed)) {
		bullet := es.Spawn()
		m.Position.Put(bullet, gun.Second)
		m.Speed.Put(bullet, 2*fixed.One)
		c.Lifetime.Put(bullet, gun.First)
	}
}

func (w *battle) step(firing bool) {
	w.Expired.Advance()
	move(&w.Motion.Position, &w.Motion.Speed)
	for e, left := range ecs.Query(&w.Combat.Lifetime) {
		if left > 1 {
			w.Combat.Lifetime.Put(e, left-1)
		} else {
			sim.Despawn(w, e)
			w.Expired.Send(e)
		}
	}
	if firing {
		fire(&w.Entities, &w.Motion, &w.Combat)
	}
	for e := range w.Expired.Read(&w.Counted) {
		w.Spent.Append(e)
	}
}

func (w *battle) print(out io.Writer, title string) {
	fmt.Fprintf(out, "%s: %d alive, %d events, %d spent\n", title, w.Entities.Len(), w.Expired.Len(), w.Spent.Len())
	for e, x := range ecs.Query(&w.Motion.Position) {
		fmt.Fprintf(out, "  %v at %v\n", e, x)
	}
}

// dataProgram covers entities, columns, queries, depth order, events, snapshots
// and rollback.
func dataProgram(out io.Writer) {
	w := &battle{Rand: sim.NewRand(42)}
	barrel, turret, hull := w.Entities.Spawn(), w.Entities.Spawn(), w.Entities.Spawn()
	w.Parents.Put(barrel, ecs.Parent{Entity: turret})
	w.Parents.Put(turret, ecs.Parent{Entity: hull})
	for i, e := range []ecs.Entity{barrel, turret, hull} {
		w.Motion.Position.Put(e, fixed.FromInt(10*i))
		w.Combat.Range.Put(e, int32(i+1))
	}
	w.Motion.Speed.Put(hull, -fixed.Half)
	w.Combat.Jammed.Put(hull, struct{}{})
	fmt.Fprintln(out, "depth order:", ecs.DepthOrder(w.Motion.Position.AppendOwners(nil), &w.Parents))
	for e, r := range ecs.Triples(&w.Combat.Range, &w.Motion.Position, &w.Parents) {
		fmt.Fprintf(out, "%v has range %d at %v below %v\n", e, r.First, r.Second, r.Third.Entity)
	}
	for e, r := range ecs.Quadruples(&w.Combat.Range, &w.Motion.Position, &w.Motion.Speed, &w.Combat.Jammed) {
		fmt.Fprintf(out, "%v is jammed and moves by %v\n", e, r.Third)
	}

	w.step(true)
	w.print(out, "tick 1")
	var snapshot, straight battle
	sim.Copy(&snapshot, w)
	if err := sim.Decode(&straight, sim.Encode(w)); err != nil {
		panic(err)
	}

	w.step(true)
	w.step(true)
	w.print(out, "tick 3, predicted")
	sim.Copy(w, &snapshot)
	w.print(out, "rolled back")

	version := w.Motion.Position.Version()
	for _, firing := range []bool{false, true} {
		w.step(firing)
		straight.step(firing)
	}
	w.print(out, "tick 3, confirmed")
	for e := range w.Motion.Position.ChangedSince(version) {
		fmt.Fprintln(out, "changed:", e)
	}
	for e := range w.Expired.Read(new(ecs.Cursor)) {
		fmt.Fprintln(out, "expired:", e)
	}
	fmt.Fprintln(out, "same checksum without the rollback:", sim.Checksum(w) == sim.Checksum(&straight))

	fmt.Fprintln(out, "despawned with the hull:", sim.DespawnTree(w, hull))
	w.print(out, "end")
	fmt.Fprintln(out, "next:", w.Entities.Spawn())
	fmt.Fprintln(out, "random:", w.Rand.IntN(1000), w.Rand.Real())
	fmt.Fprintf(out, "checksum: %016x\n", sim.Checksum(w))
}
