package transform

import (
	"iter"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Space2 is a 2D hierarchy: a group of columns to put in a game's world. The
// game writes Locals and Parents in any way it likes, calls
// [Space2.Propagate], and reads Globals. The zero value is empty and ready.
type Space2 struct {
	// Locals places each entity relative to its parent.
	Locals ecs.Column[Transform2]
	// Globals places each entity in the world, as of the last Propagate.
	Globals ecs.Column[GlobalTransform2]
	// Parents links children to parents. A parent without a row in Locals
	// counts as none.
	Parents ecs.Column[ecs.Parent]
	// Depths is optional. See [Space2.GlobalDepth].
	Depths ecs.Column[Depth]
	// Teleports is written by [Space2.Teleport].
	Teleports ecs.Column[Teleports]

	tracker ecs.Cache[tracker[Transform2, GlobalTransform2]]
}

// Depth is the component that layers 2D entities. Z is relative to the parent.
type Depth struct{ Z fixed.Real }

type hierarchy2 = hierarchy[Transform2, GlobalTransform2]

func (s *Space2) hierarchy() hierarchy2 { return hierarchy2{&s.Locals, &s.Parents} }

// Propagate makes Globals follow from Locals and Parents. Its cost follows what
// changed since the last call, and it may use several goroutines.
//
// Afterwards Globals has the same entities as Locals, in the same row order,
// and nothing is left of what the game wrote there. A global is stamped only if
// it is new or its bits changed. The clock of Globals ticks once if any row was
// stamped, moved or removed, and otherwise not at all.
//
// Propagate panics on a parent cycle, naming an entity on it, and when it is
// called from an in-place loop that writes Locals, Globals or Parents.
func (s *Space2) Propagate() {
	propagate(&s.tracker, unwrap.Column(&s.Locals), unwrap.Column(&s.Parents), unwrap.Column(&s.Globals), run2)
}

var run2 = kernel.Run2[Transform2, GlobalTransform2]

// MarkDirty stamps e's local transform, so that the next Propagate recomputes e
// and its descendants. Writes through the columns' methods do not need it.
func (s *Space2) MarkDirty(e ecs.Entity) { s.hierarchy().markDirty(e) }

// Pose returns the global transform that Propagate would give e now, or false
// if e has no transform. It costs one product per ancestor, and panics on a
// parent cycle.
func (s *Space2) Pose(e ecs.Entity) (GlobalTransform2, bool) { return s.hierarchy().pose(e) }

// SetPose writes the local transform that gives e a pose in the world, going by
// the parent's current [Space2.Pose]. Globals changes at the next Propagate.
//
// Below a parent that is not scaled uniformly, the pose may need a shear, which
// a Transform2 cannot hold. Then e gets the position, but only an approximate
// rotation and scale, and exact is false. Rounding alone leaves exact true, as
// in [GlobalTransform2.Decompose].
//
// The errors are [ErrNoTransform], [ErrSingular] and [ErrCycle].
func (s *Space2) SetPose(e ecs.Entity, pose Transform2) (exact bool, err error) {
	return s.hierarchy().setPose(e, pose)
}

// Reparent makes e a child of parent, or a root if parent is the zero Entity.
// The local transform stays, so e moves in the world. The errors are
// [ErrNoTransform] and [ErrCycle].
func (s *Space2) Reparent(e, parent ecs.Entity) error { return s.hierarchy().reparent(e, parent) }

// ReparentKeepingPose is [Space2.Reparent] that also rewrites the local
// transform, so that e stays where it is in the world. The scales keep their
// signs unless exactly one of the old and the new parent is mirrored. Its
// results are those of [Space2.SetPose].
func (s *Space2) ReparentKeepingPose(e, parent ecs.Entity) (exact bool, err error) {
	return s.hierarchy().reparentKeepingPose(e, parent)
}

// Children ranges over the entities whose parent is e, in the row order of
// Parents. It is a query that reads that whole column.
func (s *Space2) Children(e ecs.Entity) iter.Seq[ecs.Entity] { return s.hierarchy().children(e) }

// GlobalDepth returns the sum of the depths of e and its ancestors, where a
// missing depth counts as 0. It is 0 for an entity without a transform.
func (s *Space2) GlobalDepth(e ecs.Entity) fixed.Real {
	var sum fixed.Real
	if s.Depths.Len() > 0 {
		for link := range s.hierarchy().lineage(e) {
			d, _ := s.Depths.Get(link)
			sum += d.Z
		}
	}
	return sum
}

// Teleport records that e and its descendants jump on this tick, so that they
// are not drawn sliding from the old place to the new. It moves nothing.
func (s *Space2) Teleport(e ecs.Entity) { s.hierarchy().teleport(&s.Teleports, e) }

// Teleported reports whether [Space2.Teleport] was called on e or on one of its
// ancestors since previous, which is this space at an earlier tick.
func (s *Space2) Teleported(previous *Space2, e ecs.Entity) bool {
	return s.hierarchy().teleported(&s.Teleports, &previous.Teleports, e)
}

// Propagate2 is propagation for a game that keeps its own columns. For each
// entity of order, which [ecs.DepthOrder] has sorted, it sets the global to the
// parent's global times the entity's own matrix. Without a parent, or if the
// parent has no global, it uses that matrix alone.
//
// An entity of order without a local transform loses its global. A global is
// Put only if it is new or differs, and those of other entities stay.
func Propagate2(order []ecs.Entity, locals *ecs.Column[Transform2], parents *ecs.Column[ecs.Parent], globals *ecs.Column[GlobalTransform2]) {
	hierarchy2{locals, parents}.inOrder(order, globals)
}
