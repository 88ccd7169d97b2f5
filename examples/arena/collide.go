package arena

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	knockback  = 3 * fixed.One / 4
	bruiseTime = tickRate / 2 // ticks of immunity after flying into a rock
)

// A circle is a body at its global position.
type circle struct {
	Body
	entity ecs.Entity
	centre fixed.Vector2
}

func (w *World) circle(e ecs.Entity) circle {
	body, _ := w.Bodies.Get(e)
	global, _ := w.Space.Globals.Get(e)
	return circle{body, e, global.Position()}
}

func (a *circle) touches(b *circle) bool {
	reach := a.Radius + b.Radius
	return (a.centre.X-b.centre.X).Abs() <= reach && a.centre.WithinDistance(b.centre, reach)
}

// collide tries all pairs, since dust takes no part and the rest are few.
func collide(w *World, _ *tick) {
	solids := make([]circle, 0, 2*MaxShips+mostAsteroids)
	for slot := range w.Ships {
		if s := &w.Ships[slot]; s.Flying() {
			solids = append(solids, w.circle(s.Shield), w.circle(s.Hull))
		}
	}
	ships := len(solids)
	for e := range ecs.Query(&w.Asteroids) {
		solids = append(solids, w.circle(e))
	}

	for e, life := range w.Lifetimes.Each() {
		c := w.circle(e)
		for i := range solids {
			if solid := &solids[i]; c.touches(solid) && w.meet(&c, solid, life) {
				break
			}
		}
	}
	for i := 1; i < ships; i += 2 {
		for j := i + 1; j < len(solids); j++ {
			if solids[j].Shape != Shield && solids[i].touches(&solids[j]) {
				w.crash(&solids[i], &solids[j])
			}
		}
	}
}

// meet applies a bullet or a pickup to a solid, and reports whether it acted.
func (w *World) meet(c, solid *circle, life *Lifetime) bool {
	switch {
	case c.Shape != Bullet:
		if solid.Shape != Hull || w.Ships[solid.Slot].Health <= 0 {
			return false
		}
		w.collect(c, solid.Slot)
	case solid.Slot == c.Slot:
		return false
	case solid.Shape == Shield:
		w.Bodies.Put(c.entity, Body{c.Radius, Bullet, solid.Slot})
		w.setVelocity(c.entity, w.velocity(c.entity).Neg())
		w.report(Deflected, solid.Slot, c.centre)
		life.Ticks = bulletTicks
		return true
	case solid.Shape == Hull:
		if w.damage(solid) {
			w.award(c.Slot, KillScore)
		}
	default:
		w.chip(solid, c)
	}
	life.Ticks = 0
	return true
}

func (w *World) collect(pickup *circle, slot int8) {
	if pickup.Shape == RepairPickup {
		w.Ships[slot].Health = MaxHealth
	} else {
		w.Ships[slot].Spread = spreadTicks
	}
	w.report(PickedUp, slot, pickup.centre)
}

// damage takes one health from a ship, and reports whether it was the last.
func (w *World) damage(hull *circle) (destroyed bool) {
	s := &w.Ships[hull.Slot]
	if s.Immune > 0 || s.Health <= 0 {
		return false
	}
	s.Health--
	kind := ShipDamaged
	if s.Health == 0 {
		kind = ShipDestroyed
	}
	w.report(kind, hull.Slot, hull.centre)
	return s.Health == 0
}

func (w *World) chip(rock, bullet *circle) {
	a, _ := w.Asteroids.Get(rock.entity)
	if a.Health <= 0 {
		return
	}
	a.Health--
	w.Asteroids.Put(rock.entity, a)
	if a.Health > 0 {
		w.report(RockChipped, bullet.Slot, bullet.centre)
		return
	}
	w.report(RockBroken, bullet.Slot, rock.centre)
	w.award(bullet.Slot, 1)
}

// award ignores a player who left while its bullet was flying.
func (w *World) award(slot int8, score int32) {
	if s := &w.Ships[slot]; s.Seated {
		s.Score += score
	}
}

// crash throws a hull back from a rock, which hurts, or from another hull.
func (w *World) crash(hull, other *circle) {
	away := polar(knockback, hull.centre.Sub(other.centre).Angle())
	w.setVelocity(hull.entity, away)
	if other.Shape == Hull {
		w.setVelocity(other.entity, away.Neg())
		return
	}
	w.damage(hull)
	if s := &w.Ships[hull.Slot]; s.Immune == 0 {
		s.Immune = bruiseTime
	}
}
