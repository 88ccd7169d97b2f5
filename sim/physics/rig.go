package physics

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/internal/numeric/wide"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// rig is all of a joint but its pin: rules that each act along one of three axes. It
// counts in Reals of metres and radians, since torques have a wider range than 32 bits.
type rig struct {
	kind   JointKind
	axis   geom.Vec // in A's frame
	angle  fixed.Angle
	middle fixed.Angle // of the limits, where an angle is the farthest from wrapping
	axes   [3]axis
	rules  [ruleKinds]rule

	coupling fixed.Real

	loads                   [3]fixed.Real // summed over the substeps
	breakForce, breakTorque fixed.Real    // as such sums
}

// The axes. A pin's load takes the place of the first two.
const (
	along = iota
	across
	around
)

// The kinds of rule, in the order in which they are solved: the later one wins.
const (
	spring = iota
	motor
	lower
	upper
	lock
	track // the lock across a slider or a wheel
	ruleKinds
)

// axis is one way for two bodies to move relative to each other.
type axis struct {
	n              geom.Vec
	share          int64
	leverA, leverB fixed.Real
	gainA, gainB   fixed.Real
	mass           fixed.Real
	position       fixed.Real
}

type rule struct {
	on      bool
	axis    uint8
	target  fixed.Real // a position, or a motor's speed
	most    fixed.Real // impulse
	soft    softness
	impulse fixed.Real
}

const (
	maxPush  = fixed.Real(contact.MaxImpulse) << 12
	maxTwist = fixed.One << 18
)

func (r *rig) start(w *stepper, u scale, l *link, j *Joint, from *strain, shareA int64) {
	a, b := &w.actors[l.a], &w.actors[l.b]
	r.kind, r.angle = j.Kind, j.Angle
	r.axis, _ = raw(fixed.Vector2{X: j.Axis.X / 2, Y: j.Axis.Y / 2}).Normalize()
	r.axes[along].share, r.axes[across].share = shareA, shareA
	turner, turnShare := r.axes[around].startTurning(a, b, shareA)

	// What a force and a torque come to in a substep.
	pusher, pushShare := a, shareA
	if shareA < geom.Unit/2 {
		pusher, pushShare = b, geom.Unit-shareA
	}
	push := func(f fixed.Real) fixed.Real {
		return w.perSubstep(quo(quo(u.meters(f), fixed.Real(pusher.mass)), fixed.Real(pushShare<<2)))
	}
	twist := func(t fixed.Real) fixed.Real {
		perMeter := fixed.Real(turner.perMeter << 10)
		return w.perSubstep(quo(mul(mul(quo(u.meters(u.meters(t)), fixed.Real(turner.mass)), perMeter), perMeter), turnShare))
	}
	r.breakForce, r.breakTorque = fixed.MaxReal, fixed.MaxReal
	if j.BreakForce > 0 {
		r.breakForce = substeps * push(j.BreakForce)
	}
	if j.BreakTorque > 0 {
		r.breakTorque = substeps * twist(j.BreakTorque)
	}

	set := func(kind int, axis uint8, target, most fixed.Real, soft softness) {
		switch {
		case axis != around:
			most = min(most, maxPush)
		case turner.perMeter == 0 || turner.mass == 0:
			return
		default:
			most = min(most, maxTwist)
		}
		r.rules[kind] = rule{true, axis, target, most, soft, within(from.rules[kind], most)}
	}
	free, rest, least, greatest := uint8(along), u.meters(j.Length), u.meters(j.Min), u.meters(j.Max)
	if l.pinned {
		free, rest = around, 0
	}
	if j.Hertz > 0 {
		set(spring, free, rest, fixed.MaxReal, w.soft(j.Hertz, j.DampingRatio))
	}
	if j.Limit && j.Kind != Weld {
		if j.Kind == Hinge {
			r.middle, least, greatest = (j.MinAngle+j.MaxAngle)/2, j.MinAngle.Radians(), j.MaxAngle.Radians()
		}
		set(lower, free, least, fixed.MaxReal, w.softJoint)
		set(upper, free, greatest, fixed.MaxReal, w.softJoint)
	}
	rod := j.Kind == Distance && j.Hertz == 0 && !j.Limit
	switch {
	case (j.Kind == Hinge || j.Kind == Wheel) && j.MaxTorque > 0:
		set(motor, around, j.Spin.Radians(), twist(j.MaxTorque), softness{})
	case (j.Kind == Slider || j.Kind == Distance && !rod) && j.MaxForce > 0:
		set(motor, along, u.meters(j.Speed), push(j.MaxForce), softness{})
	}
	switch {
	case rod:
		set(lock, along, rest, fixed.MaxReal, w.softJoint)
	case j.Kind == Slider || j.Kind == Weld && j.Hertz == 0:
		set(lock, around, 0, fixed.MaxReal, w.softJoint)
	}
	if j.Kind == Slider || j.Kind == Wheel {
		set(track, across, 0, fixed.MaxReal, w.softJoint)
	}
}

