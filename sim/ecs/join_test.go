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
