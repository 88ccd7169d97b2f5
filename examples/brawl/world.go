package brawl

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

const (
	Seats  = 4  // players in further slots only watch
	Nobody = -1 // stands in for a slot
)

// The sizes of a fighter, which is an upright capsule around its position, and of its fist.
const (
	FighterWidth  = 70 * cm
	FighterHeight = 120 * cm
	FistRadius    = 40 * cm
)

// Input is one player's controls during one tick: a stick and three buttons.
type Input struct {
	// X is to the right and Y is up. Only their signs count, so send -1, 0 or 1: an
	// input that seldom changes is seldom mispredicted. The stick aims punches and
	// bombs. Straight down drops through a ledge, and speeds up a fall.
	X, Y int8
	// Jump goes higher while it is held, and works once more in the air.
	Jump bool
	// Punch and Throw repeat while they are held. A punch upward in the air also
	// lifts the fighter, once until it lands or is hit.
	Punch, Throw bool
}

// World is the whole state of a match. To draw it, put each of Things, and each
// fighter that is on stage, at its entity's transform in Space.
type World struct {
	Entities ecs.Entities
	Space    transform.Space2
	Scene    physics.Scene
	Things   ecs.Column[Thing] // all but the fighters
	Events   ecs.Events[Event]
	Fighters [Seats]Fighter // by slot. Seats are taken on tick 1.
	Settings Settings       // with the defaults filled in
	Phase    Phase
	Timer    int32 // until the phase ends. In training it stays 0.
	Winner   int8  // a slot, or Nobody before the end and after a draw

	hits ecs.Cursor // in Scene.Hits
}

// Phase is a part of a match.
type Phase uint8

// The phases, in order.
const (
	Ready    Phase = iota // two seconds in which nobody can move
	Fighting              // until time is up or one fighter is left
	Decided               // a last second, after which the game is over
)

// Fighter is one seat.
type Fighter struct {
	Seated    bool // it takes part, and belongs on the scoreboard
	Bot       bool // no player is present, so a bot plays it
	Name      ecs.Text
	Color     uint8 // below Colors, and unlike that of any other fighter
	Lives     int8  // with the present one; at 0 it is out of the match
	KnockOuts int16 // that it dealt
	Life

	slot  int8
	home  fixed.Vector2
	brain brain
	bomb  ecs.Entity    // zero unless one is in flight
	blast fixed.Vector2 // where the last one went off
}

// Life is the part of a [Fighter] that a knock-out resets.
type Life struct {
	Body     ecs.Entity    // zero unless it is on stage
	Position fixed.Vector2 // of its middle; after a knock-out, where that happened
	Velocity fixed.Vector2 // on top of that of its ground
	Fist     fixed.Vector2 // from Position, and zero unless it is punching
	Facing   int8          // -1 or 1
	Grounded bool
	Damage   int16 // in percent, up to 999

	Freeze  int16 // hit-stop: while a blow holds it still, whether it dealt or took it
	Stun    int16 // after that, while it flies out of control
	Shield  int16 // while nothing hurts it
	Reload  int16 // until it can throw a bomb
	Respawn int16 // until it is back on stage, if it has a life left

	held                Input
	wantJump, wantPunch int16 // a press waits this long for its chance
	coyote              int16 // while it can still jump from the ground that it left
	swing               int16 // until its punch is over
	punch               uint8 // which of the punches that is
	struck              uint8 // a bit for each slot that the punch has hit, and one for crates
	rising              bool  // in a jump that letting go would cut short
	airJump, airLift    bool  // still to be had
	hitBy               int8  // who gets the credit for a knock-out
}

// OnStage reports whether the fighter has a body.
func (f *Fighter) OnStage() bool { return !f.Body.IsZero() }

func (w *World) onStage(yield func(*Fighter) bool) {
	for slot := range w.Fighters {
		if f := &w.Fighters[slot]; f.OnStage() && !yield(f) {
			return
		}
	}
}

func (f *Fighter) wear(p sim.Profile) {
	profile := ParseProfile(p)
	f.Name, f.Color = ecs.NewText(profile.Name), profile.Color
}

// Thing is a box of this size around its entity's transform, or for a bomb a disc.
type Thing struct {
	Kind Kind
	Size fixed.Vector2
	Slot int8  // who threw a bomb or sent a crate flying, or Nobody
	Fuse int16 // until a bomb goes off

	home, travel fixed.Vector2
}

// Kind is a kind of [Thing] or of [Piece].
type Kind uint8

// The kinds.
const (
	Ground Kind = iota // solid and still
	Ledge              // holds only what comes from above
	Lift               // a ledge that moves to and fro
	Bridge             // as a piece the whole span, and as a thing one plank of it
	Crate              // hurts when it is sent flying, and comes back if it is lost
	Bomb
)

// Event is something that deserves a sound or a spark. It holds no place and no
// strength, which a rollback would change a little, so rollback.Effects knows it
// again and tells it once. [World.Where] has the place, and Fighter.Stun the strength.
type Event struct {
	Kind EventKind
	Slot int8 // whom it is about
	By   int8 // who dealt a Hit or a KnockedOut, or Nobody
}

// EventKind says what an [Event] was.
type EventKind uint8

// The kinds of event.
const (
	Jumped EventKind = iota
	AirJumped
	Landed
	Swung    // began a punch
	Hit      // by a fist, a blast or a crate
	CrateHit // punched a crate
	Threw
	Exploded   // Slot's bomb, with a reach of BlastRadius
	KnockedOut // start a kill-cam when this is confirmed
	Respawned
	Began // the fight; Slot is Nobody
	Won   // Slot is the winner, or Nobody after a draw
)

// Events returns a world's events, for rollback.NewEffects.
func Events(w *World) *ecs.Events[Event] { return &w.Events }

// Where returns the place of an event of the last few ticks. That of a knock-out is
// outside the picture.
func (w *World) Where(e Event) fixed.Vector2 {
	if e.Slot == Nobody {
		return fixed.Vector2{}
	}
	f := &w.Fighters[e.Slot]
	switch e.Kind {
	case Jumped, AirJumped, Landed:
		return f.Position.Sub(fixed.Vector2{Y: FighterHeight / 2})
	case Swung, CrateHit:
		return f.Position.Add(f.Fist)
	case Exploded:
		return f.blast
	}
	return f.Position
}

func (w *World) tell(kind EventKind, f *Fighter) {
	w.Events.Send(Event{Kind: kind, Slot: f.slot, By: Nobody})
}
