package transform

import (
	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// tracker is the cache of a space: what its columns held after the last pass,
// when all globals were right. A global is still right if it, its local and its
// parent are what they were then, and the same is true of its ancestors.
type tracker[L, G any] struct {
	links
	locals, globals writes
	globalOwners    paged.Watch
	parentsSeen     store.Revision
	parallel        parallel[L, G]
	warm            bool // there has been a pass
}

// propagate is Space2.Propagate and Space3.Propagate.
func propagate[L, G any](cache *ecs.Cache[tracker[L, G]], locals *store.Column[L], parents *store.Column[ecs.Parent], globals *store.Column[G], run kernelFunc[L, G]) {
	if locals.Writing() || parents.Writing() || globals.Writing() {
		panic("transform: Propagate was called while Each or a join writes a column of the space; call it after the loop")
	}
	cache.Get(func(t *tracker[L, G]) {
		localsNow, parentsNow := locals.Revision(), parents.Revision()
		if t.locals.seen == localsNow && t.parentsSeen == parentsNow && t.globals.seen == globals.Revision() {
			return
		}
		t.pass(locals, parents, globals, run)
		t.locals.seen, t.parentsSeen, t.globals.seen = localsNow, parentsNow, globals.Revision()
		t.warm = true
	})
}

// pass makes the globals right, and leaves every watch having seen the result.
func (t *tracker[L, G]) pass(locals *store.Column[L], parents *store.Column[ecs.Parent], globals *store.Column[G], run kernelFunc[L, G]) {
	if !t.warm {
		t.orphans = none
	}
	locals.Seal()
	parents.Seal()
	globals.Seal()
	relink := t.look(&locals.Owners, parents)
	if relink {
		t.update(&locals.Owners, locals.Index(), parents)
	}
	stamp := globals.Clock + 1
	realign := paged.Look(&t.globalOwners, &globals.Owners) || relink
	if realign {
		align(globals, locals.Owners.Rows(), locals.Index(), stamp)
		globals.Seal()
		paged.Look(&t.globalOwners, &globals.Owners)
	}
	moved := paged.Look(&t.locals.Watch, &locals.Values)
	overwritten := paged.Look(&t.globals.Watch, &globals.Values)
	if !moved && !overwritten && !realign {
		return
	}

	// Listing a row costs about as much as computing it. Past these shares of
	// all rows, before and after adding descendants, a full pass is faster.
	few, some := len(t.nodes)/8, len(t.nodes)/3
	levels, partial := t.levels, t.warm &&
		markWrites(&t.locals, locals, &t.forest, few) &&
		markWrites(&t.globals, globals, &t.forest, some) &&
		t.spread(some)
	if partial {
		levels = t.plan()
	}
	t.compute(levels, partial, locals.Values.Rows(), globals, stamp, run)
	t.unmark()
	globals.Values.Seal()
	paged.Look(&t.globals.Watch, &globals.Values)
}

// compute runs the jobs and records which pages they changed.
func (t *tracker[L, G]) compute(levels [][]kernel.Job, partial bool, locals []L, globals *store.Column[G], stamp uint64, run kernelFunc[L, G]) {
	globals.Own()
	stamps := globals.Stamps.Rows()
	changed := true // as it must be taken to be, if a checked build panics on an overflow
	defer func() {
		if !changed {
			return
		}
		globals.Clock = stamp
		if partial {
			for _, row := range t.marked {
				if stamps[row] == stamp {
					globals.TouchFrom(int(row))
				}
			}
			return
		}
		for row := 0; row < len(stamps); {
			if stamps[row] == stamp {
				row = globals.TouchFrom(row)
			} else {
				row++
			}
		}
	}()
	changed = t.parallel.run(levels, pass[L, G]{run, locals, globals.Values.Rows(), stamps, stamp})
}

// align gives globals exactly the given owners, in their order. New rows get
// the stamp, and so does the clock if anything changed.
func align[G any](globals *store.Column[G], owners []store.Handle, index store.Index, stamp uint64) {
	next := func(row int) int {
		have := globals.Owners.Rows()
		return mismatch(have, owners, row, min(len(have), len(owners)))
	}
	first := next(0)
	if first == len(owners) && first == globals.Owners.Len() {
		return
	}
	// Strangers go first, since one may hold the index of a newcomer.
	for row := first; row < globals.Owners.Len(); {
		h := globals.Owners.Rows()[row]
		if _, ok := index.Row(h); ok {
			row = max(row+1, next(row+1))
		} else {
			globals.Remove(h)
		}
	}
	for row := next(first); row < len(owners); row = next(row + 1) {
		at, ok := globals.Row(owners[row])
		if !ok {
			var zero G
			at, globals.Clock = globals.Owners.Len(), stamp-1
			globals.Put(owners[row], zero)
		}
		if at != row {
			globals.Swap(row, at)
		}
	}
	globals.Clock = stamp
}

// mismatch returns the first index from lo up to hi at which a and b differ, or
// hi. It compares arrays, for which the runtime has vector code.
func mismatch(a, b []store.Handle, lo, hi int) int {
	type stride = [64]store.Handle
	for lo+len(stride{}) <= hi && *(*stride)(a[lo:]) == *(*stride)(b[lo:]) {
		lo += len(stride{})
	}
	for lo < hi && a[lo] == b[lo] {
		lo++
	}
	return min(lo, hi)
}
