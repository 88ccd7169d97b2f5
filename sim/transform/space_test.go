package transform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func (w *world) global(e ecs.Entity) fixed.Matrix3 {
	g, _ := w.Flat.Globals.Get(e)
	return g.Matrix
}

func (w *world) position(e ecs.Entity) fixed.Vector2 { return w.global(e).Origin }

// family is a root at x = 100, its child 10 further and a grandchild 1 further.
func family() (w *world, root, child, grandchild ecs.Entity) {
	w = new(world)
	root = w.add(At(v2(100*one, 0)), nobody)
	child = w.add(At(v2(10*one, 0)), root)
	grandchild = w.add(At(v2(one, 0)), child)
	w.Flat.Propagate()
	return w, root, child, grandchild
}

// crowd adds enough other entities for small changes to get a partial pass.
func crowd(w *world) {
	flat(w).plant(w, seeded(1), 2000)
	w.Flat.Propagate()
}

func TestGoldenThreeLevelsInReverseOrder(t *testing.T) {
	var w world
	grandchild, child, root := w.Entities.Spawn(), w.Entities.Spawn(), w.Entities.Spawn()
	s := &w.Flat
	s.Locals.Put(grandchild, Transform2{v2(4*one, 2*one), quarter, v2(one, one)})
	s.Locals.Put(child, Transform2{v2(3*one, 0), quarter, v2(one/2, one/2)})
	s.Locals.Put(root, Transform2{v2(10*one, 20*one), quarter, v2(2*one, 2*one)})
	s.Parents.Put(grandchild, ecs.Parent{Entity: child})
	s.Parents.Put(child, ecs.Parent{Entity: root})
	s.Propagate()
	var globals ecs.Column[GlobalTransform2]
	Propagate2(ecs.DepthOrder(s.Locals.AppendOwners(nil), &s.Parents), &s.Locals, &s.Parents, &globals)

	// The same in the plane z = 0 of a 3D space.
	for e, l := range ecs.Query(&s.Locals) {
		w.Solid.Locals.Put(e, Transform3{v3(l.Translation.X, l.Translation.Y, 0), aboutZ(l.Rotation), v3(l.Scale.X, l.Scale.Y, one)})
		p, _ := s.Parents.Get(e)
		w.Solid.Parents.Put(e, p)
	}
	w.Solid.Propagate()

	for e, want := range map[ecs.Entity]fixed.Matrix3{
		root:       {X: v2(0, 2*one), Y: v2(-2*one, 0), Origin: v2(10*one, 20*one)},
		child:      {X: v2(-one, 0), Y: v2(0, -one), Origin: v2(10*one, 26*one)},
		grandchild: {X: v2(0, -one), Y: v2(one, 0), Origin: v2(6*one, 24*one)},
	} {
		equal(t, "the space's global", w.global(e), want)
		g, _ := globals.Get(e)
		equal(t, "the function's global", g.Matrix, want)
		g3, _ := w.Solid.Globals.Get(e)
		equal(t, "the 3D global", g3.Matrix, fixed.Matrix4{
			X: v3(want.X.X, want.X.Y, 0), Y: v3(want.Y.X, want.Y.Y, 0), Z: v3(0, 0, one), Origin: v3(want.Origin.X, want.Origin.Y, 0),
		})
	}
}

func TestShearedChildIsTheMatrixProduct(t *testing.T) {
	var w world
	above := Transform2{v2(one, 2*one), degrees(20), v2(3*one, one)}
	below := Transform2{v2(5*one, 0), degrees(45), v2(one, one)}
	child := w.add(below, w.add(above, nobody))
	w.Flat.Propagate()
	g := w.global(child)
	equal(t, "the global", g, above.Matrix().Mul(below.Matrix()))
	if dot := g.X.Dot(g.Y); (dot + 4*one).Abs() > tolerance {
		t.Errorf("the axes have the dot product %v, want -4", dot)
	}
}

