package sim

import (
	"slices"

	"github.com/lockstep/lockstep/internal/base/spare"
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Despawn frees e, removes it from every column of w and empties its [ecs.Lists].
// It reports whether e was alive. If it was not, nothing changes. The children of
// e stay.
//
// It panics unless W has exactly one [ecs.Entities].
func Despawn[W any](w *W, e ecs.Entity) bool { return planOf[W]().Despawn(w, store.Handle(e.Bits())) }

// DespawnTree does [Despawn] to e and to all its descendants through the
// columns of [ecs.Parent] in w, and returns how many entities that was. The
// order is breadth first, with children in the order of their rows. It reads
// every parent link, so use Despawn for an entity that has no children.
func DespawnTree[W any](w *W, e ecs.Entity) int {
	plan := planOf[W]()
	if !plan.Entities(w).IsAlive(store.Handle(e.Bits())) {
		return 0
	}
	f := families.Get()
	f.reset(plan.Entities(w).Handles.Len())
	for i := plan.ParentColumns() - 1; i >= 0; i-- {
		f.add(plan.Parents(w, i))
	}
	count := 0
	f.queue = append(f.queue[:0], store.Handle(e.Bits()))
	for next := 0; next < len(f.queue); next++ {
		// A cycle ends here, at an entity that is already gone.
		if h := f.queue[next]; plan.Despawn(w, h) {
			count++
			f.queueChildren(h)
		}
	}
	families.Put(f)
	return count
}

// family lists children by the index of their parent. Link 0 ends a list.
type family struct {
	first []int32
	links []link
	queue []store.Handle
}

type link struct {
	child, parent store.Handle
	next          int32
}

var families spare.List[family]

func (f *family) reset(indexes int) {
	f.first = slices.Grow(f.first[:0], indexes)[:indexes]
	clear(f.first)
	f.links = append(f.links[:0], link{})
}

// add puts a column's rows in front of the lists, keeping their order.
func (f *family) add(children, parents []store.Handle) {
	for row, parent := range slices.Backward(parents) {
		if i := parent.Index(); i < uint32(len(f.first)) {
			f.links = append(f.links, link{children[row], parent, f.first[i]})
			f.first[i] = int32(len(f.links) - 1)
		}
	}
}

func (f *family) queueChildren(parent store.Handle) {
	for i := f.first[parent.Index()]; i != 0; i = f.links[i].next {
		if f.links[i].parent == parent {
			f.queue = append(f.queue, f.links[i].child)
		}
	}
}
