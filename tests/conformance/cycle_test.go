package conformance

import (
	"fmt"
	"io"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// cycleProgram prints what each way of meeting a parent cycle says. Entity 0
// hangs off the cycle, and must not be the one that is named.
func cycleProgram(out io.Writer) {
	w := new(orrery)
	e := make([]ecs.Entity, 4)
	for i := range e {
		e[i] = w.Entities.Spawn()
		w.Space.Locals.Put(e[i], transform.At(vector(i, 0)))
		if i > 0 {
			w.Space.Parents.Put(e[i-1], ecs.Parent{Entity: e[i]})
		}
	}
	fmt.Fprintln(out, "Reparent:", w.Space.Reparent(e[3], e[1]))

	w.Space.Parents.Put(e[3], ecs.Parent{Entity: e[1]})
	fmt.Fprintln(out, "DepthOrder:", panicOf(func() { ecs.DepthOrder(e, &w.Space.Parents) }))
	fmt.Fprintln(out, "Propagate:", panicOf(w.Space.Propagate))

	w.Space.Parents.Remove(e[3])
	w.Space.Propagate()
	leaf, _ := w.Space.Globals.Get(e[0])
	fmt.Fprintln(out, "without the cycle:", ecs.DepthOrder(e, &w.Space.Parents), leaf.Position())
}

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return ""
}
