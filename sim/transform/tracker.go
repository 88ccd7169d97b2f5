package transform

import (
	"sync/atomic"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// tracker is the cache of a space: what its columns held after the last pass,
// when all globals were right. A global is still right if it, its local and its
// parent are what they were then, and the same is true of its ancestors.
type tracker[L, G any] struct {
	links
	locals, globals writes
	globalOwners    watch
	crew            crew[L, G]

	// tag is unique to the last pass. It is 0 before the first pass and after
	// one that panicked, when nothing else here can be trusted.
	tag uint64
}

var lastTag atomic.Uint64

// propagate is Space2.Propagate and Space3.Propagate.
func (t *tracker[L, G]) propagate(locals *store.Column[L], parents *store.Column[ecs.Parent], globals *store.Column[G], run kernelFunc[L, G]) {
	if locals.Writing() || parents.Writing() || globals.Writing() {
		panic("transform: Propagate was called while Each or a join writes a column of the space; call it after the loop")
	}
	tag := t.tag
	if tag == 0 {
		t.reset()
	}
	relink := t.look(&locals.Owners, parents) || tag == 0
	realign := look(&t.globalOwners, &globals.Owners) || relink
	if moved := look(&t.locals.watch, &locals.Values); !moved && !realign && !look(&t.globals.watch, &globals.Values) {
		return
	}

	t.tag = 0
	if relink {
		t.update(&locals.Owners, locals.Index(), parents)
	}
	stamp := globals.Clock + 1
	if realign {
		align(globals, locals.Owners.Rows(), locals.Index(), stamp)
		remember(&t.globalOwners, &globals.Owners)
	}
	look(&t.globals.watch, &globals.Values)

	// Listing a row costs about as much as computing it. Past these shares of
	// all rows, before and after adding descendants, a full pass is faster.
	few, some := len(t.nodes)/8, len(t.nodes)/3
	levels, partial := t.levels, tag != 0 &&
		markWrites(&t.locals, locals, tag, &t.forest, few) &&
		markWrites(&t.globals, globals, tag, &t.forest, some) &&
		t.spread(some)
	if partial {
		levels = t.plan()
	}
	t.compute(levels, partial, locals.Values.Rows(), globals, stamp, run)
	t.unmark()

	t.tag = lastTag.Add(1) //lockstep:ignore a tag only says what need not be computed again
	rememberWrites(&t.locals, locals, t.tag)
	rememberWrites(&t.globals, globals, t.tag)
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
	changed = t.crew.do(levels, pass[L, G]{run, locals, globals.Values.Rows(), stamps, stamp})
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
