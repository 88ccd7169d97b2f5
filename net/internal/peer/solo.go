package peer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// Solo is a match whose players all sit at one machine. It confirms its own ticks, the
// same that a room would for those inputs. It has no room in it because a room's whole
// work is to wait for others, and because none can stand still unseen or go back.
type Solo[W any, I comparable] struct {
	game     sim.Game[W, I]
	runner   *match.Runner
	inputs   *bind.Codec[I]
	config   Config
	seed     func() uint64
	watchers []rollback.Watcher[W]

	setup     match.Setup
	edition   int64  // of its settings
	local     uint64 // the players' slots
	slots     []int
	latches   []latch
	data      loader
	news      news
	roster    *Roster // nil after a change
	speed     wire.Speed
	at        time.Duration // of the latest Update
	rematches int
	err       error
	left      bool // err is nil if that was after the end

	round[W, I]
}

// round is a Solo's part in one match. A rematch starts it afresh.
type round[W any, I comparable] struct {
	phase   wire.Phase // Lobby, Running, Paused or Ended
	ready   bool
	session *rollback.Session[W, I]
	cast    cast
	stats   Stats

	ahead      wire.Position // of the newest tick
	steps      int           // ticks that are due whatever the time
	wantsPause bool
	paused     bool // as the frames tell it, which at speed 0 is ahead of the ticks
	commands   []match.Command
	cost       int
	returnTo   *Moment     // for the next Update
	unrecorded *match.Save // from which the next tick begins a replay

	tick  match.Tick
	typed sim.Tick[I]
}

// Moment is one that a Solo can return to.
type Moment struct {
	*match.Save
	paused bool // as in round
}

// NewSolo returns a match that starts on the first Update that has the game's data, unless
// it has a lobby. seed draws those that c leaves open.
func NewSolo[W any, I comparable](g sim.Game[W, I], c Config, seed func() uint64) (*Solo[W, I], error) {
	runner, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	if err := c.check(match.MaxSlots); err != nil {
		return nil, err
	}
	c = c.withDefaults(g.TickRate)
	codec, _ := bind.NewCodec[I]() // the game is valid
	players := len(c.Profiles)
	s := &Solo[W, I]{
		game: g, runner: runner, inputs: codec, config: c, seed: seed, edition: 1, speed: wire.NormalSpeed,
		setup: match.Setup{Seed: c.Wish.Seed, Slots: cmp.Or(c.Wish.Slots, max(cmp.Or(c.Wish.Players, 2), players)), Settings: c.Wish.Settings},
		data:  loader{load: runner.Load, run: c.Go},
	}
	switch {
	case players > s.setup.Slots:
		return nil, fmt.Errorf("Slots is %d, too few for %d local players", s.setup.Slots, players)
	case c.Save != nil:
		s.cast.restore(c.Save)
	case c.SavedSlots != 0:
		return nil, errors.New("SavedSlots needs a save to load")
	default:
		s.setup.Seed = cmp.Or(s.setup.Seed, seed())
	}
	s.local = wire.Pick(players, 1<<s.setup.Slots-1, c.wanted(), s.cast.held)
	s.slots = wire.Slots(s.local)
	s.setup.Profiles = make([]match.Profile, s.setup.Slots)
	for i, slot := range s.slots {
		s.setup.Profiles[slot].Claimed = c.Profiles[i]
		s.latches = append(s.latches, newLatch(codec.Fields()))
	}
	return s, nil
}

// Update is as a Peer's. An input is in the first tick that follows it.
func (s *Solo[W, I]) Update(now time.Duration, in ...I) (Frame[W], error) {
	elapsed := min(now-s.at, time.Minute)
	s.at = now
	feed(s.latches, s.inputs, in)
	// The world that a match starts from, or returns to, gets a frame of its own.
	switch {
	case s.err != nil:
	case s.phase == wire.Lobby:
		s.err = s.gather()
	case s.returnTo != nil:
		s.err = s.restore(s.returnTo)
	default:
		s.err = s.play(elapsed)
	}
	f := Frame[W]{Blend: 1, Paused: s.phase == wire.Paused, Over: s.phase == wire.Ended, Events: s.news.take()}
	if s.session != nil {
		f.Previous, f.Current = s.session.Worlds()
		f.Tick, f.Correction = s.session.Tick(), s.session.Correction()
		if f.Over {
			f.Previous = f.Current
		} else if s.ahead < standing {
			f.Blend = float64(s.ahead) / float64(wire.Tick)
		}
	}
	return f, s.err
}

// gather starts the match once nothing is lacking.
func (s *Solo[W, I]) gather() (err error) {
	edition := s.edition
	s.data.want(edition, s.setup.Settings, func() {
		if s.config.Lobby && edition == s.edition {
			s.news.refuse(0, s.Slot(), wire.ForSetup, wire.Reason(s.data.failure.Error()))
		}
	})
	if s.data.failed == edition && !s.config.Lobby {
		return s.data.failure
	}
	if !s.data.has(edition) || s.config.Lobby && !s.ready {
		return nil
	}
	s.setup.Data, s.setup.DataHash = s.data.data, s.data.data.Hash
	if s.session, err = rollback.New(s.game, bind.Match(s.setup), rollback.Config{Slot: s.Slot(), KeepBytes: 1}); err != nil {
		return err
	}
	for _, w := range s.watchers {
		s.session.Watch(w)
	}
	from := s.config.Save
	if from == nil {
		_, w := s.session.Worlds()
		from = &match.Save{Checksum: sim.Checksum(w), Snapshot: sim.Encode(w)}
	}
	s.news.tellFirst(Started, from.Tick, s.Slot())
	return s.restore(&Moment{from, from.Paused})
}

// restore has the match go on from a save of it, or from its tick 0.
func (s *Solo[W, I]) restore(m *Moment) error {
	from := m.Save
	if err := s.session.Rewind(from.Tick, from.Snapshot, from.Checksum); err != nil {
		return err
	}
	s.cast.restore(from)
	s.returnTo, s.unrecorded, s.ahead, s.paused = nil, from, standing, m.paused
	s.stats.Checksum = from.Checksum
	for i := range s.latches {
		s.latches[i].forget()
	}
	s.settle()
	return nil
}
