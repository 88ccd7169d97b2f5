package transform

import (
	"iter"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Space3 is a 3D hierarchy. It behaves as [Space2] does, but has no depths.
type Space3 struct {
	// Locals places each entity relative to its parent.
	Locals ecs.Column[Transform3]
	// Globals places each entity in the world, as of the last Propagate.
	Globals ecs.Column[GlobalTransform3]
	// Parents links children to parents. A parent without a row in Locals
	// counts as none.
	Parents ecs.Column[ecs.Parent]
	// Teleports is written by [Space3.Teleport].
	Teleports ecs.Column[Teleports]

	tracker ecs.Cache[tracker[Transform3, GlobalTransform3]]
}

type hierarchy3 = hierarchy[Transform3, GlobalTransform3]

func (s *Space3) hierarchy() hierarchy3 { return hierarchy3{&s.Locals, &s.Parents} }

// Propagate makes Globals follow from Locals and Parents. See [Space2.Propagate].
func (s *Space3) Propagate() {
	propagate(&s.tracker, unwrap.Column(&s.Locals), unwrap.Column(&s.Parents), unwrap.Column(&s.Globals), run3)
}

var run3 = kernel.Run3[Transform3, GlobalTransform3]

// MarkDirty has e and its descendants recomputed. See [Space2.MarkDirty].
func (s *Space3) MarkDirty(e ecs.Entity) { s.hierarchy().markDirty(e) }

// Pose returns the global transform that e would get now. See [Space2.Pose].
func (s *Space3) Pose(e ecs.Entity) (GlobalTransform3, bool) { return s.hierarchy().pose(e) }

// SetPose gives e a pose in the world. See [Space2.SetPose].
func (s *Space3) SetPose(e ecs.Entity, pose Transform3) (exact bool, err error) {
	return s.hierarchy().setPose(e, pose)
}

// Reparent changes e's parent and keeps its local transform. See [Space2.Reparent].
func (s *Space3) Reparent(e, parent ecs.Entity) error { return s.hierarchy().reparent(e, parent) }

// ReparentKeepingPose changes e's parent and keeps its pose in the world. See
// [Space2.ReparentKeepingPose].
func (s *Space3) ReparentKeepingPose(e, parent ecs.Entity) (exact bool, err error) {
	return s.hierarchy().reparentKeepingPose(e, parent)
}

// Children ranges over the entities whose parent is e. See [Space2.Children].
func (s *Space3) Children(e ecs.Entity) iter.Seq[ecs.Entity] { return s.hierarchy().children(e) }

// Teleport records that e and its descendants jump. See [Space2.Teleport].
func (s *Space3) Teleport(e ecs.Entity) { s.hierarchy().teleport(&s.Teleports, e) }

// Teleported reports whether e has jumped since previous. See [Space2.Teleported].
func (s *Space3) Teleported(previous *Space3, e ecs.Entity) bool {
	return s.hierarchy().teleported(&s.Teleports, &previous.Teleports, e)
}

// Propagate3 is [Propagate2] in three dimensions.
func Propagate3(order []ecs.Entity, locals *ecs.Column[Transform3], parents *ecs.Column[ecs.Parent], globals *ecs.Column[GlobalTransform3]) {
	hierarchy3{locals, parents}.inOrder(order, globals)
}
