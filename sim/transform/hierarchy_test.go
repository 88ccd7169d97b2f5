package transform

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func wantExact(t *testing.T, want bool) func(bool, error) {
	return func(exact bool, err error) {
		t.Helper()
		if exact != want || err != nil {
			t.Fatalf("exact = %v with error %v, want %v with none", exact, err, want)
		}
	}
}

func TestPoseIsWhatPropagateGives(t *testing.T) {
	var w world
	entities := flat(&w).plant(&w, seeded(1), 30)
	solids := solid(&w).plant(&w, seeded(1), 30)
	before := snapshot(&w)
	w.Flat.Propagate()
	w.Solid.Propagate()
	for i, e := range entities {
		pose, _ := before.Flat.Pose(e)
		equal(t, "the pose", pose.Matrix, w.global(e))
		pose3, _ := before.Solid.Pose(solids[i])
		equal(t, "the 3D pose", pose3, w.Solid.Globals.ValueAt(i))
	}
	_, ok := w.Flat.Pose(solids[0])
	equal(t, "an entity without a transform has a pose", ok, false)
}

func TestSetPoseUsesTheParentsCurrentPose(t *testing.T) {
	r := seeded(2)
	for range 300 {
		w, root, child, grandchild := family()
		w.Flat.Locals.Put(root, uniform2(random2(r)))
		w.Flat.Locals.Put(child, uniform2(random2(r)))
		pose := random2(r)
		wantExact(t, true)(w.Flat.SetPose(grandchild, pose))
		w.Flat.Propagate()
		close2(t, "the global", w.global(grandchild), pose.Matrix())

		wantExact(t, true)(w.Flat.SetPose(root, pose))
		got, _ := w.Flat.Locals.Get(root)
		equal(t, "the root's local", got, pose)

		e, pose3 := w.add3(Identity3(), w.add3(uniform3(random3(r)), w.add3(uniform3(random3(r)), nobody))), random3(r)
		wantExact(t, true)(w.Solid.SetPose(e, pose3))
		g, _ := w.Solid.Pose(e)
		close3(t, "the 3D global", g.Matrix, pose3.Matrix())
	}
}

func TestSetPoseBelowLargeAndSmallParents(t *testing.T) {
	for _, scale := range []fixed.Real{1000 * one, one / 1000} {
		var w world
		e := w.add(Identity2(), w.add(Transform2{v2(one, one), degrees(33), v2(scale, scale)}, nobody))
		pose := Transform2{v2(90_000*one, -70_000*one), degrees(10), v2(one, one)}
		wantExact(t, true)(w.Flat.SetPose(e, pose))
		if g, _ := w.Flat.Pose(e); !g.Position().WithinDistance(pose.Translation, tolerance) {
			t.Errorf("below scale %v the position is %v", scale, g.Position())
		}
	}
}

func TestShearKeepsThePosition(t *testing.T) {
	var w world
	parent := w.add(Transform2{v2(one, 2*one), degrees(30), v2(4*one, one)}, nobody)
	pose := Transform2{v2(7*one, -3*one), degrees(80), v2(one, one)}
	placed, adopted := w.add(Identity2(), parent), w.add(pose, nobody)
	wantExact(t, false)(w.Flat.SetPose(placed, pose))
	wantExact(t, false)(w.Flat.ReparentKeepingPose(adopted, parent))
	w.Flat.Propagate()

	parent3 := w.add3(Transform3{v3(one, 2*one, 0), aboutZ(degrees(30)), v3(4*one, one, one)}, nobody)
	e := w.add3(At3(v3(7*one, -3*one, 0)), nobody)
	wantExact(t, false)(w.Solid.ReparentKeepingPose(e, parent3))
	g, _ := w.Solid.Pose(e)

	for _, got := range []fixed.Vector2{w.position(placed), w.position(adopted), v2(g.Position().X, g.Position().Y)} {
		if !got.WithinDistance(pose.Translation, tolerance) {
			t.Errorf("the position is %v, want %v", got, pose.Translation)
		}
	}
	// Along the parent's axes there is no shear.
	pose.Rotation = degrees(120)
	wantExact(t, true)(w.Flat.SetPose(placed, pose))
}

func TestMirroredChildKeepsItsPoseAndItsAxis(t *testing.T) {
	r := seeded(3)
	for i := range 400 {
		var w world
		signs := v3(fixed.Real(1-i&1*2)*one, fixed.Real(1-i&2)*one, fixed.Real(1-i&4/2)*one)
		turned := func() Transform2 { return Transform2{random2(r).Translation, random2(r).Rotation, v2(2*one, 2*one)} }
		l := random2(r)
		l.Scale = v2(signs.X, signs.Y)
		e := w.add(l, w.add(turned(), nobody))
		want, _ := w.Flat.Pose(e)
		for _, parent := range []ecs.Entity{w.add(turned(), nobody), nobody} {
			wantExact(t, true)(w.Flat.ReparentKeepingPose(e, parent))
			w.Flat.Propagate()
			close2(t, "the global", w.global(e), want.Matrix)
			got, _ := w.Flat.Locals.Get(e)
			equal(t, "the mirrored axes", [2]bool{got.Scale.X < 0, got.Scale.Y < 0}, [2]bool{signs.X < 0, signs.Y < 0})
			p, _ := w.Flat.Parents.Get(e)
			equal(t, "the parent", p.Entity, parent)
		}

		l3, above := random3(r), random3(r)
		l3.Scale, above.Scale = signs, v3(2*one, 2*one, 2*one)
		e = w.add3(l3, nobody)
		wantExact(t, true)(w.Solid.ReparentKeepingPose(e, w.add3(above, nobody)))
		got, _ := w.Solid.Locals.Get(e)
		equal(t, "the 3D scale", got.Scale.WithinDistance(signs.Scale(one/2), tolerance), true)
		g, _ := w.Solid.Pose(e)
		close3(t, "the 3D global", g.Matrix, l3.Matrix())
	}
}