func TestPropagate2OverOwnColumns(t *testing.T) {
	w, root, child, grandchild := family()
	s := &w.Flat
	s.Locals.Remove(root)
	Propagate2([]ecs.Entity{child, grandchild}, &s.Locals, &s.Parents, &s.Globals)
	equal(t, "below an unlisted parent that has a global", w.position(grandchild), v2(111*one, 0))

	version := s.Globals.Version()
	Propagate2([]ecs.Entity{child, grandchild}, &s.Locals, &s.Parents, &s.Globals)
	equal(t, "the clock after no change", s.Globals.Version(), version)

	Propagate2([]ecs.Entity{root, child, grandchild}, &s.Locals, &s.Parents, &s.Globals)
	equal(t, "the root has a global", s.Globals.Has(root), false)
	equal(t, "below a parent without a global", w.position(grandchild), v2(11*one, 0))
}

func TestReparentDespawnTheRootAndRollBack(t *testing.T) {
	w, root, child, grandchild := family()
	other := w.add(At(v2(0, 50*one)), nobody)
	crowd(w)
	saved, straight := snapshot(w), snapshot(w)

	if err := w.Flat.Reparent(grandchild, other); err != nil {
		t.Fatal(err)
	}
	w.Flat.Propagate()
	sim.Despawn(w, root)
	w.Flat.Propagate()
	equal(t, "the reparented grandchild", w.position(grandchild), v2(one, 50*one))
	equal(t, "the orphan", w.position(child), v2(10*one, 0))

	sim.Copy(w, saved)
	for _, w := range []*world{w, straight} {
		w.Flat.Locals.Put(root, At(v2(200*one, 0)))
		w.Flat.Propagate()
	}
	equal(t, "the grandchild after the rollback", w.position(grandchild), v2(211*one, 0))
	equal(t, "the children", fmt.Sprint(slices.Collect(w.Flat.Children(child))), fmt.Sprint([]ecs.Entity{grandchild}))
	equal(t, "the checksum", sim.Checksum(w), sim.Checksum(straight))
}

func TestRemovingOnlyALinkOrATransform(t *testing.T) {
	w, root, child, grandchild := family()
	crowd(w)
	s := &w.Flat
	for _, step := range []struct {
		name string
		edit func()
		x    fixed.Real
	}{
		{"the link is removed", func() { s.Parents.Remove(child) }, 11 * one},
		{"the link is back", func() { s.Parents.Put(child, ecs.Parent{Entity: root}) }, 111 * one},
		{"the root's transform is removed", func() { s.Locals.Remove(root) }, 11 * one},
		{"the root's transform is back", func() { s.Locals.Put(root, At(v2(300*one, 0))) }, 311 * one},
		{"another entity has the root's index", func() { sim.Despawn(w, root); w.add(At(v2(7*one, 0)), nobody) }, 11 * one},
		{"the link is to no known entity", func() { s.Parents.Put(child, ecs.Parent{Entity: ecs.FromBits(1<<64 - 1)}) }, 11 * one},
	} {
		step.edit()
		s.Propagate()
		equal(t, "the grandchild when "+step.name, w.position(grandchild), v2(step.x, 0))
		equal(t, "the root has a global", s.Globals.Has(root), s.Locals.Has(root))
	}
}

func TestEqualStampsFromAnotherTimeline(t *testing.T) {
	w, root, _, grandchild := family()
	crowd(w)
	saved := snapshot(w)
	for _, x := range []fixed.Real{200 * one, 300 * one} {
		sim.Copy(w, saved)
		w.Flat.Locals.Put(root, At(v2(x, 0)))
		w.Flat.Propagate()
		equal(t, "the grandchild", w.position(grandchild), v2(x+11*one, 0))
	}

	// Only one column goes back this time.
	sim.Copy(&w.Flat.Locals, &saved.Flat.Locals)
	w.Flat.Locals.Put(root, At(v2(400*one, 0)))
	w.Flat.Propagate()
	equal(t, "the grandchild", w.position(grandchild), v2(411*one, 0))
}

