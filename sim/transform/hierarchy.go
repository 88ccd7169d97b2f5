package transform

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/lockstep/lockstep/sim/ecs"
)

// Errors from setting a pose or a parent, for [errors.Is]. After any of them
// the space is unchanged.
var (
	// ErrNoTransform means that the entity or its new parent has no row in Locals.
	ErrNoTransform = errors.New("no transform")
	// ErrCycle means that an entity is, or would be, its own ancestor.
	ErrCycle = errors.New("parent cycle")
	// ErrSingular means that the parent's pose is flat, as under a zero scale,
	// or so nearly flat that no local transform reaches the position.
	ErrSingular = errors.New("singular parent")
)

// Teleports is the component in which [Space2.Teleport] and [Space3.Teleport]
// count an entity's jumps.
type Teleports struct{ Count uint32 }

// local is what Transform2 and Transform3 have in common.
type local[L, G any] interface {
	global() G
	// under returns the transform that has the wanted pose below parent. The
	// receiver decides what the pose leaves open, such as the mirrored axis.
	under(parent, want G) (t L, exact, ok bool)
}

// global is what GlobalTransform2 and GlobalTransform3 have in common.
type global[G any] interface {
	comparable
	times(child G) G
	identity() G
}

// hierarchy is the operations that Space2 and Space3 share. They read the
// columns and no cache, so they are right at any time.
type hierarchy[L local[L, G], G global[G]] struct {
	locals  *ecs.Column[L]
	parents *ecs.Column[ecs.Parent]
}

// lineage ranges over e and its ancestors, up to the first that has no
// transform. On a cycle it ends after more steps than there are links.
func (h hierarchy[L, G]) lineage(e ecs.Entity) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		for steps := h.parents.Len() + 2; steps > 0 && h.locals.Has(e) && yield(e); steps-- {
			p, _ := h.parents.Get(e)
			e = p.Entity
		}
	}
}

// current returns e's pose, or the identity if it has no transform. It
// multiplies from the root down, as propagation does, to get the same bits. If
// there is a cycle above e, it returns an entity on it.
func (h hierarchy[L, G]) current(e ecs.Entity) (pose G, cycle ecs.Entity) {
	chain := make([]ecs.Entity, 0, 32)
	for link := range h.lineage(e) {
		chain = append(chain, link)
	}
	if len(chain) > h.parents.Len()+1 {
		return pose, chain[len(chain)-1]
	}
	pose = pose.identity()
	for _, link := range slices.Backward(chain) {
		t, _ := h.locals.Get(link)
		pose = pose.times(t.global())
	}
	return pose, ecs.Entity{}
}

func (h hierarchy[L, G]) pose(e ecs.Entity) (pose G, ok bool) {
	if !h.locals.Has(e) {
		return pose, false
	}
	pose, cycle := h.current(e)
	if !cycle.IsZero() {
		panicCycle(cycle)
	}
	return pose, true
}

func (h hierarchy[L, G]) setPose(e ecs.Entity, pose L) (exact bool, err error) {
	if !h.locals.Has(e) {
		return false, fail(e, ErrNoTransform)
	}
	p, _ := h.parents.Get(e)
	if !h.locals.Has(p.Entity) {
		h.locals.Put(e, pose)
		return true, nil
	}
	return h.solve(e, p.Entity, pose, pose.global())
}

// solve writes the local transform that gives e the wanted pose below parent.
func (h hierarchy[L, G]) solve(e, parent ecs.Entity, like L, want G) (exact bool, err error) {
	above, cycle := h.current(parent)
	if !cycle.IsZero() {
		return false, fail(cycle, ErrCycle)
	}
	t, exact, ok := like.under(above, want)
	if !ok {
		return false, fail(e, ErrSingular)
	}
	h.locals.Put(e, t)
	return exact, nil
}

func (h hierarchy[L, G]) reparent(e, parent ecs.Entity) error {
	err := h.checkLink(e, parent)
	if err == nil {
		h.link(e, parent)
	}
	return err
}

func (h hierarchy[L, G]) reparentKeepingPose(e, parent ecs.Entity) (exact bool, err error) {
	if err := h.checkLink(e, parent); err != nil {
		return false, err
	}
	// Solving rounds, so it is left out when the parent's pose stays the same.
	exact = true
	if old, _ := h.parents.Get(e); old.Entity != parent && (h.locals.Has(old.Entity) || !parent.IsZero()) {
		want, cycle := h.current(e)
		if !cycle.IsZero() {
			return false, fail(cycle, ErrCycle)
		}
		like, _ := h.locals.Get(e)
		if exact, err = h.solve(e, parent, like, want); err != nil {
			return false, err
		}
	}
	h.link(e, parent)
	return exact, nil
}

// checkLink follows links through entities without a transform too, since they
// may get one later.
func (h hierarchy[L, G]) checkLink(e, parent ecs.Entity) error {
	if !h.locals.Has(e) {
		return fail(e, ErrNoTransform)
	}
	if !parent.IsZero() && !h.locals.Has(parent) {
		return fail(parent, ErrNoTransform)
	}
	for steps := h.parents.Len() + 1; !parent.IsZero(); steps-- {
		if parent == e || steps == 0 {
			return fail(parent, ErrCycle)
		}
		p, _ := h.parents.Get(parent)
		parent = p.Entity
	}
	return nil
}

func (h hierarchy[L, G]) link(e, parent ecs.Entity) {
	if parent.IsZero() {
		h.parents.Remove(e)
	} else {
		h.parents.Put(e, ecs.Parent{Entity: parent})
	}
}

func (h hierarchy[L, G]) markDirty(e ecs.Entity) {
	if t, ok := h.locals.Get(e); ok {
		h.locals.Put(e, t)
	}
}

func (h hierarchy[L, G]) children(e ecs.Entity) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		if e.IsZero() {
			return
		}
		for child, p := range ecs.Query(h.parents) {
			if p.Entity == e && !yield(child) {
				break
			}
		}
	}
}

func (h hierarchy[L, G]) teleport(counts *ecs.Column[Teleports], e ecs.Entity) {
	if h.locals.Has(e) {
		t, _ := counts.Get(e)
		counts.Put(e, Teleports{t.Count + 1})
	}
}

func (h hierarchy[L, G]) teleported(now, before *ecs.Column[Teleports], e ecs.Entity) bool {
	if now.Len() == 0 {
		return false
	}
	for link := range h.lineage(e) {
		if count, ok := now.Get(link); ok {
			if old, _ := before.Get(link); old != count {
				return true
			}
		}
	}
	return false
}

// inOrder is Propagate2 and Propagate3.
func (h hierarchy[L, G]) inOrder(order []ecs.Entity, globals *ecs.Column[G]) {
	for _, e := range order {
		t, ok := h.locals.Get(e)
		if !ok {
			globals.Remove(e)
			continue
		}
		g := t.global()
		p, _ := h.parents.Get(e)
		if above, ok := globals.Get(p.Entity); ok {
			g = above.times(g)
		}
		if old, ok := globals.Get(e); !ok || old != g {
			globals.Put(e, g)
		}
	}
}

func fail(e ecs.Entity, cause error) error { return fmt.Errorf("transform: %v: %w", e, cause) }
