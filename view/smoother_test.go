package view

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

const ms = time.Millisecond

type correction = rollback.Correction[world]

func plane(w *world) *transform.Space2 { return &w.Plane }

func place3(w *world, e ecs.Entity) (Vector3, bool) {
	g, ok := w.Space.Globals.Get(e)
	return FromMatrix4(g.Matrix).Origin, ok
}

// edited returns a changed copy.
func (w *world) edited(edit func(*world)) *world {
	next := new(world)
	sim.Copy(next, w)
	edit(next)
	next.propagate()
	return next
}

// replaced is the correction of a world that stood still.
func replaced(old, right *world) correction {
	return correction{Depth: 3, OldPrevious: old, OldCurrent: old, NewPrevious: right, NewCurrent: right, Common: old}
}

// pair shows the same frames to both smoothers. Its first has e at 0.
type pair struct {
	space  *Smoother2[world]
	points *PointSmoother[world, ecs.Entity, Vector3]
	now    time.Time
	w      *world
	e      ecs.Entity
}

func newPair() *pair {
	p := &pair{space: NewSmoother2(plane, 10), points: NewPointSmoother(place3, 10)}
	p.show(0, new(world).edited(func(w *world) { p.e = w.spawn(ecs.Entity{}, 0) }), correction{Reset: true})
	return p
}

func (p *pair) frame(after time.Duration, previous, current *world, c correction) {
	p.now, p.w = p.now.Add(after), current
	p.space.Update(previous, current, 1, c, p.now)
	p.points.Update(previous, current, 1, c, p.now)
}

func (p *pair) show(after time.Duration, w *world, c correction) { p.frame(after, w, w, c) }

func (p *pair) moved(x fixed.Real) *world {
	return p.w.edited(func(w *world) { w.place(p.e, x, 0) })
}

func (p *pair) correct(after time.Duration, right *world) { p.show(after, right, replaced(p.w, right)) }

// drawn returns where both draw e.
func (p *pair) drawn(t *testing.T) float64 {
	t.Helper()
	m, _ := p.space.Global(p.e)
	for range 2 { // asking again must not correct again
		if at, ok := p.points.Position(p.e); !ok || !(math.Abs(at.X-m.Origin.X) < 1e-6) {
			t.Fatalf("the space is drawn at %v, and the point at %v", m.Origin, at)
		}
	}
	return m.Origin.X
}

func TestAnOffsetFadesAlikeAtAnyFrameRate(t *testing.T) {
	for _, fps := range []time.Duration{4, 30, 60, 144, 1000} {
		p, period := newPair(), time.Second/fps
		p.correct(period, p.moved(8*fixed.One))
		for age := period; age < time.Second; age += period {
			got, want := p.drawn(t), 8*min(age.Seconds()/0.263, 1)
			if math.Abs(got-want) > 1e-9 || age >= 250*ms && 8-got >= 0.05*8 {
				t.Fatalf("%d fps: at %v after %v, want %v", fps, got, age, want)
			}
			p.show(period, p.w, correction{})
		}
		if n := len(p.space.fading.offsets) + len(p.points.fading.offsets); n > 0 {
			t.Errorf("%d fps: %d offsets are kept for ever", fps, n)
		}
	}
}

func TestSmallCorrectionsDoNotKeepALargeOneAlive(t *testing.T) {
	p, x := newPair(), 8*fixed.One
	for range 27 {
		x += fixed.One / 1000
		p.correct(10*ms, p.moved(x))
		p.drawn(t)
	}
	if left := x.Float64() - p.drawn(t); left > 0.01 {
		t.Errorf("%v is left", left)
	}
}

func TestWhatSnaps(t *testing.T) {
	const x = 4 * fixed.One
	for name, c := range map[string]struct {
		play func(*pair)
		want float64
	}{
		"nothing": {func(p *pair) { p.correct(263*ms/2, p.moved(x)) }, 2},
		"nothing, with a longer fade": {func(p *pair) {
			p.space.Fade, p.points.Fade = time.Second, time.Second
			p.correct(250*ms, p.moved(x))
		}, 1},
		"nothing, when the clock is set back": {func(p *pair) { p.correct(-time.Hour, p.moved(x)) }, 0},
		"over the limit":                      {func(p *pair) { p.correct(ms, p.moved(11*fixed.One)) }, 11},
		"over the limit in sum": {func(p *pair) {
			p.correct(ms, p.moved(6*fixed.One))
			p.points.Position(p.e)
			p.correct(ms, p.moved(12*fixed.One))
		}, 12},
		"turned off": {func(p *pair) {
			p.space.Fade, p.points.Fade = -1, -1
			p.correct(0, p.moved(x))
		}, 4},
		"spawned in the ticks that were rolled back": {func(p *pair) {
			c := replaced(p.w, p.moved(x))
			c.Common = new(world)
			p.show(ms, c.NewCurrent, c)
		}, 4},
		"brought back": {func(p *pair) {
			c := replaced(p.w.edited(func(w *world) { sim.Despawn(w, p.e) }), p.moved(x))
			c.Common = p.w
			p.show(ms, c.NewCurrent, c)
		}, 4},
		"a repair": {func(p *pair) {
			p.correct(ms, p.moved(x))
			p.points.Position(p.e)
			p.show(ms, p.w, correction{Reset: true})
		}, 4},
		"after a frame without worlds": {func(p *pair) {
			p.correct(ms, p.moved(x))
			p.points.Position(p.e)
			w := p.w
			p.show(ms, nil, correction{})
			p.show(ms, w, correction{})
		}, 4},
		"a teleport while it glides": {func(p *pair) {
			p.correct(ms, p.moved(x))
			p.points.Position(p.e)
			p.frame(ms, p.w, p.moved(50*fixed.One).edited(func(w *world) { w.teleport(p.e) }), correction{})
			p.points.Position(p.e)
			p.show(ms, p.w, correction{})
		}, 50},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair()
			c.play(p)
			if got := p.drawn(t); math.Abs(got-c.want) > 1e-9 {
				t.Errorf("drawn at %v, want %v", got, c.want)
			}
		})
	}
}

