package spatial_test

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/spatial"
)

type World struct {
	Entities ecs.Entities
	Places   spatial.Index
	Targets  ecs.Column[ecs.Entity]
}

const sight = 10 * fixed.One

// aim gives each unit the nearest enemy in sight. A unit's layer is its team.
func aim(w *World) {
	for e, p := range ecs.Query(&w.Places.Points) {
		enemy, _ := w.Places.Nearest(p.Position, sight, spatial.Filter{Skip: 1 << p.Layer})
		w.Targets.Put(e, enemy)
	}
}

func newWorld() *World {
	w := new(World)
	for i, x := range []int{0, 3, 4, 40} {
		w.Places.Points.Put(w.Entities.Spawn(), spatial.Point{Position: fixed.Vector2{X: fixed.FromInt(x)}, Layer: uint8(i % 2)})
	}
	return w
}

func ExampleIndex() {
	w := newWorld()
	aim(w)
	for e, target := range ecs.Query(&w.Targets) {
		fmt.Println(e, "aims at", target)
	}
	// Output:
	// entity 0:0 aims at entity 1:0
	// entity 1:0 aims at entity 2:0
	// entity 2:0 aims at entity 1:0
	// entity 3:0 aims at no entity
}

func ExampleFilter() {
	w, blast := newWorld(), fixed.Vector2{X: 2 * fixed.One}
	var room [64]ecs.Entity // on the stack; append grows it if need be
	hit := w.Places.AppendInCircle(room[:0], blast, 2*fixed.One, spatial.Filter{Skip: 1 << 1})
	fmt.Println(len(hit), hit[0], hit[1])
	// Output: 2 entity 0:0 entity 2:0
}

func ExampleIndex_AppendPairs() {
	fmt.Println(newWorld().Places.AppendPairs(nil, 3*fixed.One, spatial.Filter{}))
	// Output: [{entity 0:0 entity 1:0} {entity 1:0 entity 2:0}]
}
