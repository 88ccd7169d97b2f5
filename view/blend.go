package view

import (
	"iter"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// Blend2 is a 2D space at a moment between two ticks. It only reads the spaces,
// so several goroutines may use it while nothing writes to them.
type Blend2 struct {
	// Previous and Current are the space in the worlds of two successive ticks.
	// Without Previous nothing is blended, and without Current there is nothing to draw.
	Previous, Current *transform.Space2
	// Factor runs from 0 at Previous to 1 at Current.
	Factor float64
}

// Global returns where to draw e, or false if e has no global transform in
// Current. That is a [Matrix3.Interpolate] of its two globals. An entity that is
// new, that reuses the index of another or that was teleported is drawn where it
// is in Current.
func (b Blend2) Global(e ecs.Entity) (Matrix3, bool) {
	if b.Current == nil {
		return Matrix3{}, false
	}
	return b.global(e, b.Previous != nil && !b.Current.Teleported(b.Previous, e))
}

func (b Blend2) global(e ecs.Entity, blended bool) (Matrix3, bool) {
	now, ok := b.Current.Globals.Get(e)
	if ok && blended {
		if before, ok := b.Previous.Globals.Get(e); ok {
			return FromMatrix3(before.Matrix).Interpolate(FromMatrix3(now.Matrix), b.Factor), true
		}
	}
	return FromMatrix3(now.Matrix), ok
}

// All ranges over the entities of Current.Globals in row order, each with its Global.
// It takes linear time however deep the hierarchy is, while one call of Global
// may visit all the ancestors.
func (b Blend2) All() iter.Seq2[ecs.Entity, Matrix3] {
	return func(yield func(ecs.Entity, Matrix3) bool) {
		if b.Current == nil {
			return
		}
		var j *jumps
		if b.Previous != nil {
			j = findJumps(&b.Current.Locals, &b.Current.Parents, &b.Current.Teleports, &b.Previous.Teleports)
			defer j.release()
		}
		all(&b.Current.Globals, j, b.global, yield)
	}
}

// Blend3 is [Blend2] for a 3D space.
type Blend3 struct {
	Previous, Current *transform.Space3
	Factor            float64
}

// Global is like [Blend2.Global].
func (b Blend3) Global(e ecs.Entity) (Matrix4, bool) {
	if b.Current == nil {
		return Matrix4{}, false
	}
	return b.global(e, b.Previous != nil && !b.Current.Teleported(b.Previous, e))
}

func (b Blend3) global(e ecs.Entity, blended bool) (Matrix4, bool) {
	now, ok := b.Current.Globals.Get(e)
	if ok && blended {
		if before, ok := b.Previous.Globals.Get(e); ok {
			return FromMatrix4(before.Matrix).Interpolate(FromMatrix4(now.Matrix), b.Factor), true
		}
	}
	return FromMatrix4(now.Matrix), ok
}

// All is like [Blend2.All].
func (b Blend3) All() iter.Seq2[ecs.Entity, Matrix4] {
	return func(yield func(ecs.Entity, Matrix4) bool) {
		if b.Current == nil {
			return
		}
		var j *jumps
		if b.Previous != nil {
			j = findJumps(&b.Current.Locals, &b.Current.Parents, &b.Current.Teleports, &b.Previous.Teleports)
			defer j.release()
		}
		all(&b.Current.Globals, j, b.global, yield)
	}
}

// all blends nothing if j is nil.
func all[G, M any](globals *ecs.Column[G], j *jumps, global func(ecs.Entity, bool) (M, bool), yield func(ecs.Entity, M) bool) {
	for row := 0; row < globals.Len(); row++ {
		e := globals.OwnerAt(row)
		if m, _ := global(e, j != nil && !j.teleported(e)); !yield(e, m) {
			return
		}
	}
}
