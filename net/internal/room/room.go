// Package room is the server's side of one match, as a state machine: the
// driver brings the time and the bytes, and the room writes to links. It turns
// inputs into confirmed ticks, compares checksums, and moves snapshots.
//
// A Room is not safe for concurrent use. Work that takes long (the referee,
// compression) goes through Config.Go.
package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/net/internal/wire"
)

type phase uint8

const (
	lobby   phase = iota
	playing       // ticks are being confirmed
	closing       // the last tick is known; checksums, evidence and repairs are awaited
	ended         // the result is being handed out
)

// Room is one match.
type Room struct {
	config Config
	shape  wire.Shape
	schedule
	phase      phase
	phaseSince time.Duration

	visited bool
	sound   bool // config.Game.Schema describes the game
	seats   []seat
	members []*Member // in order of arrival; closed ones leave on the next Advance
	log     ring.Ring[entry]
	pause   pause

	pending []*command // handed out, and waiting for a tick
	lastID  int64      // of commands, requests and transfers
	spread  time.Duration

	closed   int64 // the newest tick that takes no more votes
	settled  int64 // the newest tick whose checksum is decided
	referee  referee
	inquests []*inquest
	supply   supply

	result wire.Result
	stats  Stats

	codec wire.Codec
	buf   []byte
	ids   []int64
}

// New returns an empty room.
func New(c Config, now time.Duration) (*Room, error) {
	if err := cmp.Or(c.Check(), c.checkGame()); err != nil {
		return nil, err
	}
	c = c.withDefaults()
	// The room speaks once a tick, which its clients must not take for silence.
	c.Timeout = max(c.Timeout, wire.At(4).Duration(c.Game.TickRate))
	r := &Room{
		config: c, shape: wire.Shape{Slots: c.Setup.Slots, InputSize: c.Game.InputSize},
		schedule: newSchedule(c.Game.TickRate, now), phaseSince: now, seats: make([]seat, c.Setup.Slots),
	}
	for slot := range r.seats {
		r.seats[slot].slot = slot
	}
	r.learnSchema(&c.Game)
	*r.log.Push() = entry{tick: r.shape.Zero()}
	return r, nil
}

// Due returns when Advance is next needed. Rooms of one tick rate that share a
// clock are due at the same instants.
func (r *Room) Due() time.Duration { return r.due }

// Advance does what has become due.
func (r *Room) Advance(now time.Duration) {
	if now < r.due {
		return
	}
	r.stats.Lateness = now - r.due
	r.setTime(now)
	r.nextBeat()
	r.members = slices.DeleteFunc(r.members, func(m *Member) bool { return m.closed })
	r.expire()
	if r.phase == lobby {
		r.gather()
	}
	r.handOut()
	r.confirm()
	r.settle()
	r.investigate()
	r.supplySnapshots()
	r.conclude()
	for _, m := range r.members {
		r.serve(m)
	}
	r.trim()
}

// Game returns the room's game, with the best schema that it has been given.
func (r *Room) Game() match.Game { return r.config.Game }

// learnSchema keeps the first schema that fits the game's fingerprint, so that
// one player cannot make everyone's replay and reports unreadable. None is
// refused, since a newer engine may have a form that this server cannot read.
func (r *Room) learnSchema(g *match.Game) {
	if r.sound {
		return
	}
	if s, err := schema.Parse(g.Schema); err == nil && s.Fingerprint() == g.Fingerprint {
		r.config.Game.Schema, r.sound = g.Schema, true
	}
}

// Forsaken reports whether the room is for another game than g only because of
// players who have left it before the start.
func (r *Room) Forsaken(g *match.Game) bool {
	_, spectators := r.census()
	held := r.findSeat(func(s *seat) bool { return s.taken && !s.leaving })
	return r.phase == lobby && spectators == 0 && held == nil && r.config.Game.Mismatch(g) != nil
}

// Setup returns what Init gets.
func (r *Room) Setup() match.Setup { return r.config.Setup }

// MaxFrame returns the longest message that a member may send.
func (r *Room) MaxFrame() int { return max(r.config.MaxCommand, wire.MaxChunk) + wire.FrameSlack }

// Stats returns the counters.
func (r *Room) Stats() Stats {
	s := r.stats
	s.Tick = r.confirmed()
	s.Players, s.Spectators = r.census()
	return s
}

// census counts those who are connected.
func (r *Room) census() (players, spectators int) {
	for _, m := range r.members {
		switch {
		case m.closed:
		case m.seat != nil:
			players++
		default:
			spectators++
		}
	}
	return players, spectators
}

func (r *Room) enter(p phase) { r.phase, r.phaseSince = p, r.now }

func (r *Room) newID() int64 {
	r.lastID++
	return r.lastID
}

func (r *Room) event(e Event) {
	if r.config.Hooks.Event != nil {
		r.config.Hooks.Event(e)
	}
}
