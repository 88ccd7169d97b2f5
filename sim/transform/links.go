package transform

import (
	"slices"

	"fmt"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// links keeps a forest equal to what the owners of the local transforms and the
// column of parents describe. It goes by their contents alone, so a rollback is
// an edit like any other.
type links struct {
	forest
	owners   mirror[store.Handle]
	children mirror[store.Handle]
	parents  mirror[ecs.Parent]

	suspects []kernel.Job // rows, and then the parents that they should have
	changed  []int32
}

// look reports whether the hierarchy may have changed since the last update.
// The columns must be sealed.
func (l *links) look(owners *paged.Array[store.Handle], parents *store.Column[ecs.Parent]) bool {
	a := paged.Look(&l.owners.Watch, owners)
	b := paged.Look(&l.children.Watch, &parents.Owners)
	c := paged.Look(&l.parents.Watch, &parents.Values)
	return a || b || c
}

// update follows a look. It leaves every row marked that has another entity or
// another parent, and panics on a cycle.
func (l *links) update(owners *paged.Array[store.Handle], index store.Index, parents *store.Column[ecs.Parent]) {
	handles := owners.Rows()
	l.grow(len(handles))
	l.owners.update(owners)
	l.children.update(&parents.Owners)
	l.parents.update(&parents.Values)
	l.suspects = l.findSuspects(index, parents.Owners.Rows())

	// This loop only reads, so that its cache misses overlap.
	linkIndex, values := parents.Index(), parents.Values.Rows()
	for i := range l.suspects {
		s := &l.suspects[i]
		s.Parent = none
		if int(s.Row) >= len(handles) {
			continue
		}
		if at, ok := linkIndex.Row(handles[s.Row]); ok && !values[at].Entity.IsZero() {
			s.Parent = missing
			if parent, ok := index.Row(handle(values[at].Entity)); ok {
				s.Parent = int32(parent)
			}
		}
	}
	l.changed = append(l.changed[:0], l.owners.changed...)
	for _, s := range l.suspects {
		if s.Parent != l.nodes[s.Row].parent {
			l.link(s.Row, s.Parent)
			l.changed = append(l.changed, s.Row)
		}
	}

	l.shrink(len(handles))
	if !l.settle() {
		panicCycle(entity(handles[l.onCycle()]))
	}
	for _, row := range l.changed {
		if int(row) < len(handles) {
			l.mark(row)
		}
	}
}

// findSuspects returns every row whose link may be out of date, some of them twice.
func (l *links) findSuspects(index store.Index, children []store.Handle) []kernel.Job {
	suspects := slices.Grow(l.suspects[:0], len(l.owners.changed))
	add := func(row int32) { suspects = append(suspects, kernel.Job{Row: row}) }
	addSiblings := func(first int32) {
		for row := first; row != none; row = l.nodes[row].next {
			add(row)
		}
	}
	addEntity := func(h store.Handle) {
		if row, ok := index.Row(h); ok {
			add(int32(row))
		}
	}
	for _, row := range l.owners.changed {
		add(row)
		addSiblings(l.nodes[row].child)
	}
	if len(l.owners.changed) == len(l.nodes) { // that is every row, as in a first pass
		return suspects
	}
	if len(l.owners.changed) > 0 {
		addSiblings(l.orphans)
	}
	for _, h := range l.children.lost {
		addEntity(h)
	}
	for _, changed := range [...][]int32{l.children.changed, l.parents.changed} {
		for _, row := range changed {
			if int(row) < len(children) {
				addEntity(children[row])
			}
		}
	}
	return suspects
}

func panicCycle(e ecs.Entity) { panic(fmt.Sprintf("transform: parent cycle through %v", e)) }

func handle(e ecs.Entity) store.Handle { return store.Handle(e.Bits()) }

func entity(h store.Handle) ecs.Entity { return ecs.FromBits(uint64(h)) }
