package transform

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/kernel"
	"github.com/lockstep/lockstep/internal/paged"
	"github.com/lockstep/lockstep/internal/store"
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

func (l *links) reset() {
	l.forest.reset()
	l.owners.then, l.owners.rows = l.owners.then[:0], l.owners.rows[:0]
	l.children.then, l.children.rows = l.children.then[:0], l.children.rows[:0]
	l.parents.then, l.parents.rows = l.parents.then[:0], l.parents.rows[:0]
}

// look reports whether the hierarchy may have changed since the last update.
func (l *links) look(owners *paged.Array[store.Handle], parents *store.Column[ecs.Parent]) bool {
	a := look(&l.owners.watch, owners)
	b := look(&l.children.watch, &parents.Owners)
	c := look(&l.parents.watch, &parents.Values)
	return a || b || c
}

// update follows a look. It leaves every row marked that has another entity or
// another parent, and panics on a cycle.
func (l *links) update(owners *paged.Array[store.Handle], index store.Index, parents *store.Column[ecs.Parent]) {
	handles := owners.Rows()
	l.grow(len(handles))
	l.findSuspects(owners, index, parents)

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

// findSuspects updates the mirrors. It lists the rows with another entity in
// changed, and in suspects every row whose link may be out of date.
func (l *links) findSuspects(owners *paged.Array[store.Handle], index store.Index, parents *store.Column[ecs.Parent]) {
	l.suspects, l.changed = l.suspects[:0], l.changed[:0]
	suspect := func(row int32) { l.suspects = append(l.suspects, kernel.Job{Row: row}) }
	suspectAll := func(first int32) {
		for row := first; row != none; row = l.nodes[row].next {
			suspect(row)
		}
	}
	suspectEntity := func(h store.Handle) {
		if row, ok := index.Row(h); ok {
			suspect(int32(row))
		}
	}
	children := parents.Owners.Rows()

	l.owners.update(owners, func(row int, _ store.Handle) { l.changed = append(l.changed, int32(row)) })
	for _, row := range l.changed {
		suspect(row)
		suspectAll(l.nodes[row].child)
	}
	if len(l.changed) > 0 {
		suspectAll(l.orphans)
	}
	l.children.update(&parents.Owners, func(row int, old store.Handle) {
		if suspectEntity(old); row < len(children) {
			suspectEntity(children[row])
		}
	})
	l.parents.update(&parents.Values, func(row int, _ ecs.Parent) {
		if row < len(children) {
			suspectEntity(children[row])
		}
	})
}

func panicCycle(e ecs.Entity) { panic(fmt.Sprintf("transform: parent cycle through %v", e)) }

func handle(e ecs.Entity) store.Handle { return store.Handle(e.Bits()) }

func entity(h store.Handle) ecs.Entity { return ecs.FromBits(uint64(h)) }
