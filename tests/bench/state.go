package main

import (
	"runtime"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// changedBytes is what a move changes in an entity: both transforms, each with its stamp.
const changedBytes = int(unsafe.Sizeof(transform.Transform2{}) + unsafe.Sizeof(transform.GlobalTransform2{}) + 2*8)

func init() {
	Register(
		Case{Name: "state/snapshot", Against: "copy of as many bytes", Target: 1.3, Scales: true,
			Subject: snapshotAll, Baseline: onChangedBytes(func(dst, src []byte) { copy(dst, src) })},
		Case{Name: "state/restore", Against: "copy of as many bytes", Target: 1.3, Scales: true,
			Subject: restoreAll, Baseline: onChangedBytes(func(dst, src []byte) { copy(src, dst) })},
		Case{Name: "state/checksum", Against: "xxhash.Sum64 of as many bytes", Target: 1.3, Scales: true,
			Subject: checksumAll, Baseline: onChangedBytes(func(_, src []byte) { ChecksumSink = xxhash.Sum64(src) })},
		Case{Name: "state/adjacent-1%", Against: "snapshot + checksum, all changed", Target: 0.05, Size: ManyEntities,
			Subject: snapshotAndChecksum(100), Baseline: snapshotAndChecksum(1)},
	)
	RegisterFigures(
		Figure{Name: "state/memory-live", Unit: "bytes per entity", Measure: func(Timer) float64 {
			before := heap()
			defer runtime.KeepAlive(newMovingWorld(Entities))
			return (heap() - before) / Entities
		}},
	)
}

// ChecksumSink keeps the compiler from dropping the timed work.
var ChecksumSink uint64

// movingWorld is the scene as a game would declare it.
type movingWorld struct {
	Entities ecs.Entities
	Space    transform.Space2
	Velocity ecs.Column[fixed.Vector2]
}

func (w *movingWorld) fill(n int) {
	for _, node := range Scene(n) {
		e := w.Entities.Spawn()
		w.Space.Locals.Put(e, transform.Transform2{Translation: node.Translation, Rotation: node.Rotation, Scale: node.Scale})
		w.Velocity.Put(e, node.Velocity)
		if node.Parent >= 0 {
			w.Space.Parents.Put(e, ecs.Parent{Entity: w.Space.Locals.OwnerAt(node.Parent)})
		}
	}
	w.Space.Propagate()
}

func newMovingWorld(n int) *movingWorld {
	w := new(movingWorld)
	w.fill(n)
	return w
}

// move moves the first count entities.
func (w *movingWorld) move(count int) {
	for _, row := range ecs.Join(&w.Space.Locals, &w.Velocity) {
		row.First.Translation = row.First.Translation.Add(row.Second)
		count--
		if count == 0 {
			break
		}
	}
	w.Space.Propagate()
}

func snapshotOf(w *movingWorld) *movingWorld {
	snapshot := new(movingWorld)
	sim.Copy(snapshot, w)
	return snapshot
}

func snapshotAll(n int) Work {
	w, snapshot := newMovingWorld(n), new(movingWorld)
	return Work{Items: n, Before: func() { w.move(n) }, Run: func() { sim.Copy(snapshot, w) }}
}

func restoreAll(n int) Work {
	w := newMovingWorld(n)
	snapshot := snapshotOf(w)
	return Work{Items: n, Before: func() { w.move(n) }, Run: func() { sim.Copy(w, snapshot) }}
}

func checksumAll(n int) Work {
	w := newMovingWorld(n)
	return Work{Items: n, Before: func() { w.move(n) }, Run: func() { ChecksumSink = sim.Checksum(w) }}
}

// onChangedBytes times an operation on as many bytes as a move changes. They
// are freshly written too, so that both sides find them in the same cache.
func onChangedBytes(operation func(dst, src []byte)) func(n int) Work {
	return func(n int) Work {
		dst, src := make([]byte, n*changedBytes), make([]byte, n*changedBytes)
		copy(dst, src)
		write := func() {
			for i := 0; i < len(src); i += 64 {
				src[i]++
			}
		}
		return Work{Items: n, Before: write, Run: func() { operation(dst, src) }}
	}
}

// snapshotAndChecksum moves one part in so many of the scene.
func snapshotAndChecksum(parts int) func(n int) Work {
	return func(n int) Work {
		w, snapshot := newMovingWorld(n), new(movingWorld)
		return Work{Items: n, Before: func() { w.move(n / parts) }, Run: func() {
			sim.Copy(snapshot, w)
			ChecksumSink = sim.Checksum(snapshot)
		}}
	}
}

// heap returns the bytes in use.
func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
