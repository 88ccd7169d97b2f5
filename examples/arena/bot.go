package arena

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	duelRange = 24 * fixed.One
	fireRange = 55 * fixed.One
	clearance = 7 * fixed.One // that a bot keeps from rocks and edges
)

// Bot plays one slot. It circles the nearest enemy, leads its shots, fetches
// pickups and avoids rocks and bullets. Like a person, it holds its controls
// for a moment: it decides anew every 5 to 11 ticks.
//
// A bot is a source of input and no part of the world, so only its own client
// runs it.
type Bot struct {
	slot      int
	rand      sim.Rand
	input     Input
	until     int64
	clockwise bool
}

// NewBot returns a bot for a slot. The same seed and worlds give the same inputs.
func NewBot(slot int, seed uint64) *Bot {
	return &Bot{slot: slot, rand: sim.NewRand(seed<<8 + uint64(slot))}
}

// Input returns the bot's controls after it has seen the world of a tick. The
// world is only read, and is nil before the match starts.
func (b *Bot) Input(w *World, tick int64) Input {
	if w == nil || b.slot < 0 || b.slot >= MaxShips || !w.Ships[b.slot].Flying() {
		return Input{}
	}
	if tick >= b.until {
		b.input, b.until = b.decide(w), tick+5+b.rand.Int64N(7)
	}
	return b.input
}

func (b *Bot) decide(w *World) Input {
	in := Input{Buttons: ManualAim}
	here := w.position(w.Ships[b.slot].Hull)
	if b.rand.Chance(fixed.One / 12) {
		b.clockwise = !b.clockwise
	}

	target, distance := w.nearestEnemy(b.slot, here)
	wish := avoidEdges(here)
	for e := range ecs.Query(&w.Asteroids) {
		rock := w.circle(e)
		d := here.Distance(rock.centre)
		if d < rock.Radius+clearance {
			wish = wish.Add(here.Sub(rock.centre).Normalized().Scale(3 * fixed.One))
		}
		if d < distance/3 { // ships are worth more
			target, distance = e, d.MulInt(3)
		}
	}
	if !target.IsZero() {
		toTarget := w.position(target).Sub(here)
		distance = toTarget.Length()
		wish = wish.Add(b.circleAround(toTarget.Normalized(), distance))
		lead := w.velocity(target).Scale(distance.Div(bulletSpeed))
		tremor := (b.rand.Angle() - fixed.Turn/2) / 24
		in.Aim = AimAt(toTarget.Add(lead).Angle() + tremor)
		if distance < fireRange {
			in.Buttons |= Fire
		}
	}

	for e := range ecs.Query(&w.Lifetimes) {
		c := w.circle(e)
		switch {
		case !here.WithinDistance(c.centre, duelRange) || int(c.Slot) == b.slot:
		case c.Shape != Bullet:
			wish = wish.Add(c.centre.Sub(here).Normalized().Scale(2 * fixed.One))
		case threatens(c.centre.Sub(here), w.velocity(e)) && b.rand.Chance(fixed.One/3):
			in.Buttons |= Dash
		}
	}

	// Rounded to what a keyboard can say: a component is 0 within 30° of an axis.
	wish = wish.Normalized().Scale(2 * fixed.One)
	in.X, in.Y = int8(min(max(wish.X.Int(), -1), 1)), int8(min(max(wish.Y.Int(), -1), 1))
	return in
}

func (b *Bot) circleAround(direction fixed.Vector2, distance fixed.Real) fixed.Vector2 {
	sideways := direction.Perpendicular()
	if b.clockwise {
		sideways = sideways.Neg()
	}
	return sideways.Add(direction.Scale(((distance - duelRange) / 8).Clamp(-2*fixed.One, 2*fixed.One)))
}

func avoidEdges(here fixed.Vector2) fixed.Vector2 {
	inside := fixed.Vector2{X: here.X.Clamp(clearance, Width-clearance), Y: here.Y.Clamp(clearance, Height-clearance)}
	return inside.Sub(here)
}

// threatens reports whether a bullet at this offset from a hull would hit it.
func threatens(offset, velocity fixed.Vector2) bool {
	return offset.Dot(velocity) < 0 && offset.Cross(velocity.Normalized()).Abs() < hullRadius
}
