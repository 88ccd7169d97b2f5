package physics

import (
	"cmp"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// A mover goes through the solver as any dynamic body does. That is how it weighs on
// a bridge, shoves a crate and stops a bullet. But the solver's contacts are soft and
// know no steps, so its result for the mover is dropped, all but the blows of dynamic
// bodies. The mover then makes its way by casts, among the bodies as the pass left them.

// walkers is the working memory of the movers.
type walkers struct {
	plans  []plan // in the rows of movers
	walker walker
}

// plan is where a mover means to go in a pass, relative to what carries it.
type plan struct {
	row            int // of its body, or -1 while that is not one that can walk
	velocity, move geom.Vec
	solved         geom.Vec // the velocity that the solver gave it
	sole, step     int64    // the height of its lowest point over its middle, and of a step
	stance
}

// stance is what a mover takes for up and for ground.
type stance struct {
	up, right geom.Vec // zero without gravity
	level     int64    // the least part of a ground's normal that points up
	steepest  int64    // the rise of the steepest ground over its run, with 20 bits of fraction
}

func (s *Scene) stanceOf(m *mover, b *body) stance {
	if s.Gravity == (fixed.Vector2{}) {
		return stance{level: geom.Unit}
	}
	up, _ := geom.Vec{X: -int64(within(s.Gravity.X, mostChange)), Y: -int64(within(s.Gravity.Y, mostChange))}.Normalize()
	if b.GravityScale < 0 {
		up = up.Neg()
	}
	// With some slack, so that a slope of just that angle is ground however it was rounded.
	q := rotation(cmp.Or(m.MaxSlope, defaultSlope) + fixed.Turn/8192)
	return stance{up, up.Left().Neg(), q.X, q.Y << 20 / q.X}
}

func (t *stance) walkable(normal geom.Vec) bool { return normal.Dot(t.up) >= t.level }

// rising reports whether a velocity leads up by more than rounding.
func (t *stance) rising(v geom.Vec) bool { return v.Dot(t.up) > 4*geom.Hair }

// groundOf returns the normal of a footing, unless that is no ground any more.
func (t *stance) groundOf(f *footing) (normal geom.Vec, ok bool) {
	normal, _ = raw(f.Normal).Normalize()
	return normal, f.grounded() && t.walkable(normal)
}

// aimMovers readies the movers' bodies for the solver.
func (w *stepper) aimMovers(s *Scene) {
	w.plans = w.plans[:0]
	u := s.scale
	for i := range s.movers.Len() {
		e := s.movers.OwnerAt(i)
		row, _ := rowOf(&s.bodies, e)
		b, m := s.bodies.ValueAt(row), s.moverAt(e, row)
		if b.Kind != Dynamic || b.shapes == 0 {
			w.plans = append(w.plans, plan{row: -1})
			continue
		}
		*edit(&s.movers, i) = m
		s.rouse(e, row)
		if !b.FixedRotation || !b.NoSleep {
			b.FixedRotation, b.NoSleep = true, true
			*edit(&s.bodies, row) = b
		}
		// With friction it would drag what it walks on, and lift a crate that it jumps beside.
		if first := s.shapes.At(int(b.shapes - 1)); first.Shape.Friction != 0 {
			first.Shape.Friction = 0
			s.shapes.Set(int(b.shapes-1), first)
		}
		to := edit(&s.motions, row)
		p := plan{row: row, velocity: u.vec(to.Velocity.Sub(m.carried)), stance: s.stanceOf(&m, &b)}
		to.Spin = 0
		if normal, ok := p.groundOf(&m.footing); ok && !p.rising(p.velocity) {
			to.Velocity = u.limited(m.carried.Add(u.vector(normal.Left().Times(-p.velocity.Dot(p.right)))))
		}
		w.plans = append(w.plans, p)
	}
}

// walkMovers puts the movers back where the pass found them, and moves each in turn.
func (w *stepper) walkMovers(s *Scene, x *index) {
	if len(w.plans) == 0 {
		return
	}
	for i := range w.plans {
		if p := &w.plans[i]; p.row >= 0 {
			self := &x.parts[x.bodies[p.row].shapes-1].piece
			actor := self.actor
			p.measure(self, s.scale, values(&s.movers)[i].StepHeight)
			p.solved = geom.Vec{X: int64(w.velocity[actor].X), Y: int64(w.velocity[actor].Y)}
			p.accelerate(&w.actors[actor], w.rate)
		}
	}
	w.takeBlows(s, x)
	for i, p := range w.plans {
		if p.row >= 0 {
			m, to := &values(&s.movers)[i], edit(&s.motions, p.row)
			to.Position, to.Velocity = m.position, s.scale.limited(s.scale.vector(p.velocity).Add(m.carried))
		}
	}
	var fastest int64
	for _, a := range w.actors[1:] {
		if a.mass == 0 {
			fastest = max(fastest, a.move.Span())
		}
	}
	for i, p := range w.plans {
		if p.row >= 0 {
			k, m := &w.walker, s.movers.ValueAt(i)
			k.start(s, &p, &m, w.rate)
			k.travel(&m.footing, fastest)
			k.store(&m)
			*edit(&s.movers, i) = m
		}
	}
}

func (p *plan) measure(self *piece, u scale, stepHeight fixed.Real) {
	p.sole, p.step = farthest(self, p.up.Neg()).Dot(p.up), u.length(stepHeight)
	if stepHeight == 0 {
		p.step = min((farthest(self, p.up).Dot(p.up)-p.sole)/4, maxStep)
	}
}

// accelerate gives a plan what gravity, forces and damping give a body in free flight.
func (p *plan) accelerate(a *actor, rate int64) {
	var sum geom.Vec
	for range substeps {
		p.velocity = slowed(p.velocity.Times(int64(a.drag)).Add(geom.Vec{X: int64(a.x), Y: int64(a.y)}))
		sum = sum.Add(p.velocity)
	}
	p.move = divided(sum, substeps*rate)
}

// takeBlows changes the plans by what dynamic bodies, other than ground, did in the solver.
func (w *stepper) takeBlows(s *Scene, x *index) {
	for i, c := range w.slots {
		if w.next[i].points == 0 || w.actors[c.a].mass == 0 || w.actors[c.b].mass == 0 {
			continue
		}
		k, l := w.at(c)
		if k.Pushed[l] == 0 {
			continue
		}
		t, normal := &w.next[i].touch, geom.Vec{X: int64(k.NX[l]), Y: int64(k.NY[l])}
		if row, ok := rowOf(&s.movers, t.A); ok {
			w.plans[row].takeBlow(s, x, row, &x.parts[s.shapeID(t.B, t.ShapeB)-1].piece, normal.Neg(), w.rate)
		}
		if row, ok := rowOf(&s.movers, t.B); ok {
			w.plans[row].takeBlow(s, x, row, &x.parts[s.shapeID(t.A, t.ShapeA)-1].piece, normal, w.rate)
		}
	}
}

func (p *plan) takeBlow(s *Scene, x *index, row int, from *piece, normal geom.Vec, rate int64) {
	if p.walkable(normal) {
		return
	}
	m := &values(&s.movers)[row]
	gained := p.solved.Sub(s.scale.vec(m.carried)).Sub(p.velocity)
	if m.footing.grounded() && !p.rising(p.velocity) {
		// What is no higher than a step does not trip it, and the ground bears what is not sideways.
		top := from.Origin.Add(farthest(from, p.up)).Sub(x.parts[x.bodies[p.row].shapes-1].Origin)
		if top.Dot(p.up)-p.sole <= p.step {
			return
		}
		normal = p.right.Times(sign(normal.Dot(p.right)) * geom.Unit)
	}
	change := normal.Times(max(gained.Dot(normal), 0))
	p.velocity, p.move = slowed(p.velocity.Add(change)), p.move.Add(divided(change, rate))
}

// slowed holds a velocity to the limit of speed.
func slowed(v geom.Vec) geom.Vec {
	if v.Span() > maxSpeed/2 && v.Length() > maxSpeed {
		return capped(v)
	}
	return v
}

// divided returns v / n, to the nearest and the same for both signs.
func divided(v geom.Vec, n int64) geom.Vec {
	return geom.Vec{X: (v.X + sign(v.X)*n/2) / n, Y: (v.Y + sign(v.Y)*n/2) / n}
}

func sign(x int64) int64 { return within(x, 1) }
