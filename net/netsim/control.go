package netsim

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
)

// Control is one running client, as [Client.Play] sees it. Play can do with it
// what a game can do with a real client, and what a network can do to one.
type Control[W any, I comparable] struct {
	run    *run[W, I]
	index  int
	config Client[W, I]
	peer   *peer.Peer[W, I]
	rand   *rand.Rand
	chaos  *rand.Rand

	path    path
	end     *end
	direct  direct
	process process
	epoch   time.Duration
	drift   time.Duration // parts per million
	player  int           // for whom Play is called
	inputs  []I
	secret  wire.Secret
	v1      bool // it speaks version 1 of the protocol

	frame          peer.Frame[W]
	frameAt        time.Duration
	frozenUntil    time.Duration
	suspendedUntil time.Duration
	jobTime        time.Duration // for tests: how long its other goroutines take
	stepTime       time.Duration
	steps          int           // of the latest frame
	laboredAt      time.Duration // the end of its latest slow frame
	dialing        map[*host[W, I]]bool
	severedUntil   map[*host[W, I]]time.Duration
	host           *host[W, I] // of its newest connection
	strayed        bool        // the match has moved without its ticks
	goneAt         time.Duration
	drawn          bool

	// Its story, for the oracle.
	started, admitted    bool
	joined, present      bool       // as the ticks have said
	gone, crashed        bool       // gone is also for one that left
	lastPhase            wire.Phase // of the room, when the client was last seen going
	unsupplied           bool       // when it was last seen, it needed a world that nobody could give
	again, retired       bool       // it waits for a rematch; its last match has been judged
	startedAt, unreadyAt time.Duration
	claims               [][]string // of each local player
	said                 []saying   // that the room has not passed on
	health               health
	recorded             []record
	sent                 []sentCommand
	reports              []*match.Report
	watch                func(datagram []byte)
}

type sentCommand struct {
	data []byte
	tick int64 // the room's newest at the time
	slot int
}

// Now returns the time since the start of the run.
func (c *Control[W, I]) Now() time.Duration { return c.run.clock.now }

// Rand returns this client's own generator, which follows from the seed.
func (c *Control[W, I]) Rand() *rand.Rand { return c.rand }

// World returns the read-only world of the last drawn frame and its tick. It is
// nil before the start.
func (c *Control[W, I]) World() (w *W, tick int64) { return c.frame.Current, c.frame.Tick }

// Drawn returns the last drawn frame and its time, as the Update of a smoother in package
// view takes them. Play precedes each frame once for each local player, so pass them on
// only for the first.
func (c *Control[W, I]) Drawn() (previous, current *W, blend float64, correction rollback.Correction[W], at time.Time) {
	f := &c.frame
	return f.Previous, f.Current, f.Blend, f.Correction, time.Time{}.Add(c.frameAt)
}

// Stats returns how the client has fared so far.
func (c *Control[W, I]) Stats() Stats {
	s := c.peer.Stats()
	return Stats{
		Slot: c.peer.Slot(), Finished: c.frame.Over, Err: c.peer.Err(),
		Verified: s.Verified, Checksum: s.Checksum, Delay: s.Delay,
		Rollbacks: s.Rollbacks, RolledBack: s.RolledBack, StalledTicks: s.StalledTicks,
		Inputs: s.Inputs, LateInputs: s.LateInputs, Repairs: s.Repairs, Reconnects: s.Reconnects,
		SentBytes: s.SentBytes, ReceivedBytes: s.ReceivedBytes, DirectPeers: s.DirectPeers,
	}
}

// Send sends a command. It fails before the client is admitted, and when the
// command is over the room's limits.
func (c *Control[W, I]) Send(command []byte) error {
	err := c.peer.Send(c.player, command)
	if err == nil {
		c.sent = append(c.sent, sentCommand{bytes.Clone(command), c.run.room.Stats().Tick, c.peer.Slots()[c.player]})
	}
	return err
}

// Pause asks the room to pause the match.
func (c *Control[W, I]) Pause() {
	c.peer.Pause()
	c.run.watchdog.wished(c, true)
}

// Resume asks the room to end a pause.
func (c *Control[W, I]) Resume() {
	c.peer.Resume()
	c.run.watchdog.wished(c, false)
}

// SetDelay changes [Client.Delay] and [Client.MaxDelay].
func (c *Control[W, I]) SetDelay(delay, maxDelay int) error { return c.peer.SetDelay(delay, maxDelay) }

// Watch shows w, such as a [rollback.Effects], the client's ticks from now on.
func (c *Control[W, I]) Watch(w rollback.Watcher[W]) { c.peer.Watch(w) }

// Leave quits the match politely.
func (c *Control[W, I]) Leave() {
	c.gone, c.goneAt = true, c.Now()
	c.peer.Leave(c.local())
}

// Crash ends the client without a word to the room.
func (c *Control[W, I]) Crash() {
	c.gone, c.crashed, c.goneAt = true, true, c.Now()
	if c.end != nil {
		c.end.closed = true
	}
}

// Freeze stops the game for a while, as in a hidden browser tab. The connection lives on.
func (c *Control[W, I]) Freeze(d time.Duration) {
	c.frozenUntil = c.Now() + d
	c.examine()
}

// Halt stops the whole client for a while, as a debugger does, or a phone to an
// app in the background. It sends nothing, and what arrives waits for it.
// [Control.Freeze] stops only its game loop.
func (c *Control[W, I]) Halt(d time.Duration) {
	c.suspendedUntil = max(c.suspendedUntil, c.Now()+d)
	c.process.block(d)
	if e := c.end; e != nil && d > idleTimeout {
		e.closed = true
		c.run.clock.after(d+pollEvery, func() { e.onClose(errIdle) })
	}
	c.examine()
}

// SetLink changes the client's link.
func (c *Control[W, I]) SetLink(l Link) error {
	if err := l.check(); err != nil {
		return err
	}
	c.setLink(l)
	return nil
}

func (c *Control[W, I]) setLink(l Link) {
	c.path.link = l
	c.health.jolt(c.Now())
}

// Outage loses every packet for a while.
func (c *Control[W, I]) Outage(d time.Duration) {
	c.path.downUntil = max(c.path.downUntil, c.Now()+d)
	c.examine()
}

// Cut breaks the connection, as a change of address may. The client dials again.
func (c *Control[W, I]) Cut() {
	if c.end != nil && !c.end.closed && c.peer.State() == peer.Connected {
		c.end.closed = true
		c.health.jolt(c.Now())
		c.peer.Disconnected(c.local(), errors.New("the connection was cut"))
	}
}

// strand loses every packet of the present connection from now on, as when the
// client's address goes dead. A new connection works.
func (c *Control[W, I]) strand() {
	if c.end != nil && c.peer.State() == peer.Connected {
		c.end.stranded, c.end.other.stranded = true, true
		c.health.jolt(c.Now())
	}
}
