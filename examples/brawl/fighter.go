package brawl

import (
	"cmp"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/physics"
)

// How a fighter moves. Speeds are per second, and a grip is the change of speed in a tick.
const (
	runSpeed     = 650 * cm
	jumpSpeed    = 1280 * cm
	airJumpSpeed = 1150 * cm
	hopSpeed     = 500 * cm // what is left of a jump when its button is let go
	fallSpeed    = 1300 * cm
	diveSpeed    = 1800 * cm

	groundGrip = 110 * cm
	airGrip    = 55 * cm
	stunGrip   = 12 * cm

	coyoteTicks = 6 // a jump may come this long after the ground has ended
	bufferTicks = 6 // and a press this long before it can be obeyed
)

// appear puts a fighter on stage with a new life.
func (w *World) appear(f *Fighter, at fixed.Vector2) {
	const radius = FighterWidth / 2
	end := fixed.Vector2{Y: FighterHeight/2 - radius}
	figure := physics.Capsule(end.Neg(), end, radius)
	figure.Layers, figure.Mask, figure.Report = fighterLayer, ^uint32(fighterLayer), true
	body := w.spawn(physics.Body{Position: at, Mass: 40 * fixed.One}, figure)
	must(w.Scene.SetMover(body, physics.Mover{}))
	f.Life = Life{Body: body, Position: at, Facing: cmp.Or(-sign(at.X), 1), airJump: true, airLift: true, hitBy: Nobody}
}

// control turns an input into a fighter's velocity, punches and bombs.
func (w *World) control(f *Fighter, in Input) {
	in.X, in.Y = sign(in.X), sign(in.Y)
	if in.Jump && !f.held.Jump {
		f.wantJump = bufferTicks
	}
	if in.Punch && !f.held.Punch {
		f.wantPunch = bufferTicks
	}
	f.held = in
	if f.Freeze > 0 {
		return
	}
	if f.Stun > 0 {
		// The stick bends the flight a little.
		f.Velocity.X = toward(f.Velocity.X, runSpeed*fixed.Real(in.X), stunGrip)
	} else {
		f.run()
		w.jump(f)
		w.attack(f)
	}
	for _, timer := range [...]*int16{&f.Stun, &f.Shield, &f.Reload, &f.wantJump, &f.wantPunch, &f.coyote} {
		runOut(timer)
	}
}

// run changes the speed by degrees, so that blows and crates are felt.
func (f *Fighter) run() {
	speed, grip := runSpeed*fixed.Real(f.held.X), airGrip
	if f.Grounded {
		grip = groundGrip
	}
	if f.swing == 0 {
		f.Facing = cmp.Or(f.held.X, f.Facing)
	} else if f.Grounded {
		speed /= 3
	}
	f.Velocity.X = toward(f.Velocity.X, speed, grip)
	if f.diving() && !f.Grounded && f.Velocity.Y < 0 {
		f.Velocity.Y = toward(f.Velocity.Y, -diveSpeed, airGrip)
	} else {
		f.Velocity.Y = max(f.Velocity.Y, -fallSpeed)
	}
}

// diving wants the stick straight down, since a thumb that runs often strays below level.
func (f *Fighter) diving() bool { return f.held.Y < 0 && f.held.X == 0 && f.Stun == 0 && f.swing == 0 }

func (w *World) jump(f *Fighter) {
	switch {
	case f.wantJump > 0 && f.coyote > 0:
		f.Velocity.Y, f.rising, f.wantJump, f.coyote = jumpSpeed, true, 0, 0
		w.tell(Jumped, f)
	case f.wantJump > 0 && f.airJump && !w.aboutToLand(f):
		f.Velocity.Y, f.rising, f.wantJump, f.airJump = airJumpSpeed, true, 0, false
		w.tell(AirJumped, f)
	case f.rising && !f.held.Jump:
		f.Velocity.Y, f.rising = min(f.Velocity.Y, hopSpeed), false
	}
}

// aboutToLand keeps a press that comes just too early from spending the second jump.
func (w *World) aboutToLand(f *Fighter) bool {
	feet := f.Position.Sub(fixed.Vector2{Y: FighterHeight / 2})
	fall := fixed.Vector2{Y: min(f.Velocity.Y, 0) * fixed.Real(f.wantJump-1) / second}
	_, found := w.Scene.CastRay(feet, fall, physics.Filter{Mask: floorLayer | crateLayer})
	return found
}

// move hands a fighter's velocity to its mover. In a hit-stop the fighter keeps it for later.
func (w *World) move(f *Fighter) {
	body, _ := w.Scene.Body(f.Body)
	body.NoGravity = f.Freeze > 0
	must(w.Scene.SetBody(f.Body, body))
	var m physics.Mover
	if f.Freeze == 0 {
		m.Velocity, m.DropThrough = f.Velocity, f.diving()
	}
	must(w.Scene.SetMover(f.Body, m))
}

// observe reads back what the scene's step did to a fighter.
func (w *World) observe(f *Fighter) {
	body, _ := w.Scene.Body(f.Body)
	f.Position = body.Position
	if f.Freeze > 0 {
		f.Freeze--
		return
	}
	m, _ := w.Scene.Mover(f.Body)
	if m.Grounded && !f.Grounded && f.Velocity.Y < -hopSpeed {
		if f.Stun > 0 && f.Velocity.Y < -fallSpeed { // slammed down, so it bounces
			m.Velocity.Y, m.Grounded = -f.Velocity.Y*2/3, false
		}
		w.tell(Landed, f)
	}
	f.Velocity, f.Grounded = m.Velocity, m.Grounded
	if f.Grounded {
		f.coyote, f.airJump, f.airLift = coyoteTicks+1, true, true
	}
	if f.Grounded && f.Stun == 0 {
		f.hitBy = Nobody
	}
}

func toward(from, to, step fixed.Real) fixed.Real { return from + (to-from).Clamp(-step, step) }

func sign[T int8 | fixed.Real](v T) int8 { return int8(cmp.Compare(v, 0)) }
