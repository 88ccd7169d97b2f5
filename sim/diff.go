package sim

import (
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Difference is one place where two worlds differ. Its texts are for people,
// and their wording may improve between releases.
type Difference struct {
	// Path is the place, such as "Space.Locals[entity 17:2].Translation.X".
	Path string
	// A and B are what each world has there.
	A, B string
	// Entity owns the row that differs. It is zero elsewhere.
	Entity ecs.Entity
}

// String returns "Path: A != B".
func (d Difference) String() string { return d.Path + ": " + d.A + " != " + d.B }

// Diff lists every difference between two worlds, likely causes first: values,
// then which entities and rows exist and in what order, then global transforms,
// then change stamps. It is a debugging tool, and allocates freely.
func Diff[W any](a, b *W) []Difference {
	plan := planOf[W]()
	read := func(w *W) *inspect.World {
		world, err := inspect.Read(plan.Node, plan.Encode(w))
		if err != nil {
			panic("sim: " + err.Error())
		}
		return world
	}
	found, _ := inspect.Diff(read(a), read(b), 0)
	var diffs []Difference
	for _, d := range found {
		diffs = append(diffs, Difference{d.Path, d.A, d.B, ecs.FromBits(d.Entity)})
	}
	return diffs
}
