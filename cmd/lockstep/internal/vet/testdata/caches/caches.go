// Package caches keeps maps, slices and pointers in caches, which is no fault.
package caches

import (
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type World struct {
	Cells ecs.Column[int32]
	Walls ecs.List[bool]
	Score int32
	index ecs.Cache[index]
}

type index struct {
	cells   ecs.Mirror[int32]
	walls   ecs.Watch
	counts  map[int32]int32
	last    *node
	dirty   []int
	scratch ecs.Pool[[]int32]
}

type node struct{ next *node }

var Game = sim.Game[World, bool]{Step: step}

func (w *World) indexed() *index {
	return w.index.Get(func(x *index) {
		if x.counts == nil {
			x.counts = map[int32]int32{}
		}
		x.cells.Update(&w.Cells, x.remove, x.add)
		x.walls.Update(&w.Walls, func(lo, _ int) { x.dirty = append(x.dirty[:0], lo) })
	})
}

func (x *index) remove(_ int, _ ecs.Entity, cell int32) {
	delete(x.counts, cell)
	for other := range x.counts { // want "map"
		x.counts[cell] = other
	}
}

func (x *index) add(_ int, _ ecs.Entity, cell int32) {
	x.counts[cell]++
	x.last = &node{x.last}
	x.counts[cell] += int32(float64(cell) * 0.1) // want "floating-point"
}

var (
	sharedCache  ecs.Cache[int32]
	sharedMirror ecs.Mirror[int32]
	sharedWatch  ecs.Watch
)

func step(w *World, _ *sim.Tick[bool]) {
	x := w.indexed()
	buffer := x.scratch.Get()
	*buffer = append((*buffer)[:0], x.counts[1])
	w.Score += (*buffer)[0]
	x.scratch.Put(buffer)

	w.Score += *sharedCache.Get(nil)        // want "write to package variable sharedCache"
	sharedMirror.Update(&w.Cells, nil, nil) // want "write to package variable sharedMirror"
	sharedWatch.Update(&w.Walls, nil)       // want "write to package variable sharedWatch"
}
