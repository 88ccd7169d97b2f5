package arena

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

const (
	fewestAsteroids = 6
	largestSize     = 3
	mostAsteroids   = fewestAsteroids << (largestSize - 1)

	pickupRadius = 3 * fixed.One / 2
	pickupChance = fixed.One / 3 // for the smallest asteroid to leave one
	pickupTicks  = 10 * tickRate
)

// drift returns a slow random motion.
func drift(r *sim.Rand) Motion {
	return Motion{
		Velocity: polar(r.RealBetween(fixed.One/30, fixed.One/8), r.Angle()),
		Spin:     (r.Angle() - fixed.Turn/2) / 120,
	}
}

// spawnLargeAsteroid starts one outside the field, whose edge draws it in.
func (w *World) spawnLargeAsteroid() {
	const outside = 5 * fixed.One
	place := randomPlace(&w.Rand, 0)
	if w.Rand.Chance(fixed.Half) {
		place.Y = -outside
	} else {
		place.Y = Height + outside
	}
	motion := drift(&w.Rand)
	motion.Velocity.Y = w.Rand.RealBetween(fixed.One/16, fixed.One/8)
	w.spawnAsteroid(place, largestSize, motion)
}

func (w *World) spawnAsteroid(place fixed.Vector2, size int8, m Motion) {
	radius := fixed.FromInt(size).MulInt(3) / 2
	e := w.spawn(transform.At(place), Body{radius, Rock, Nobody}, m)
	w.Asteroids.Put(e, Asteroid{Size: size, Health: size})
	w.Fenced.Put(e, Fenced{radius})
}

func breakAsteroids(w *World, _ *tick) {
	for e, a := range ecs.Query(&w.Asteroids) {
		if a.Health > 0 {
			continue
		}
		place := w.position(e)
		sim.Despawn(w, e)
		if a.Size > 1 {
			m := drift(&w.Rand)
			m.Velocity = m.Velocity.Scale(2 * fixed.One)
			w.spawnAsteroid(place, a.Size-1, m)
			w.spawnAsteroid(place, a.Size-1, Motion{m.Velocity.Neg(), -m.Spin})
		} else if w.Rand.Chance(pickupChance) {
			w.spawnPickup(place)
		}
	}
	if w.Asteroids.Len() < fewestAsteroids {
		w.spawnLargeAsteroid()
	}
}

func (w *World) spawnPickup(place fixed.Vector2) {
	shape := RepairPickup
	if w.Rand.Chance(fixed.Half) {
		shape = SpreadPickup
	}
	e := w.spawn(transform.At(place), Body{pickupRadius, shape, Nobody}, Motion{Spin: fixed.Turn / 180})
	w.Lifetimes.Put(e, Lifetime{pickupTicks})
}

// fillWithDust adds clouds of one root, three children and six grandchildren,
// all turning, until the world has that many entities.
func (w *World) fillWithDust(entities int, r sim.Rand) {
	const radius = fixed.One / 4
	mote := func(parent ecs.Entity, orbit fixed.Real) ecs.Entity {
		if w.Entities.Len() >= entities {
			return ecs.Entity{}
		}
		return w.spawnChild(parent, polar(orbit, r.Angle()), Body{radius / 2, Dust, Nobody}, Motion{Spin: drift(&r).Spin})
	}
	for w.Entities.Len() < entities {
		root := w.spawn(transform.At(randomPlace(&r, 0)), Body{radius, Dust, Nobody}, drift(&r))
		w.Fenced.Put(root, Fenced{})
		for range 3 {
			child := mote(root, 2*fixed.One)
			mote(child, fixed.One)
			mote(child, fixed.One)
		}
	}
}

func expire(w *World, _ *tick) {
	for _, life := range w.Lifetimes.Each() {
		life.Ticks--
	}
	for e, life := range ecs.Query(&w.Lifetimes) {
		if life.Ticks <= 0 {
			sim.Despawn(w, e)
		}
	}
}

func bounce(w *World, _ *tick) {
	for e, r := range ecs.Pairs(&w.Fenced, &w.Space.Locals) {
		margin, p := r.First.Margin, r.Second.Translation
		if p.X >= margin && p.X <= Width-margin && p.Y >= margin && p.Y <= Height-margin {
			continue
		}
		v := w.velocity(e)
		w.setVelocity(e, fixed.Vector2{X: inward(v.X, p.X, margin, Width-margin), Y: inward(v.Y, p.Y, margin, Height-margin)})
	}
}

// inward returns a speed that leads back if the place is not from low to high.
func inward(speed, place, low, high fixed.Real) fixed.Real {
	switch {
	case place < low:
		return speed.Abs()
	case place > high:
		return -speed.Abs()
	}
	return speed
}

func move(w *World, _ *tick) {
	for _, r := range ecs.Join(&w.Space.Locals, &w.Motions) {
		r.First.Translation = r.First.Translation.Add(r.Second.Velocity)
		r.First.Rotation += r.Second.Spin
	}
}

func propagate(w *World, _ *tick) { w.Space.Propagate() }
