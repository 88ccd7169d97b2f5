// Package rollback runs a game ahead of its confirmed ticks, and re-simulates
// it when a prediction was wrong.
//
// A [Session] is a state machine without a clock or a network. Package
// net/client drives one for you; use it directly only to bring a transport of
// your own. [Effects] tells a game which of its events really happened, and a
// [Correction] what a rollback has moved.
package rollback

import (
	"cmp"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

const (
	maxWindow        = 1024
	defaultKeepBytes = 128 << 20
	frameOverhead    = 1 << 10 // bytes, roughly, so that tiny worlds have a bound too
)

// Config says whose session it is and how far it may run ahead.
type Config struct {
	// Slot is the local player's, or -1 for a spectator.
	Slot int
	// Window is how many ticks may be predicted, at most 1024. 0 is lockstep.
	Window int
	// KeepBytes bounds the memory for verified worlds that wait for
	// [Session.Agree]. 0 means 128 MiB. The worlds in the window are extra.
	KeepBytes int
}

// Session is one peer's simulation of a match. A tick is confirmed once the
// session knows its real inputs, verified once it was simulated with them and
// hashed, and agreed once the other peers had the same checksum.
//
// A Session is not safe for concurrent use.
type Session[W any, I comparable] struct {
	game   sim.Game[W, I]
	plan   *state.Plan[W]
	config Config
	slots  int
	data   sim.Data
	match  sim.Match

	live     *W // Step always runs on this world; history holds its snapshots
	history  history[W, I]
	shown    *state.Lender[W] // has the caches of the snapshots that the game reads
	inputs   inputs[I]
	verified int64
	watchers []Watcher[W]
	clocks   *clocks // of a Stopwatch, or nil

	recheck bool  // inputs have changed since the predictions were compared with them
	blocked bool  // the next predicted tick panicked; wait for a confirmed one
	err     error // a fault on a confirmed tick

	streak int   // of rollbacks from the newest verified world
	gapEnd int64 // predicted ticks before this one get no snapshot

	scratch   sim.Tick[I]
	checksums []uint64
}

// New returns a session at tick 0. It loads the game's data, unless m has it.
func New[W any, I comparable](g sim.Game[W, I], m sim.Match, c Config) (*Session[W, I], error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	setup := bind.Setup(m)
	if err := setup.LoadData(bind.Loader(&g)); err != nil {
		return nil, err
	}
	live, over, err := bind.Init(&g, setup)
	switch {
	case err != nil:
		return nil, err
	case c.Slot < -1 || c.Slot >= m.Slots:
		return nil, fmt.Errorf("Config.Slot is %d; use 0 to %d, or -1 to watch", c.Slot, m.Slots-1)
	case c.Window < 0 || c.Window > maxWindow:
		return nil, fmt.Errorf("Config.Window is %d; use 0 to %d", c.Window, maxWindow)
	case c.KeepBytes < 0:
		return nil, fmt.Errorf("Config.KeepBytes is %d; use a size, or 0 for the default", c.KeepBytes)
	}
	c.KeepBytes = cmp.Or(c.KeepBytes, defaultKeepBytes)
	plan, _ := state.For[W]() // validated above
	s := &Session[W, I]{game: g, plan: plan, config: c, slots: m.Slots, data: sim.Data(setup.Data), live: live, shown: plan.NewLender()}
	s.match, s.history.keeper = bind.Match(setup), plan.NewKeeper()
	s.inputs = inputs[I]{guess: g.Predict, local: make([]*localInputs[I], m.Slots)}
	s.restart(0, over)
	return s, nil
}

// Load replaces the simulation with the snapshot of an agreed tick, for a late
// join or a repair. Confirm continues from the tick after it. A snapshot that
// is damaged or has another checksum is an error, and changes nothing.
//
// The match goes on as it was, so [Effects] does not tell again of the ticks
// that a repair goes back over. To play them anew, use [Session.Rewind].
func (s *Session[W, I]) Load(tick int64, snapshot []byte, checksum uint64) error {
	if tick < 0 || tick > match.MaxTick {
		return fmt.Errorf("a snapshot cannot be of tick %d", tick)
	}
	w, err := s.plan.Decode(snapshot)
	if err != nil {
		return err
	}
	if got := s.plan.Checksum(w, w); got != checksum {
		return fmt.Errorf("the snapshot of tick %d has checksum %016x, not the agreed %016x", tick, got, checksum)
	}
	over, err := bind.Over(&s.game, w, tick)
	if err != nil {
		return err
	}
	s.live = w
	s.restart(tick, over)
	for _, watcher := range s.watchers {
		watcher.skipTo(tick)
	}
	return nil
}

// Rewind is [Session.Load] for a return that the players mean, such as to a
// saved game or a checkpoint. Whatever followed the tick is forgotten: the local
// inputs and the hints are dropped, and [Effects] cancels its predictions and tells
// of each tick from here on as if it were new.
func (s *Session[W, I]) Rewind(tick int64, snapshot []byte, checksum uint64) error {
	if err := s.Load(tick, snapshot, checksum); err != nil {
		return err
	}
	s.inputs.forgetLocal()
	clear(s.inputs.hints)
	for _, watcher := range s.watchers {
		watcher.rewind(tick)
	}
	return nil
}

func (s *Session[W, I]) restart(tick int64, over bool) {
	s.shown.Recall()
	s.history.restart(tick)
	s.inputs.restart(tick)
	s.verified, s.blocked, s.err = tick, false, nil
	f := s.history.Push()
	f.over = over
	s.history.keep(s.live)
	s.plan.Checksum(f.world, s.live) // the audit needs the hashes of its pages
}

// SetInput gives the local player's input for a tick. A tick without one is
// predicted like a remote player's.
func (s *Session[W, I]) SetInput(tick int64, in I) {
	if s.config.Slot >= 0 {
		s.SetInputOf(s.config.Slot, tick, in)
	}
}

// SetInputOf is [Session.SetInput] for any slot, so that several players can
// share a machine. It panics if the match has no such slot.
func (s *Session[W, I]) SetInputOf(slot int, tick int64, in I) {
	if slot < 0 || slot >= s.slots {
		panic(fmt.Sprintf("rollback: an input for slot %d, in a match of %d slots", slot, s.slots))
	}
	if tick > s.Confirmed() {
		s.inputs.setLocal(slot, tick, in)
		s.recheck = s.recheck || tick <= s.Tick()
	}
}

// Confirm queues the tick after [Session.Confirmed]. It copies t, but for the
// data of its commands, which must not change afterwards. t.Data is ignored.
func (s *Session[W, I]) Confirm(t *sim.Tick[I]) error {
	switch {
	case t.Number != s.Confirmed()+1:
		return fmt.Errorf("tick %d cannot be confirmed after tick %d", t.Number, s.Confirmed())
	case len(t.Players) != s.slots:
		return fmt.Errorf("tick %d has %d players, and the match has %d slots", t.Number, len(t.Players), s.slots)
	case len(t.Profiles) > s.slots:
		return fmt.Errorf("tick %d has %d profiles, and the match has %d slots", t.Number, len(t.Profiles), s.slots)
	}
	s.inputs.confirm(t)
	s.recheck, s.blocked = true, false
	return nil
}

// Agree says that the other peers had the same checksums up to this verified
// tick. Until then the session keeps each verified world as evidence, because
// a fault that is not deterministic will not show again in a re-simulation.
func (s *Session[W, I]) Agree(tick int64) {
	s.history.agreed = max(s.history.agreed, min(tick, s.verified))
	s.history.dropBefore(min(s.history.agreed, s.Tick()-1))
}

// Watch shows w every tick that is simulated from now on.
func (s *Session[W, I]) Watch(w Watcher[W]) {
	w.attach(s)
	w.skipTo(s.verified)
	s.watchers = append(s.watchers, w)
}

// Tick returns the newest tick that was simulated.
func (s *Session[W, I]) Tick() int64 { return s.history.End - 1 }

// Confirmed returns the newest tick that was confirmed or loaded.
func (s *Session[W, I]) Confirmed() int64 { return s.inputs.newest() }

// Verified returns the newest tick that was simulated with confirmed inputs.
func (s *Session[W, I]) Verified() int64 { return s.verified }

// Oldest returns the newest agreed tick whose world is kept. It is where a
// desync report or another peer's join can start.
func (s *Session[W, I]) Oldest() int64 {
	if s.history.Has(s.history.agreed) {
		return s.history.agreed
	}
	return s.history.anchorTick
}

// Over reports whether the game says that the verified world is over.
func (s *Session[W, I]) Over() bool { return s.history.At(s.verified).over }

// Worlds returns the newest world and the one before it, to draw between. Both
// are the same when there is no earlier one. They are read-only, and valid
// until the next call of Advance, Agree, Load or Rewind.
//
// Each of the two takes over the caches of the world that last had its place, so
// a query costs what has changed since the last frame.
func (s *Session[W, I]) Worlds() (previous, current *W) {
	current = s.shown.Lend(s.history.At(s.Tick()).world)
	return s.shown.Lend(s.history.At(max(s.Tick()-1, s.history.First)).world), current
}

// World returns the world of a verified tick on the terms of [Session.Worlds],
// or nil if it is not kept.
func (s *Session[W, I]) World(tick int64) *W {
	if tick > s.verified {
		return nil
	}
	s.Worlds() // they are lent first, so that each always gets its own caches back
	return s.shown.Lend(s.history.world(tick))
}