// startTurning makes x the axis of relative rotation, on which an impulse is the change
// of spin that it causes. It returns the body that yields more, and its part of that.
func (x *axis) startTurning(a, b *actor, shareA int64) (*actor, fixed.Real) {
	ease := func(m *actor, share int64) wide.Uint {
		if m.mass == 0 {
			return wide.Uint{}
		}
		return wide.Mul(uint64(m.perMeter*m.perMeter), uint64(max(share, 1)))
	}
	easeA, easeB := ease(a, shareA), ease(b, geom.Unit-shareA)
	sum := easeA.Add(easeB)
	if sum == (wide.Uint{}) {
		return &actor{}, fixed.One
	}
	drop := uint(bits.Len64(sum.Hi)) + 1
	partA := fixed.Real(share(easeB.Rsh(drop).Lo, easeA.Rsh(drop).Lo) << 2)
	x.leverA, x.leverB, x.mass = fixed.Real(a.perMeter<<10), fixed.Real(b.perMeter<<10), fixed.One
	if partA > 0 {
		x.gainA = quo(partA, x.leverA)
	}
	if partA < fixed.One {
		x.gainB = quo(fixed.One-partA, x.leverB)
	}
	if partA >= fixed.Half {
		return a, partA
	}
	return b, fixed.One - partA
}

func (r *rig) aim(a, b *frame, armA, armB, between geom.Vec) {
	r.axes[around].position = (r.middle + r.middle.To(b.angle-a.angle-r.angle)).Radians()
	switch r.kind {
	case Distance:
		n, length := between.Normalize()
		r.axes[along].aim(a, b, armA, armB, n, length)
	case Slider, Wheel:
		n := r.axis.Rotate(a.q) // it turns with A, whose arm thus reaches to B's anchor
		r.axes[along].aim(a, b, armA.Add(between), armB, n, between.Dot(n))
		r.axes[across].aim(a, b, armA.Add(between), armB, n.Left(), between.Dot(n.Left()))
	}
}

func (x *axis) aim(a, b *frame, armA, armB, n geom.Vec, position int64) {
	x.n, x.position = n, scale(0).real(position)
	x.leverA = within(fixed.Real(armA.Cross(n)*a.perMeter>>10), maxLever*fixed.One)
	x.leverB = within(fixed.Real(armB.Cross(n)*b.perMeter>>10), maxLever*fixed.One)
	x.gainA, x.gainB = mul(x.leverA, fixed.Real(x.share<<2)), mul(x.leverB, fixed.One-fixed.Real(x.share<<2))
	x.mass = quo(fixed.One, fixed.One+mul(x.leverA, x.gainA)+mul(x.leverB, x.gainB))
}

func (x *axis) speed(a, b *contact.Body) fixed.Real {
	const u = scale(0)
	linear := geom.Vec{X: int64(b.X) - int64(a.X), Y: int64(b.Y) - int64(a.Y)}.Dot(x.n)
	return u.real(linear) + mul(x.leverB, u.real(int64(b.Spin))) - mul(x.leverA, u.real(int64(a.Spin)))
}

func (x *axis) push(a, b *contact.Body, impulse fixed.Real) {
	const u = scale(0)
	all := x.n.Times(u.length(impulse))
	part := all.Times(x.share)
	jolt(a, -part.X, -part.Y, -u.length(mul(x.gainA, impulse)))
	jolt(b, all.X-part.X, all.Y-part.Y, u.length(mul(x.gainB, impulse)))
}

