package brawl

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/physics"
)

// brain is a bot's memory. Each has its own dice, so that a rollback which changes
// what one bot does leaves the others alone.
type brain struct {
	rand sim.Rand
	plan Input
	wait int16 // until it plans again
}

// A bot keeps to a plan for about this many ticks, and takes this share of its chances.
var skills = [...]struct {
	reaction int
	daring   fixed.Real
}{
	Easy:   {22, 35 * fixed.One / 100},
	Normal: {13, 60 * fixed.One / 100},
	Hard:   {6, 90 * fixed.One / 100},
	Dummy:  {second, 0},
}

// think returns a bot's input. It is slow to react to foes, but always minds the edge.
func (w *World) think(f *Fighter) Input {
	b, skill := &f.brain, skills[w.Settings.Bots]
	if b.wait == 0 {
		b.wait = int16(skill.reaction/2 + b.rand.IntN(skill.reaction))
		b.plan = Input{}
		if foe := w.nearestFoe(f); foe != nil && skill.daring > 0 && w.Phase == Fighting {
			b.plan = w.plan(f, foe, b.rand.Chance(skill.daring))
		}
	}
	b.wait--
	in := b.plan
	b.plan.Punch, b.plan.Throw = false, false
	if !w.overFloor(f.Position) {
		in = w.recover(f)
	} else if ahead := f.Velocity.X/5 + 30*cm*fixed.Real(in.X); !w.overFloor(f.Position.Add(fixed.Vector2{X: ahead})) {
		in.X = -sign(f.Velocity.X)
	}
	// It holds the button all the way up, and lets go at the top to press it again.
	in.Jump = f.held.Jump && f.Velocity.Y > 0 && !f.Grounded || !f.held.Jump && in.Jump
	return in
}

func (w *World) nearestFoe(f *Fighter) (nearest *Fighter) {
	for foe := range w.onStage {
		if foe != f && (nearest == nil || foe.Position.DistanceSquared(f.Position) < nearest.Position.DistanceSquared(f.Position)) {
			nearest = foe
		}
	}
	return nearest
}

func (w *World) plan(f, foe *Fighter, bold bool) Input {
	to, dice := foe.Position.Sub(f.Position), &f.brain.rand
	in, far := Input{X: sign(to.X)}, to.X.Abs()
	_, blocked := w.Scene.CastRay(f.Position, fixed.Vector2{X: 90 * cm * fixed.Real(in.X)}, physics.Filter{Mask: crateLayer})
	switch {
	case foe.Shield > 0:
		in.X = -in.X
	case far < 170*cm && to.Y.Abs() < 90*cm:
		in.Punch = bold
		if !bold {
			in.X, in.Jump = int8(dice.IntN(3)-1), dice.IntN(4) == 0
		} else if f.Grounded && dice.IntN(5) == 0 {
			in.Y = -1
		}
	case far < 100*cm && to.Y.Abs() < 190*cm && (to.Y > 0 || !f.Grounded):
		in.Y, in.Punch = sign(to.Y), bold
	case blocked:
		in.Punch, in.Jump = bold, !bold
	case far > 300*cm && to.Y.Abs() < 150*cm && f.Reload == 0 && bold && dice.IntN(3) == 0:
		in.Throw = true
	case to.Y > 120*cm && far < 300*cm:
		in.Jump = true
	case to.Y < -120*cm && f.Grounded && dice.IntN(2) == 0:
		in = Input{Y: -1}
	case to.Y < -120*cm && far < 100*cm:
		in.X = f.Facing // it may be on a crate, so it walks on
	}
	return in
}

// overFloor reports whether there is something to land on below a point. A lift does
// not count, since it may be gone by then.
func (w *World) overFloor(p fixed.Vector2) bool {
	for range 2 {
		hit, found := w.Scene.CastRay(p, fixed.Vector2{Y: Bottom - Top - Top}, physics.Filter{Mask: floorLayer})
		if thing, _ := w.Things.Get(hit.Entity); !found || thing.Kind != Lift {
			return found
		}
		p.Y = hit.Point.Y - cm
	}
	return false
}

// recover heads for the middle, and spends the second jump and then the uppercut on the way.
func (w *World) recover(f *Fighter) Input {
	in := Input{X: -sign(f.Position.X)}
	if f.Grounded || f.Velocity.Y < 0 && f.Position.Y < 150*cm {
		in.Jump = f.airJump
		if !f.airJump && f.airLift {
			in.Y, in.Punch = 1, true
		}
	}
	return in
}
