package arena

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// Speeds are per tick.
const (
	hullRadius   = 2 * fixed.One
	shieldRadius = 5 * fixed.One / 4
	shieldOrbit  = 4 * fixed.One
	bulletRadius = fixed.One / 2

	acceleration = fixed.One / 40
	drag         = 19 * fixed.One / 20 // so the top speed is 28 units a second
	dashSpeed    = 5 * fixed.One / 4
	bulletSpeed  = 5 * fixed.One / 4

	hullTurn    = fixed.Turn / 50
	turretTurn  = fixed.Turn / 30
	shieldTurn  = fixed.Turn / 120
	spreadAngle = fixed.Turn / 36

	respawnTicks  = 3 * tickRate / 2
	immuneTicks   = 2 * tickRate
	reloadTicks   = tickRate / 4
	rechargeTicks = 3 * tickRate / 2
	spreadTicks   = 8 * tickRate
	bulletTicks   = tickRate
)

// seatPlayers keeps a dropped player's score, but not its ship, until it is back.
func seatPlayers(w *World, t *tick) {
	for slot, p := range t.Players[:min(len(t.Players), MaxShips)] {
		s := &w.Ships[slot]
		if p.Change != sim.Unchanged {
			w.ground(s)
		}
		if p.Change == sim.Joined || p.Change == sim.Left {
			*s = Ship{}
		}
		s.Present = p.Present
		s.Seated = s.Seated || p.Present
	}
}

func (w *World) ground(s *Ship) {
	for _, e := range [...]ecs.Entity{s.Shield, s.Turret, s.Hull} {
		sim.Despawn(w, e)
	}
	*s = Ship{Seated: s.Seated, Present: s.Present, Score: s.Score, Wins: s.Wins, Respawn: s.Respawn}
}

func wreckAndLaunch(w *World, _ *tick) {
	for slot := range w.Ships {
		s := &w.Ships[slot]
		for _, timer := range [...]*int16{&s.Respawn, &s.Immune, &s.Reload, &s.Recharge, &s.Spread} {
			*timer = max(*timer-1, 0)
		}
		switch {
		case s.Flying() && s.Health <= 0:
			w.ground(s)
			s.Respawn = respawnTicks
		case !s.Flying() && s.Present && s.Respawn == 0:
			w.launch(slot)
		}
	}
}

// launch puts a ship at the loneliest of a few random places.
func (w *World) launch(slot int) {
	var place fixed.Vector2
	var best fixed.Real
	for range 6 {
		p := randomPlace(&w.Rand, 4*hullRadius)
		if _, distance := w.nearestEnemy(slot, p); distance >= best {
			place, best = p, distance
		}
	}
	s, owner := &w.Ships[slot], int8(slot)
	s.Health, s.Immune = MaxHealth, immuneTicks
	s.Hull = w.spawn(transform.At(place), Body{hullRadius, Hull, owner}, Motion{})
	s.Turret = w.spawnChild(s.Hull, fixed.Vector2{X: -hullRadius / 4}, Body{hullRadius / 2, Turret, owner}, Motion{})
	s.Shield = w.spawnChild(s.Turret, fixed.Vector2{X: shieldOrbit}, Body{shieldRadius, Shield, owner}, Motion{})
	w.Fenced.Put(s.Hull, Fenced{hullRadius})
}

// nearestEnemy returns a hull, or no entity and the largest distance.
func (w *World) nearestEnemy(slot int, from fixed.Vector2) (hull ecs.Entity, distance fixed.Real) {
	distance = fixed.MaxReal
	for other := range w.Ships {
		if s := &w.Ships[other]; other != slot && s.Flying() {
			if d := from.Distance(w.position(s.Hull)); d < distance {
				hull, distance = s.Hull, d
			}
		}
	}
	return hull, distance
}

func steer(w *World, t *tick) {
	for slot := range w.Ships {
		s := &w.Ships[slot]
		if !s.Flying() {
			continue
		}
		in := t.Players[slot].Input
		hull, _ := w.Space.Locals.Get(s.Hull)
		heading, velocity := hull.Rotation, w.velocity(s.Hull)
		if in.X != 0 || in.Y != 0 {
			thrust := in.thrust()
			heading, velocity = thrust.Angle(), velocity.Add(thrust.Scale(acceleration))
		}
		if in.Buttons&Dash != 0 && s.Recharge == 0 {
			velocity, s.Recharge = polar(dashSpeed, heading), rechargeTicks
		}
		w.setVelocity(s.Hull, velocity.Scale(drag))
		hull.Rotation = turnTowards(hull.Rotation, heading, hullTurn)
		w.Space.Locals.Put(s.Hull, hull)
	}
}

func turnTowards(from, to, limit fixed.Angle) fixed.Angle {
	return (from + min(max(from.To(to), -limit), limit)).Normalized()
}

// aim turns each turret on its hull, and each shield around its turret.
func aim(w *World, t *tick) {
	for slot := range w.Ships {
		s := &w.Ships[slot]
		if !s.Flying() {
			continue
		}
		hull, _ := w.Space.Locals.Get(s.Hull)
		target := hull.Rotation
		if in := t.Players[slot].Input; in.Buttons&ManualAim != 0 {
			target = in.aim()
		} else if enemy, _ := w.nearestEnemy(slot, hull.Translation); !enemy.IsZero() {
			target = w.position(enemy).Sub(hull.Translation).Angle()
		}
		turret, _ := w.Space.Locals.Get(s.Turret)
		turret.Rotation = turnTowards(turret.Rotation, target-hull.Rotation, turretTurn)
		w.Space.Locals.Put(s.Turret, turret)

		shield, _ := w.Space.Locals.Get(s.Shield)
		shield.Rotation = (shield.Rotation + shieldTurn).Normalized()
		shield.Translation = polar(shieldOrbit, shield.Rotation)
		w.Space.Locals.Put(s.Shield, shield)
	}
}

func fire(w *World, t *tick) {
	for slot := range w.Ships {
		s := &w.Ships[slot]
		if !s.Flying() || s.Reload > 0 || t.Players[slot].Input.Buttons&Fire == 0 {
			continue
		}
		s.Reload = reloadTicks
		turret, _ := w.Space.Pose(s.Turret)
		muzzle := transform.At(turret.TransformPoint(fixed.Vector2{X: hullRadius}))
		muzzle.Rotation = turret.Matrix.X.Angle()
		w.shoot(slot, muzzle, 0)
		if s.Spread > 0 {
			w.shoot(slot, muzzle, -spreadAngle)
			w.shoot(slot, muzzle, spreadAngle)
		}
	}
}

func (w *World) shoot(slot int, muzzle transform.Transform2, aside fixed.Angle) {
	muzzle.Rotation += aside
	e := w.spawn(muzzle, Body{bulletRadius, Bullet, int8(slot)}, Motion{Velocity: polar(bulletSpeed, muzzle.Rotation)})
	w.Lifetimes.Put(e, Lifetime{bulletTicks})
}

// leader returns the slot with the best score; the lowest, if several have it.
func (w *World) leader() int {
	best := 0
	for slot := range w.Ships {
		if w.Ships[slot].Score > w.Ships[best].Score {
			best = slot
		}
	}
	return best
}

func roundIsWon(w *World) bool { return w.Ships[w.leader()].Score >= RoundScore }

func endRound(w *World, t *tick) {
	winner := w.leader()
	w.Ships[winner].Wins++
	w.Round = Round{Number: w.Round.Number + 1, LastWinner: int8(winner), Began: t.Number}
	for slot := range w.Ships {
		w.Ships[slot].Score = 0
	}
}