func TestMirroredParentTakesOverTheMirror(t *testing.T) {
	var w world
	mirrored := Transform2{v2(3*one, 0), 0, v2(-one, one)}
	e := w.add(mirrored, nobody)
	wantExact(t, true)(w.Flat.ReparentKeepingPose(e, w.add(mirrored, nobody)))
	got, _ := w.Flat.Locals.Get(e)
	equal(t, "the local", got, Identity2())
}

func TestRefusalsChangeNothing(t *testing.T) {
	w, root, child, grandchild := family()
	s := &w.Flat
	squashed := w.add(Transform2{Scale: v2(one, 0)}, nobody)
	below := w.add(Identity2(), squashed)
	bare := w.Entities.Spawn()
	s.Parents.Put(bare, ecs.Parent{Entity: root})
	behindBare := w.add(Identity2(), bare)
	loop := w.add(Identity2(), nobody)
	s.Parents.Put(loop, ecs.Parent{Entity: loop})
	squashed3, e3 := w.add3(Transform3{Scale: v3(one, one, 0)}, nobody), w.add3(Identity3(), nobody)

	second := func(_ bool, err error) error { return err }
	before := sim.Checksum(w)
	for i, c := range []struct{ got, want error }{
		{s.Reparent(root, root), ErrCycle},
		{s.Reparent(root, grandchild), ErrCycle},
		{s.Reparent(root, behindBare), ErrCycle},
		{s.Reparent(root, loop), ErrCycle},
		{s.Reparent(bare, root), ErrNoTransform},
		{s.Reparent(child, bare), ErrNoTransform},
		{second(s.ReparentKeepingPose(child, grandchild)), ErrCycle},
		{second(s.ReparentKeepingPose(loop, root)), ErrCycle},
		{second(s.ReparentKeepingPose(child, squashed)), ErrSingular},
		{second(s.ReparentKeepingPose(nobody, root)), ErrNoTransform},
		{second(s.SetPose(below, Identity2())), ErrSingular},
		{second(s.SetPose(loop, Identity2())), ErrCycle},
		{second(s.SetPose(bare, Identity2())), ErrNoTransform},
		{second(w.Solid.ReparentKeepingPose(e3, squashed3)), ErrSingular},
		{w.Solid.Reparent(e3, e3), ErrCycle},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: the error is %v, want %v", i, c.got, c.want)
		}
	}
	equal(t, "the checksum", sim.Checksum(w), before)
	if text := panicText(func() { s.Pose(loop) }); !strings.HasSuffix(text, "cycle through "+loop.String()) {
		t.Errorf("Pose on a cycle panics with %q", text)
	}
}

func TestReparentKeepsTheLocal(t *testing.T) {
	w, root, child, grandchild := family()
	equal(t, "the error", w.Flat.Reparent(grandchild, root), nil)
	equal(t, "the children", fmt.Sprint(slices.Collect(w.Flat.Children(root))), fmt.Sprint([]ecs.Entity{child, grandchild}))
	for e := range w.Flat.Children(root) {
		w.Flat.Propagate()
		equal(t, "the error", w.Flat.Reparent(e, nobody), nil)
	}
	equal(t, "the grandchild between the two", w.position(grandchild), v2(101*one, 0))
	equal(t, "the links left", w.Flat.Parents.Len(), 0)
}

func TestDepthsAddUp(t *testing.T) {
	w, root, child, grandchild := family()
	s := &w.Flat
	equal(t, "without depths", s.GlobalDepth(grandchild), 0)
	s.Depths.Put(root, Depth{10 * one})
	s.Depths.Put(grandchild, Depth{-one / 2})
	equal(t, "the child", s.GlobalDepth(child), 10*one)
	equal(t, "the grandchild", s.GlobalDepth(grandchild), 19*one/2)
	s.Locals.Remove(child)
	equal(t, "the grandchild alone", s.GlobalDepth(grandchild), -one/2)
}

func TestTeleportCoversTheSubtreeOnce(t *testing.T) {
	w, root, child, grandchild := family()
	e3 := w.add3(Identity3(), nobody)
	for range 2 {
		previous := snapshot(w)
		equal(t, "before the jump", w.Flat.Teleported(&previous.Flat, child) || w.Solid.Teleported(&previous.Solid, e3), false)
		w.Flat.Teleport(child)
		w.Solid.Teleport(e3)
		equal(t, "the root", w.Flat.Teleported(&previous.Flat, root), false)
		equal(t, "the child", w.Flat.Teleported(&previous.Flat, child), true)
		equal(t, "the grandchild", w.Flat.Teleported(&previous.Flat, grandchild), true)
		equal(t, "in 3D", w.Solid.Teleported(&previous.Solid, e3), true)
	}

	// A viewer may be handed a world with a cycle.
	w.Flat.Parents.Put(root, ecs.Parent{Entity: grandchild})
	equal(t, "on a cycle", w.Flat.Teleported(&snapshot(w).Flat, root), false)
}
