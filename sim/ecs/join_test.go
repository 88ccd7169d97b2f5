package ecs_test

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func TestStructuralChangeInAJoinPanics(t *testing.T) {
	changes := map[string]func(*ecs.Column[int32]){
		"cannot add entity 9:0":    func(c *ecs.Column[int32]) { c.Put(entity(9, 0), 0) },
		"cannot add entity 1:1":    func(c *ecs.Column[int32]) { c.Put(entity(1, 1), 0) },
		"cannot remove entity 1:0": func(c *ecs.Column[int32]) { c.Remove(entity(1, 0)) },
	}
	for message, change := range changes {
		c := []*ecs.Column[int32]{column(1), column(1), column(1), column(1)}
		refused := 0
		try := func(n int) {
			for _, col := range c[:n] {
				wantPanic(t, message, func() { change(col) })
				refused++
			}
		}
		for range c[0].Each() {
			try(1)
		}
		for range ecs.Join(c[0], c[1]) {
			try(2)
			break
		}
		for range ecs.Join3(c[0], c[1], c[2]) {
			try(3)
			break
		}
		for range ecs.Join4(c[0], c[1], c[2], c[3]) {
			try(4)
			break
		}
		if refused != 10 {
			t.Fatalf("%d changes were tried, want 10", refused)
		}
		for _, col := range c {
			wantEqual(t, "owners", col.AppendOwners(nil), entity(1, 0))
			change(col) // the loops are over, though they ended early
		}
	}
}

func TestJoinOfAColumnWithItself(t *testing.T) {
	c := column(1, 2)
	for _, r := range ecs.Join(c, c) {
		c.Put(entity(2, 0), 50)
		*r.First = 10 * r.Second
	}
	wantEqual(t, "values", values(ecs.Query(c)), 10, 20)
}

func TestAWorldIsUsableAfterAPanicAndARestore(t *testing.T) {
	type world struct{ A, B, C ecs.Column[int32] }
	restores := map[string]func(dst, src *world){
		"Copy": sim.Copy[world],
		"Decode": func(dst, src *world) {
			if err := sim.Decode(dst, sim.Encode(src)); err != nil {
				t.Fatal(err)
			}
		},
	}
	for name, restore := range restores {
		var w, saved world
		columns := []*ecs.Column[int32]{&w.A, &w.B, &w.C}
		for _, c := range columns {
			c.Put(entity(0, 0), 1)
		}
		sim.Copy(&saved, &w)
		crash := func() {
			wantPanic(t, "mispredicted", func() {
				for e := range ecs.Query(&w.C) {
					w.C.Put(e, 7)
					for _, r := range ecs.Join(&w.A, &w.B, ecs.With(&w.C)) {
						*r.First = 9
						panic("mispredicted")
					}
				}
			})
			restore(&w, &saved)
		}
		crash()
		crash()
		for _, c := range columns {
			for e, v := range ecs.Query(c) {
				c.Remove(e)
				c.Put(entity(1, 0), v)
			}
			wantEqual(t, "values after "+name, values(ecs.Query(c)), 1)
			wantEqual(t, "owners after "+name, indexes(c.Each()), 1)
		}
	}
}

type round struct{ A, B ecs.Column[int32] }

func (w *round) fill(values ...int32) {
	for i, v := range values {
		w.A.Put(ecs.FromBits(uint64(i+1)), v)
		w.B.Put(ecs.FromBits(uint64(i+1)), v)
	}
}

var restarts = map[string]func(*round){
	"assignment": func(w *round) { *w = round{}; w.fill(7, 8) },
	"Copy": func(w *round) {
		var start round
		start.fill(7, 8)
		sim.Copy(w, &start)
	},
}

// A guard that outlived its loop would last until a rollback, which not every peer has.
func TestARestartInsideALoopLeavesNoTrace(t *testing.T) {
	for name, restart := range restarts {
		var w round
		w.fill(1, 2, 3)
		for range ecs.Join(&w.A, &w.B, ecs.With(&w.B)) {
			restart(&w)
			break
		}
		for _, c := range []*ecs.Column[int32]{&w.A, &w.B} {
			var seen []int32
			for _, v := range ecs.Query(c) {
				seen = append(seen, v)
				c.Put(entity(1, 0), 9)
			}
			wantEqual(t, "the query after "+name, seen, 7, 8)
			for range c.Each() {
				wantPanic(t, "cannot remove", func() { c.Remove(entity(0, 0)) })
			}
			c.Remove(entity(0, 0))
			wantEqual(t, "values after "+name, values(ecs.Query(c)), 9)
		}
	}
}

func TestARestartLeavesAQueryItsRowsAndEndsAJoin(t *testing.T) {
	for name, restart := range restarts {
		for _, overwriteFirst := range []bool{false, true} {
			var w round
			w.fill(1, 2, 3)
			var seen []int32
			for e, v := range ecs.Query(&w.A) {
				seen = append(seen, v)
				if overwriteFirst {
					w.A.Put(e, 0)
				}
				restart(&w)
				for range ecs.Query(&w.A) {
					w.A.Put(e, 0)
				}
			}
			wantEqual(t, "the query around "+name, seen, 1, 2, 3)

			wantPanic(t, "Column[int32] was replaced", func() {
				for _, v := range w.A.Each() {
					restart(&w)
					*v = 0
				}
			})
			wantEqual(t, "values after "+name, values(ecs.Query(&w.A)), 7, 8)
		}
	}
}