func TestASpaceSnapsOnAShortTeleportOrANewParent(t *testing.T) {
	for name, edit := range map[string]func(*world, ecs.Entity){
		"teleport": (*world).teleport,
		"parent":   func(w *world, e ecs.Entity) { w.Plane.Parents.Put(e, ecs.Parent{Entity: w.spawn(ecs.Entity{}, 0)}) },
	} {
		for _, rolledBack := range []bool{true, false} {
			p := newPair()
			right := p.moved(fixed.One)
			after := right.edited(func(w *world) { edit(w, p.e) })
			if rolledBack {
				p.correct(ms, after)
			} else {
				p.correct(ms, right)
				p.show(ms, after, correction{}) // on a tick that no frame had
			}
			if m, _ := p.space.Global(p.e); m.Origin.X != 1 {
				t.Errorf("%s, in the rollback %v: drawn at %v", name, rolledBack, m.Origin)
			}
		}
	}
}

// With no time in between, a rollback must change nothing on the screen.
func TestAHierarchyGoesOnFromWhereItWasDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	between := func(most fixed.Real) fixed.Real { return fixed.Real(random.Int64N(int64(2*most))) - most }
	for round := range 100 {
		entities := []ecs.Entity{{}}
		shake := func(w *world) {
			for _, e := range entities[1:] {
				if local, _ := w.Plane.Locals.Get(e); random.IntN(2) == 0 {
					local.Translation = fixed.Vector2{X: between(5 * fixed.One), Y: between(5 * fixed.One)}
					local.Rotation = fixed.Degrees(between(180 * fixed.One))
					w.Plane.Locals.Put(e, local)
				}
			}
		}
		w := new(world).edited(func(w *world) {
			for range 12 {
				e := w.spawn(entities[random.IntN(len(entities))], 0)
				local, size := transform.Identity2(), fixed.One+between(fixed.Half)
				local.Scale = fixed.Vector2{X: size, Y: size * fixed.Real(1-2*random.IntN(2))}
				w.Plane.Locals.Put(e, local)
				entities = append(entities, e)
			}
		}).edited(shake)
		s, first := NewSmoother2(plane, math.Inf(1)), Blend2{Current: &w.Plane}
		s.Update(w, w, 1, correction{}, time.Time{})
		for range 3 {
			c := replaced(w, w.edited(shake))
			w = c.NewCurrent
			s.Update(w, w, 1, c, time.Time{})
			seen := 0
			for e, got := range s.All() {
				seen++
				want, _ := first.Global(e)
				x, y, origin := got.X.sub(want.X), got.Y.sub(want.Y), got.Origin.sub(want.Origin)
				if one, _ := s.Global(e); one != got || !(x.dot(x)+y.dot(y)+origin.dot(origin) < 1e-8) {
					t.Fatalf("round %d: %v is drawn at %v and %v, and was at %v", round, e, got, one, want)
				}
			}
			if seen != 12 {
				t.Fatalf("%d entities are drawn", seen)
			}
		}
	}
}

func TestATurnFadesTheShortWay(t *testing.T) {
	p := newPair()
	facing := func(degrees fixed.Real) *world {
		return p.w.edited(func(w *world) { w.place(p.e, 0, fixed.Degrees(degrees*fixed.One)) })
	}
	p.show(ms, facing(170), correction{})
	p.correct(263*ms/2, facing(-170))
	if m, _ := p.space.Global(p.e); math.Abs(m.X.X+1) > 1e-6 {
		t.Errorf("half way it faces %v", m.X)
	}
}

func TestALimitMustBePositive(t *testing.T) {
	for _, limit := range []float64{0, -1, math.NaN()} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%v was accepted", limit)
				}
			}()
			NewSmoother2(plane, limit)
		}()
	}
}

// crowd returns a frame's work on n entities, of which each frame corrects some.
func crowd(n, wrong int) (smoothed, blended func()) {
	var entities []ecs.Entity
	a := new(world).edited(func(w *world) {
		for range n {
			entities = append(entities, w.spawn(ecs.Entity{}, 0))
		}
	})
	b := a.edited(func(w *world) {
		for _, e := range entities[:wrong] {
			w.place(e, fixed.One, 0)
		}
	})
	s, now := NewSmoother2(plane, 10), time.Time{}
	smoothed = func() {
		var c correction
		a, b, now = b, a, now.Add(16*ms)
		if wrong > 0 {
			c = replaced(a, b)
		}
		s.Update(b, b, 0.5, c, now)
		for range s.All() {
		}
	}
	return smoothed, func() {
		for range (Blend2{&b.Plane, &b.Plane, 0.5}).All() {
		}
	}
}

func TestSmoothingDoesNotAllocate(t *testing.T) {
	space, _ := crowd(100, 50)
	p := newPair()
	a, b := p.w, p.moved(fixed.One)
	frame := func() {
		space()
		a, b = b, a
		p.correct(16*ms, a)
		p.points.Position(p.e)
	}
	for range 4 {
		frame()
	}
	if n := testing.AllocsPerRun(50, frame); n > 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func BenchmarkSmoother2(b *testing.B) {
	run := func(name string, frame func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				frame()
			}
		})
	}
	_, blended := crowd(10_000, 0)
	run("Blend2", blended)
	for _, wrong := range []int{0, 100, 10_000} {
		smoothed, _ := crowd(10_000, wrong)
		run(fmt.Sprint("corrected=", wrong), smoothed)
	}
}