// keepPointer does what a game must not: later writes through it go unnoticed.
func keepPointer(w *world, e ecs.Entity) (kept *Transform2) {
	for owner, l := range w.Flat.Locals.Each() {
		if owner == e {
			kept = l
		}
	}
	w.Flat.Propagate()
	return kept
}

func TestOnlyChangedSubtreesAreRecomputed(t *testing.T) {
	w, root, child, grandchild := family()
	neighbour := w.add(Identity2(), nobody)
	crowd(w)
	keepPointer(w, root).Translation.X = 500 * one
	w.Flat.Locals.Put(neighbour, At(v2(one, one)))
	w.Flat.Locals.Put(child, At(v2(20*one, 0)))
	w.Flat.Propagate()
	equal(t, "the grandchild before the mark", w.position(grandchild), v2(121*one, 0))

	w.Flat.MarkDirty(root)
	w.Flat.Propagate()
	equal(t, "the grandchild after the mark", w.position(grandchild), v2(521*one, 0))
}

func TestWrittenGlobalsAreOverwritten(t *testing.T) {
	w, _, child, grandchild := family()
	crowd(w)
	stranger := w.Entities.Spawn()
	w.Flat.Globals.Put(stranger, GlobalIdentity2())
	w.Flat.Globals.Put(child, GlobalIdentity2())
	w.Flat.Globals.Remove(grandchild)
	w.Flat.Propagate()
	flat(w).check(t)
}

func TestPropagateInsideLoops(t *testing.T) {
	w, root, _, _ := family()
	var seen []fixed.Real
	for _, g := range ecs.Query(&w.Flat.Globals) {
		w.Flat.Locals.Put(root, Identity2())
		w.Flat.Propagate()
		seen = append(seen, g.Position().X)
	}
	equal(t, "what the query saw", fmt.Sprint(seen), "[100 110 111]")
	flat(w).check(t)

	for range w.Flat.Locals.Each() {
		if text := panicText(w.Flat.Propagate); !strings.Contains(text, "call it after the loop") {
			t.Errorf("Propagate inside Each panics with %q", text)
		}
	}
}

func TestCyclePanicsAndTheSpaceRecovers(t *testing.T) {
	w, root, child, grandchild := family()
	crowd(w)
	saved := snapshot(w)
	w.Flat.Parents.Put(root, ecs.Parent{Entity: child})
	w.Flat.Parents.Put(child, ecs.Parent{Entity: grandchild})
	var decoded world
	if err := sim.Decode(&decoded, sim.Encode(w)); err != nil {
		t.Fatal(err)
	}
	for _, w := range []*world{w, w, &decoded} {
		equal(t, "the panic", panicText(w.Flat.Propagate), "transform: parent cycle through entity 1:0")
	}
	sim.Copy(w, saved)
	w.Flat.Propagate()
	equal(t, "the checksum", sim.Checksum(w), sim.Checksum(saved))

	decoded.Flat.Locals.Remove(grandchild)
	decoded.Flat.Propagate()
	equal(t, "the root once the cycle has a gap", decoded.position(root), v2(110*one, 0))
}

func TestLongChain(t *testing.T) {
	const n = 100_000
	var w world
	leaf := w.add(At(v2(one, 0)), nobody)
	top := leaf
	for range n - 1 {
		e := w.add(At(v2(one, 0)), nobody)
		w.Flat.Parents.Put(top, ecs.Parent{Entity: e})
		top = e
	}
	w.Flat.Propagate()
	equal(t, "the leaf", w.position(leaf), v2(n*one, 0))
	pose, _ := w.Flat.Pose(leaf)
	equal(t, "its pose", pose.Position(), v2(n*one, 0))

	w.Flat.Parents.Remove(w.Flat.Locals.OwnerAt(9))
	w.Flat.Propagate()
	equal(t, "the leaf after a cut", w.position(leaf), v2(10*one, 0))
}
