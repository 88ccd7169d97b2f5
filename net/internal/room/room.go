// Package room is the server's side of a match and its rematches, as a state machine: the
// driver brings the time and the bytes, and the room writes to links. It turns
// inputs into confirmed ticks, compares checksums, and moves snapshots.
//
// A [Room] joins small parts, each with invariants and tests of its own:
//
//	roster       who is here, in which seat and state (seat.go has the life of a seat)
//	tickLog      the confirmed ticks
//	tally        the votes on their checksums
//	commandPool  the commands on their way to a tick
//	supply       snapshots for joins and repairs
//	circle       the players who are introduced to each other, for direct inputs
//	downlink     the ticks on their way to one connection
//
// phase.go has the life of the room itself. lobby.go, origin.go, asks.go, pace.go,
// testimony.go and rematch.go have what surrounds a match, and fleet.go what lets it move.
//
// A Room is not safe for concurrent use. Work that takes long (the referee,
// compression) goes through Config.Go.
package room

import (
	"cmp"
	"crypto/rand"
	"maps"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Room is the place of one match at a time.
type Room struct {
	config Config
	schedule
	phase      wire.Phase
	phaseSince time.Duration
	advancedAt time.Duration

	visited bool
	sound   bool          // config.Game.Schema describes the game
	needs   wire.Features // a client that lacks one is refused
	banned  map[string]*wire.Error
	roster  roster
	lobby   lobby
	pace    pace
	circle  circle

	match     int64  // counts those before this one
	noRematch string // why there will be none, if that is known
	stopped   bool   // nobody may linger

	// These are of one match.
	term       term
	muster     *muster // nil unless the room waits for a match to move here
	origin     origin
	allowances map[string]*allowance
	starters   uint64 // those whose profiles Init gets, until tick 1
	log        tickLog
	tally      tally
	commands   commandPool
	supply     supply
	pause      pause
	referee    *referee
	inquests   []*inquest
	result     wire.Result

	transfers int64 // counts those to clients
	stats     Stats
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
		config: c, schedule: newSchedule(c.Game.TickRate, now), roster: newRoster(c.Setup.Slots),
		needs: c.needs(), banned: map[string]*wire.Error{}, lobby: lobby{edition: 1}, pace: pace{wanted: c.Speed},
	}
	if c.NextSeed == nil {
		r.noRematch = noRematch
	}
	r.roster.edition++ // so that even a client of an empty room is sent one
	r.clearMatch(c.Origin)
	r.learnSchema(&c.Game)
	return r, nil
}

// clearMatch makes ready for a match.
func (r *Room) clearMatch(from Origin) {
	c := &r.config
	r.origin = origin{Origin: from, brought: from.Tick > 0 && from.World == nil, hold: c.Timeout + c.Hold}
	r.log, r.tally = newTickLog(wire.Shape{Slots: c.Setup.Slots, InputSize: c.Game.InputSize}, from.Saved), newTally(from.Tick)
	r.roster.clear(from.Saved)
	r.beginTerm(rand.Text(), 1)
	r.shift = r.stride() - from.Tick
	r.commands, r.supply, r.pause, r.referee = commandPool{}, supply{limit: c.MaxSnapshot}, pause{by: -1}, new(referee)
	r.result, r.stats.Started, r.lobby.forced, r.pace.slowest = wire.Result{}, false, false, nil
	r.allowances = map[string]*allowance{}
	maps.DeleteFunc(r.banned, func(_ string, why *wire.Error) bool { return why.Code == wire.Limit }) // for a ration
	r.runAt(r.pace.wanted)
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
	elapsed := r.awake - r.advancedAt
	r.advancedAt = r.awake

	if r.muster != nil {
		r.gatherMuster()
	}
	r.callRoll(elapsed)
	if r.muster != nil || r.term.moved {
		return
	}
	r.roster.sweep()
	r.expire(elapsed)
	r.expireKept(elapsed)
	if r.phase == wire.Lobby {
		r.awaitOrigin()
	}
	if r.phase == wire.Lobby {
		r.gather()
	}
	r.handOut()
	r.admitCaughtUp()
	r.endPause(elapsed)
	r.follow()
	r.confirm()
	r.watchLag(elapsed)
	r.rescueAnchor(elapsed)
	r.settle()
	r.investigate()
	r.supplySnapshots(elapsed)
	r.conclude()
	r.offerRematch()
	r.renew()
	for c := range r.roster.conns() {
		r.serve(c)
	}
	r.acquaint()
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

// Forsaken reports whether the room is for another game or save than a hello's only
// because of players who have left it before the start.
func (r *Room) Forsaken(h *wire.Hello) bool {
	_, spectators := r.roster.census()
	otherSave := r.origin.World == nil && (r.origin.Tick > 0 || h.Saved.Tick > 0)
	return r.phase == wire.Lobby && spectators == 0 && !r.roster.occupied() && (otherSave || r.config.Game.Mismatch(&h.Game) != nil)
}

// Rules returns the room's Config, with its defaults.
func (r *Room) Rules() Config { return r.config }

// Setup returns what Init gets.
func (r *Room) Setup() match.Setup { return r.config.Setup }

// MaxFrame returns the longest message that a client may send.
func (r *Room) MaxFrame() int {
	if r.muster != nil {
		return wire.MaxFrame // the rules have yet to come
	}
	return max(r.config.MaxCommand, wire.MaxChunk) + wire.FrameSlack
}

// Stats returns the counters.
func (r *Room) Stats() Stats {
	s := r.stats
	s.Phase, s.Tick, s.Speed = r.phase, r.log.newest(), r.speed
	s.Adrift = !r.term.quorum.holds
	s.Players, s.Spectators = r.roster.census()
	return s
}

func (r *Room) newTransfer() int64 {
	r.transfers++
	return r.transfers
}

func (r *Room) event(e Event) {
	if r.config.Hooks.Event != nil {
		r.config.Hooks.Event(e)
	}
}