func (r *rig) warm(a, b *contact.Body) {
	for i := range r.rules {
		if rule := &r.rules[i]; rule.impulse != 0 {
			r.axes[rule.axis].push(a, b, rule.impulse)
		}
	}
}

// couple measures how much of a change of spin the joint's pin takes back.
func (r *rig) couple(p *pin) {
	x := &r.axes[around]
	lever := func(x, y int32) fixed.Vector2 {
		return fixed.Vector2{X: fixed.Real(x) << 16, Y: fixed.Real(y) << 16}.Perpendicular()
	}
	a, b, shareA := lever(p.ax, p.ay), lever(p.bx, p.by), fixed.Real(p.share)<<8
	moved := a.Scale(x.gainA).Add(b.Scale(x.gainB))
	turned := a.Scale(mul(x.leverA, shareA)).Add(b.Scale(mul(x.leverB, fixed.One-shareA)))
	xx, xy, yy := fixed.Real(p.xx)<<2, fixed.Real(p.xy)<<2, fixed.Real(p.yy)<<2
	taken := within(mul(turned.X, mul(xx, moved.X)+mul(xy, moved.Y)), mostChange) + within(mul(turned.Y, mul(xy, moved.X)+mul(yy, moved.Y)), mostChange)
	r.coupling = max(0, min(taken, fixed.One-fixed.One/1024)) // nearer to 1, rounding could make it overshoot
}

// solve takes the joint's pin, or nil.
func (r *rig) solve(w *stepper, pin *pin, a, b *contact.Body, soft bool) {
	for kind := range r.rules {
		rule := &r.rules[kind]
		if !rule.on {
			continue
		}
		x := &r.axes[rule.axis]
		off, least, most := x.position-rule.target, -rule.most, rule.most
		bias, keep := fixed.Real(0), fixed.One
		switch kind {
		case lower:
			least = 0
		case upper:
			most = 0
		}
		switch {
		case kind == motor:
			bias = -rule.target
		case kind == lower && off > 0, kind == upper && off < 0: // it may close the gap, and no more
			bias = off.MulInt(substeps * w.rate)
		case kind == spring:
			bias, keep = within(mul(off, rule.soft.rate), fixed.One<<20), rule.soft.keep
		case soft:
			bias, keep = within(mul(off, rule.soft.rate), scale(0).real(maxPull)), rule.soft.keep
		}
		mass := x.mass
		if pin != nil {
			// A body that is held at a point turns about that, and not about its centre.
			// Solving the pin first, and counting on its answer, solves both at once.
			pin.solve(a, b, soft, w.softJoint.keep20)
			mass = quo(fixed.One, fixed.One-r.coupling)
			if soft { // so is the pin, which then answers less
				rigid := mass
				mass = quo(fixed.One, fixed.One-mul(r.coupling, w.softJoint.keep))
				keep = quo(keep, keep+mul(fixed.One-keep, quo(mass, rigid)))
			}
		}
		impulse := mul(rule.impulse-mul(x.speed(a, b)+bias, mass), keep)
		impulse = max(least, min(impulse, most))
		x.push(a, b, impulse-rule.impulse)
		rule.impulse = impulse
	}
}

// tally ends a substep.
func (r *rig) tally(p *pin) {
	impulse := p.impulse()
	r.loads[along] += impulse.X
	r.loads[across] += impulse.Y
	for i := range r.rules {
		r.loads[r.rules[i].axis] += r.rules[i].impulse
	}
}

// running reports whether a motor has half of its speed or more, as one that stalls has not.
func (r *rig) running(a, b *contact.Body) bool {
	m := &r.rules[motor]
	return m.target != 0 && quo(r.axes[m.axis].speed(a, b), m.target) >= fixed.Half
}

// store keeps the impulses, and reports whether they break the joint.
func (r *rig) store(to *strain) (broken bool) {
	for i := range r.rules {
		to.rules[i] = r.rules[i].impulse
	}
	return r.loads[around].Abs() > r.breakTorque ||
		r.breakForce != fixed.MaxReal && fixed.Vector2{X: r.loads[along], Y: r.loads[across]}.Length() > r.breakForce
}
