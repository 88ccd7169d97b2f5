package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// strain is the impulses of a joint in a substep, over its reduced mass or inertia.
type strain struct {
	pin   fixed.Vector2
	rules [ruleKinds]fixed.Real
}

// linker holds the joints of a pass: those with an awake dynamic body, in row order.
// Unlike contacts they are aimed again after each substep, or a rope under load would whip.
type linker struct {
	active  bitset
	links   []link
	frames  []frame
	rigs    []rig
	broken  []ecs.Entity
	frameOf []int32 // by the row of an awake body
}

// link is a joint in a pass: a pin, rules along single axes, or both.
type link struct {
	a, b             int32 // actors
	frameA, frameB   int32
	row              int32
	rig              int32 // its index plus 1, or 0
	anchorA, anchorB geom.Vec
	pinned           bool
	pin              pin
}

// frame is where a body is after the substeps so far. For one that is not awake it is
// at the anchor, which may be anywhere in the world.
type frame struct {
	actor    int32
	start    fixed.Angle
	perSpin  fixed.Real // the angle for 2^32 of travel
	angle    fixed.Angle
	center   geom.Vec
	q        geom.Vec
	perMeter int64
}

func (w *stepper) link(s *Scene, x *index) {
	w.links, w.frames, w.rigs = w.links[:0], w.frames[:0], w.rigs[:0]
	if s.joints.Len() == 0 {
		return
	}
	for i := range w.actors[1:] {
		m := &w.actors[i+1]
		p := &x.bodies[m.row]
		if p.traits&isJoined == 0 {
			continue
		}
		w.frames = append(w.frames, frame{actor: int32(i + 1), start: p.rotation, perSpin: w.perSubstep(p.perRim), angle: p.rotation, q: p.q, perMeter: p.perMeter})
		w.frameOf = extend(w.frameOf, int(m.row)+1)
		w.frameOf[m.row] = int32(len(w.frames) - 1)
		if m.mass != 0 {
			for row := range x.jointsOf.of(p.entity) {
				w.active.set(row)
			}
		}
	}
	joints, strains := values(&s.joints), values(&s.strains)
	for row := range w.active.drain() {
		w.links = append(w.links, link{row: int32(row)})
		j, l := &joints[row], &w.links[len(w.links)-1]
		l.frameA, l.anchorA = w.anchor(s, x, j.A, j.AnchorA)
		l.frameB, l.anchorB = w.anchor(s, x, j.B, j.AnchorB)
		l.a, l.b = w.frames[l.frameA].actor, w.frames[l.frameB].actor
		shareA := shareOf(&w.actors[l.a], &w.actors[l.b])
		l.pinned = j.Kind == Hinge || j.Kind == Weld
		if l.pinned {
			l.pin.start(shareA, strains[row].pin)
		}
		if j.Kind != Hinge || j.Limit || j.Hertz|j.MaxTorque|j.BreakForce != 0 {
			w.rigs = append(w.rigs, rig{})
			l.rig = int32(len(w.rigs))
			w.rigs[l.rig-1].start(w, s.scale, l, j, &strains[row], shareA)
		}
	}
	w.aimJoints()
}

// anchor returns the frame of a joint's body, and the anchor in it.
func (w *stepper) anchor(s *Scene, x *index, e ecs.Entity, local fixed.Vector2) (int32, geom.Vec) {
	row, _ := rowOf(&s.bodies, e)
	p, at := &x.bodies[row], s.scale.vec(local)
	if p.awake {
		return w.frameOf[row], clampSpan(at.Sub(p.center))
	}
	w.frames = append(w.frames, frame{start: p.rotation, angle: p.rotation, q: p.q, center: s.scale.vec(p.position).Add(at.FarRotate(p.q))})
	return int32(len(w.frames) - 1), geom.Vec{}
}

func clampSpan(v geom.Vec) geom.Vec {
	return geom.Vec{X: within(v.X, maxSpan), Y: within(v.Y, maxSpan)}
}

// aimJoints measures the joints where the bodies are now.
func (w *stepper) aimJoints() {
	each := int64(w.perSubstep(fixed.One))
	for i := range w.frames {
		f := &w.frames[i]
		if f.actor == 0 {
			break // those come last
		}
		v := &w.velocity[f.actor]
		f.center = w.actors[f.actor].center.Add(geom.Vec{X: geom.Round(int64(v.TravelX)*each, 32), Y: geom.Round(int64(v.TravelY)*each, 32)})
		if angle := f.start + fixed.Angle(mul(fixed.Real(v.TravelSpin), f.perSpin)); angle != f.angle {
			f.angle, f.q = angle, rotation(angle)
		}
	}
	rate := int64(w.softJoint.rate >> 16)
	for i := range w.links {
		l := &w.links[i]
		a, b := &w.frames[l.frameA], &w.frames[l.frameB]
		armA, armB := l.anchorA.Rotate(a.q), l.anchorB.Rotate(b.q)
		between := b.center.Add(armB).Sub(a.center).Sub(armA)
		if l.pinned {
			l.pin.aim(armA, armB, between, a.perMeter, b.perMeter, rate)
		}
		if l.rig != 0 {
			w.rigs[l.rig-1].aim(a, b, armA, armB, clampSpan(between))
			if l.pinned {
				w.rigs[l.rig-1].couple(&l.pin)
			}
		}
	}
}

func (w *stepper) warmJoints() {
	for i := range w.links {
		l := &w.links[i]
		a, b := &w.velocity[l.a], &w.velocity[l.b]
		if l.rig != 0 {
			w.rigs[l.rig-1].warm(a, b)
		}
		if l.pinned {
			l.pin.push(a, b, l.pin.x, l.pin.y)
		}
	}
}

// solveJoints pulls errors in if soft is set, and otherwise takes that speed back.
func (w *stepper) solveJoints(soft bool) {
	keep := w.softJoint.keep20
	for i := range w.links {
		l := &w.links[i]
		a, b := &w.velocity[l.a], &w.velocity[l.b]
		if l.rig == 0 {
			l.pin.solve(a, b, soft, keep)
			continue
		}
		r := &w.rigs[l.rig-1]
		if l.pinned {
			r.solve(w, &l.pin, a, b, soft)
			l.pin.solve(a, b, soft, keep)
		} else {
			r.solve(w, nil, a, b, soft)
		}
		if !soft {
			r.tally(&l.pin)
		}
	}
}

func (w *stepper) storeJoints(s *Scene) {
	w.broken = w.broken[:0]
	for i := range w.links {
		l := &w.links[i]
		to := edit(&s.strains, int(l.row))
		*to = strain{pin: l.pin.impulse()}
		if l.rig == 0 {
			continue
		}
		r := &w.rigs[l.rig-1]
		if r.store(to) {
			w.broken = append(w.broken, s.joints.OwnerAt(int(l.row)))
		}
		if r.running(&w.velocity[l.a], &w.velocity[l.b]) {
			w.actors[l.a].driven, w.actors[l.b].driven = true, true
		}
	}
}

func (w *stepper) breakJoints(s *Scene) {
	for _, e := range w.broken {
		j, _ := s.joints.Get(e)
		s.Unjoin(e)
		s.Breaks.Send(Break{e, j.A, j.B})
	}
}
