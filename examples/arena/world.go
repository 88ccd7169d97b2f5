package arena

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// The field runs from (0, 0) to (Width, Height), and things bounce off its
// edges. Renderers put the origin at the top left.
const (
	Width  = 128 * fixed.One
	Height = 72 * fixed.One
)

// The rules that a scoreboard shows.
const (
	MaxShips   = 8 // players in further slots have no ship
	MaxHealth  = 4
	KillScore  = 10
	RoundScore = 100
)

// Nobody stands in for a slot.
const Nobody = -1

// World is the whole state of a match. To draw it, range over Bodies and put
// each at its transform in Space.Globals.
type World struct {
	Entities  ecs.Entities
	Space     transform.Space2
	Bodies    ecs.Column[Body]   // of every entity
	Motions   ecs.Column[Motion] // of every entity
	Fenced    ecs.Column[Fenced]
	Lifetimes ecs.Column[Lifetime] // of bullets and pickups
	Asteroids ecs.Column[Asteroid]
	Hits      ecs.Events[Hit]
	Ships     [MaxShips]Ship // by slot
	Round     Round
	Rand      sim.Rand
}

// Body is what an entity looks like. It collides as a circle, and its front is
// its local +X.
type Body struct {
	Radius fixed.Real
	Shape  Shape
	Slot   int8 // whose it is, or Nobody
}

// Shape is a kind of entity.
type Shape uint8

// The shapes, from the back of the picture to its front.
const (
	Dust Shape = iota
	Rock
	RepairPickup // restores health
	SpreadPickup // three bullets a shot, for a while
	Hull
	Turret
	Shield
	Bullet
)

// Motion is what a tick adds to an entity's local transform.
type Motion struct {
	Velocity fixed.Vector2
	Spin     fixed.Angle
}

// Fenced makes an entity bounce when it is within Margin of an edge.
type Fenced struct{ Margin fixed.Real }

// Lifetime is how many more ticks an entity lasts.
type Lifetime struct{ Ticks int16 }

// Asteroid is a rock that breaks in two, unless its Size is 1.
type Asteroid struct{ Size, Health int8 }

// Ship is one slot's ship and score. Its timers count ticks down to 0.
type Ship struct {
	Hull, Turret, Shield ecs.Entity // zero unless the ship is flying

	Seated  bool // a player has the slot, and belongs on the scoreboard
	Present bool // that player is connected
	Health  int8
	Score   int32 // in this round
	Wins    int32 // rounds

	Respawn  int16 // until it flies again
	Immune   int16 // while it takes no damage
	Reload   int16
	Recharge int16 // of the dash
	Spread   int16 // while it fires three bullets
}

// Flying reports whether the ship is on the field.
func (s *Ship) Flying() bool { return !s.Hull.IsZero() }

// Round is the round being played.
type Round struct {
	Number     int32 // from 1
	LastWinner int8  // of the round before, or Nobody
	Began      int64 // the tick on which that one ended
}

// Hit is something that deserves a spark or a sound. Its place is in whole
// units, so that a rollback which shifts it slightly leaves the same event.
type Hit struct {
	Kind HitKind
	Slot int8 // whose ship, shield or pickup; for a rock, who shot it
	X, Y int16
}

// HitKind says what a [Hit] was.
type HitKind uint8

// The kinds of hit.
const (
	RockChipped HitKind = iota
	RockBroken
	ShipDamaged
	ShipDestroyed
	Deflected
	PickedUp
)

// Hits returns a world's hits, for rollback.NewEffects.
func Hits(w *World) *ecs.Events[Hit] { return &w.Hits }

func forgetHits(w *World, _ *tick) { w.Hits.Advance() }

func (w *World) report(kind HitKind, slot int8, at fixed.Vector2) {
	w.Hits.Send(Hit{Kind: kind, Slot: slot, X: int16(at.X.Int()), Y: int16(at.Y.Int())})
}

// spawn gives every entity the same three rows, which keeps those columns in
// one order and their join at its fastest.
func (w *World) spawn(at transform.Transform2, b Body, m Motion) ecs.Entity {
	e := w.Entities.Spawn()
	w.Space.Locals.Put(e, at)
	w.Bodies.Put(e, b)
	w.Motions.Put(e, m)
	return e
}

func (w *World) spawnChild(parent ecs.Entity, offset fixed.Vector2, b Body, m Motion) ecs.Entity {
	e := w.spawn(transform.At(offset), b, m)
	w.Space.Parents.Put(e, ecs.Parent{Entity: parent})
	return e
}

// position returns the place of an entity that has no parent.
func (w *World) position(e ecs.Entity) fixed.Vector2 {
	t, _ := w.Space.Locals.Get(e)
	return t.Translation
}

func (w *World) velocity(e ecs.Entity) fixed.Vector2 {
	m, _ := w.Motions.Get(e)
	return m.Velocity
}

func (w *World) setVelocity(e ecs.Entity, v fixed.Vector2) {
	m, _ := w.Motions.Get(e)
	m.Velocity = v
	w.Motions.Put(e, m)
}

func polar(length fixed.Real, a fixed.Angle) fixed.Vector2 {
	return a.Direction().Scale(length)
}

func randomPlace(r *sim.Rand, margin fixed.Real) fixed.Vector2 {
	return fixed.Vector2{X: r.RealBetween(margin, Width-margin), Y: r.RealBetween(margin, Height-margin)}
}
