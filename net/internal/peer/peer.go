// Package peer is the client's side of a match, as a state machine: the driver
// brings the time, the bytes and the player's input, and the peer writes to a
// link. It keeps pace with the room, runs the rollback session, and deals with
// commands, snapshots and lost connections.
//
// A [Peer] joins small parts:
//
//	line       the link, and the silences on it (connect.go has its life)
//	route      the servers to look for the match at
//	passport   what they need to take it over
//	stream     the room's records, put in order
//	clockSync  where the room's schedule stands
//	pacer      which tick gets the input, and which is shown
//	latch      inputs of frames into inputs of ticks
//	uplink     those on their way to the room
//	hints      and straight to other players, and theirs
//	checksums, commands, asks, transfers: what else is sent
//	lobby      the roster and the settings
//	loader     the game's data for those
//	cast       who holds which slot, for a save
//	news       the events of the next frame
//
// A [Solo] plays without a room, with the same latch, loader, cast and news.
//
// Neither is safe for concurrent use. Only Update runs the game or changes
// a world, so the game may draw while the driver calls the other methods.
package peer

import (
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// Peer is one player or spectator of one match.
type Peer[W any, I comparable] struct {
	game     sim.Game[W, I]
	runner   *match.Runner
	inputs   *bind.Codec[I]
	config   Config
	watchers []rollback.Watcher[W]

	line      line
	route     route
	joined    bool // it has been welcomed at least once
	welcome   wire.Welcome
	fences    [wire.Lanes]int64 // the match that the room speaks of, on each lane
	parting   parting
	partingAt time.Duration
	updated   bool // Update has been called
	updatedAt time.Duration

	err      error
	outdated error // why version 2 was refused, if it was

	sync    clockSync
	latches []latch // one for each local player
	slots   []int
	asks    asks
	lobby   lobby
	data    loader
	cast    cast
	news    news
	hints   hints
	stake[W, I]

	stats   Stats
	stalled wire.Position
	typed   sim.Tick[I]
}

// stake is a peer's part in one match. A rematch starts it afresh.
type stake[W any, I comparable] struct {
	admitted int64 // the room's newest tick at the first welcome
	start    *wire.Start

	session  *rollback.Session[W, I] // made by Update
	hasWorld bool                    // the session is of this match, at some tick
	saved    []byte                  // the snapshot of a save, until the recording begins with it
	loadedAt int64                   // the tick from which it started
	keptUpAt int64                   // the newest verified tick at which it was not far behind
	begun    bool                    // a world has been shown

	stream     stream
	pacer      pacer
	uplink     uplink
	checksums  checksums
	commands   commands
	passport   passport[W]
	transfers  transfers
	unloadable error // why the latest snapshot was declined, if it was

	result *wire.Result
	over   bool // the client has reached the result, and has no quarrel with it
	again  bool // it has asked for a rematch
}

// New returns a peer that waits for Connect.
func New[W any, I comparable](g sim.Game[W, I], c Config) (*Peer[W, I], error) {
	runner, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	if err := c.check(wire.MaxLocalPlayers); err != nil {
		return nil, err
	}
	codec, err := bind.NewCodec[I]()
	if err != nil {
		return nil, err
	}
	p := &Peer[W, I]{game: g, runner: runner, inputs: codec, config: c.withDefaults(g.TickRate), welcome: wire.Welcome{Slot: -1}}
	for range p.config.Profiles {
		p.latches = append(p.latches, newLatch(codec.Fields()))
	}
	p.route.servers = []string{c.URL}
	p.line.codec.V1, p.data = c.V1, loader{load: runner.Load, run: c.Go}
	return p, nil
}

// State returns that of the connection.
func (p *Peer[W, I]) State() State { return p.line.state }

// Err returns why the peer has stopped, or nil.
func (p *Peer[W, I]) Err() error { return p.err }

// Slot returns the first local player's slot: -1 for a spectator, and before the welcome.
func (p *Peer[W, I]) Slot() int { return p.welcome.Slot }

// Game returns the game's identity.
func (p *Peer[W, I]) Game() match.Game { return p.runner.Game }

// SetDelay changes Config.Delay and Config.MaxDelay. The picture slews to it.
func (p *Peer[W, I]) SetDelay(delay, maxDelay int) error {
	if err := checkDelay(delay, maxDelay); err != nil {
		return err
	}
	p.config.Delay, p.config.MaxDelay = delay, maxDelay
	return nil
}

// Watch shows w every tick that is simulated from now on.
func (p *Peer[W, I]) Watch(w rollback.Watcher[W]) {
	p.watchers = append(p.watchers, w)
	if p.session != nil {
		p.session.Watch(w)
	}
}

// Stats returns the counters and the estimates.
func (p *Peer[W, I]) Stats() Stats {
	s := p.stats
	s.RoundTrip, s.Jitter, s.Loss = p.sync.roundTrip, p.sync.jitter, p.sync.loss()
	s.Delay = int((p.pacer.delay + wire.Tick/2).Floor())
	s.Confirmed, s.Agreed = p.stream.tick.Number, p.checksums.agreed
	s.StalledTicks = p.stalled.Ceil()
	s.SentBytes, s.ReceivedBytes = p.line.sentBytes, p.line.receivedBytes
	s.Progress, s.DirectPeers = p.progress(), p.hints.heard(p.line.now)
	return s
}

// progress returns what the client waits for before it can follow the match.
func (p *Peer[W, I]) progress() Progress {
	t, verified, newest := p.transfers.progress, p.stats.Verified, p.stream.newest
	switch {
	case !p.joined || p.result != nil || p.config.Look:
	case t.Stage != Ready && (t.Stage != Fetching || !p.stream.flowing || p.checksums.lost):
		return t
	case !p.stream.flowing || p.checksums.lost:
		return Progress{Stage: Fetching}
	case p.behind():
		return Progress{CatchingUp, verified - p.keptUpAt, newest - p.keptUpAt}
	}
	return Progress{}
}

// behind reports whether it will take the game more than two frames to reach the
// room's newest tick. Those that the picture trails by on purpose do not count.
func (p *Peer[W, I]) behind() bool {
	return p.stats.Verified < p.stream.newest-int64(2*p.config.MaxSteps+max(p.config.Delay, p.config.MaxDelay))
}

// present reports whether this player takes part in a tick. On those before its
// admission, the slot was somebody else's.
func (p *Peer[W, I]) present(t *match.Tick) bool {
	return p.welcome.Slot >= 0 && t.Number > p.admitted && t.Present>>p.welcome.Slot&1 != 0
}
