package transform

import (
	"fmt"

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

// update follows a look. It leaves every row marked whose entity or chain of
// ancestors may have changed, and panics on a cycle.
func (l *links) update(owners *paged.Array[store.Handle], index store.Index, parents *store.Column[ecs.Parent]) {
	handles := owners.Rows()
	parentOf := func(row int32) int32 {
		p, _ := parents.Get(handles[row])
		if p.Entity.IsZero() {
			return none
		}
		if parent, ok := index.Row(handle(p.Entity)); ok {
			return int32(parent)
		}
		return missing
	}

	// A row with another owner is cut out of the forest, and linked again below.
	l.grow(len(handles))
	arrivals := false
	l.owners.update(owners, func(row int, _ store.Handle) {
		for n := &l.nodes[row]; n.child != none; {
			l.mark(n.child)
			l.link(n.child, none)
		}
		l.link(int32(row), none)
		l.mark(int32(row))
		arrivals = arrivals || row < len(handles)
	})
	l.shrink(len(handles))

	check := func(child store.Handle) {
		if row, ok := index.Row(child); ok && parentOf(int32(row)) != l.nodes[row].parent {
			l.mark(int32(row))
		}
	}
	children := parents.Owners.Rows()
	checkRow := func(row int) {
		if row < len(children) {
			check(children[row])
		}
	}
	l.children.update(&parents.Owners, func(row int, old store.Handle) { check(old); checkRow(row) })
	l.parents.update(&parents.Values, func(row int, _ ecs.Parent) { checkRow(row) })
	for row := l.orphans; arrivals && row != none; row = l.nodes[row].next {
		check(handles[row])
	}

	for _, row := range l.marked {
		l.link(row, parentOf(row))
	}
	if !l.settle() {
		panicCycle(entity(handles[l.onCycle()]))
	}
}

func panicCycle(e ecs.Entity) { panic(fmt.Sprintf("transform: parent cycle through %v", e)) }

func handle(e ecs.Entity) store.Handle { return store.Handle(e.Bits()) }

func entity(h store.Handle) ecs.Entity { return ecs.FromBits(uint64(h)) }
