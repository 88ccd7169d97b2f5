package physics

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
	"github.com/lockstep/lockstep/sim/transform"
)

const (
	// minRate is the fewest passes a second that keep contacts as stiff as at 60.
	minRate     = 45
	maxTickRate = 240
	substeps    = 4
)

// Step advances the scene by one tick, of which a second has tickRate, from 1 to 240.
// Below 45 it takes several shorter passes, so that a slow game has the same physics.
//
// If space is not nil, Step writes the position and rotation of each body that was
// added or moved to its entity's local transform, and gives it one if it has none.
// Call Propagate afterwards. The entity of a body should have no parent.
//
// It allocates only when the scene outgrows what it has been, and panics on a tickRate
// out of range or a terrain that is not attached.
func (s *Scene) Step(space *transform.Space2, tickRate int) {
	if tickRate < 1 || tickRate > maxTickRate {
		panic(fmt.Sprintf("physics: Step with a tick rate of %d; use 1 to %d", tickRate, maxTickRate))
	}
	x := s.index()
	x.needTerrain(s, x.attached)
	x.attached = false
	s.Begins.Advance()
	s.Ends.Advance()
	s.Hits.Advance()
	s.Breaks.Advance()

	passes := (minRate + tickRate - 1) / tickRate
	w := &x.step
	w.setRate(int64(tickRate * passes))
	for range passes {
		w.aimMovers(s)
		w.pass(s, s.index(), space)
	}
	for row := s.forces.Len() - 1; row >= 0; row-- {
		s.forces.Remove(s.forces.OwnerAt(row))
	}
}

// stepper is the working memory of a step. Nothing in it outlasts a pass but capacity.
type stepper struct {
	rate int64 // passes a second
	// These depend on the rate alone.
	softContact, softStatic, softJoint softness

	actors   []actor        // the awake bodies in row order, after one that stands for all others
	velocity []contact.Body // of each actor
	search   search
	sweep    broad.Sweep

	waker
	pairer
	solver
	linker
	sweeper
	walkers
}

// actor is an awake body during a pass.
type actor struct {
	center   geom.Vec
	mass     uint64 // 0 unless it is dynamic
	perMeter int64
	row      int32
	colours  uint16

	// What each substep adds and keeps. The latter have 30 bits of fraction.
	x, y, spin     int32
	drag, spinDrag int32
	maxSpin        int32

	// Where the pass takes it.
	move    geom.Vec
	turn    fixed.Angle
	stopped bool // by a sweep

	island   int32
	driven   bool // by a motor, however slowly
	restless bool
}

func (w *stepper) setRate(rate int64) {
	if w.rate != rate {
		w.rate = rate
		w.softContact = w.soft(30*fixed.One, 10*fixed.One)
		w.softStatic = w.soft(60*fixed.One, 10*fixed.One)
		w.softJoint = w.soft(min(60*fixed.One, fixed.FromInt(rate)), 2*fixed.One)
	}
}

// softness makes a constraint a damped spring, in the way of Erin Catto's soft step.
type softness struct {
	rate fixed.Real // the speed that an error of 1 asks for
	keep fixed.Real // the part of a rigid impulse that is applied

	rate30, keep30 int32 // as a contact has them
	keep20         int64 // as a pin has it
}

func (w *stepper) soft(hertz, dampingRatio fixed.Real) softness {
	omega := mul(hertz, tau)
	phase := w.perSubstep(omega)
	damped := 2*dampingRatio + phase
	stiffness := mul(phase, damped)
	rate, keep := quo(omega, damped), quo(stiffness, fixed.One+stiffness)
	return softness{rate, keep, int32(w.perSubstep(rate) >> 2), int32(keep >> 2), int64(keep >> 12)}
}

func (w *stepper) perSubstep(r fixed.Real) fixed.Real { return r.DivInt(substeps * w.rate) }

func (w *stepper) pass(s *Scene, x *index, space *transform.Space2) {
	if space != nil {
		for _, d := range items(&s.disturbed) {
			if row, ok := rowOf(&s.bodies, d.body); ok && d.cell == wholeBody {
				publish(space, d.body, &values(&s.motions)[row])
			}
		}
	}
	w.wakeDisturbed(s, x)
	w.findPairs(s, x)
	w.gather(s, x)
	w.collide(s, x)
	w.link(s, x)
	w.solve()
	w.storeContacts(s)
	w.storeJoints(s)
	w.trace(s, x)
	w.sweepFast(s, x)
	w.storeMotions(s, x)
	w.walkMovers(s, x)
	w.sleep(s, x)
	w.breakJoints(s)
	if space != nil {
		for i := range w.actors[1:] {
			row := w.actors[i+1].row
			publish(space, x.bodies[row].entity, &values(&s.motions)[row])
		}
	}
}

func publish(space *transform.Space2, e ecs.Entity, m *motion) {
	old, had := space.Locals.Get(e)
	pose := old
	if !had {
		pose = transform.Identity2()
	}
	pose.Translation, pose.Rotation = m.Position, m.Rotation
	if pose != old {
		space.Locals.Put(e, pose)
	}
	if space.Parents.Has(e) {
		if _, err := space.SetPose(e, pose); err == nil { // or else no local transform gives the pose
			local, _ := space.Locals.Get(e)
			local.Scale = pose.Scale
			space.Locals.Put(e, local)
		}
	}
}
