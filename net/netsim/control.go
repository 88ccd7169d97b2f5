package netsim

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
)

const (
	pollEvery   = 50 * time.Millisecond
	redialAfter = 250 * time.Millisecond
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
	path   path
	end    *end
	epoch  time.Duration
	drift  time.Duration // parts per million

	frame       peer.Frame[W]
	frozenUntil time.Duration
	dialing     bool
	gone        bool // it left or crashed
	crashed     bool
	unreachable time.Duration // in all
	lastSeen    int64         // the room's newest tick when the client's connection ended for good

	recorded []record
	sent     []sentCommand
	reports  []*match.Report
	watch    func(datagram []byte)
}

type sentCommand struct {
	data []byte
	tick int64 // the room's newest at the time
}

func newControl[W any, I comparable](r *run[W, I], index int, config Client[W, I]) (*Control[W, I], error) {
	c := &Control[W, I]{
		run: r, index: index, config: config, rand: r.random(index, 0), chaos: r.random(index, 1),
		path:  path{clock: &r.clock, rand: r.random(index, 2), link: config.Link},
		drift: time.Duration(config.Drift * 1e6),
	}
	c.epoch = c.path.upTo(time.Hour)
	game := r.game
	if config.Step != nil {
		game.Step = config.Step
	}
	var err error
	c.peer, err = peer.New(game, peer.Config{
		Spectate: config.Spectate, SpectatorDelay: config.SpectatorDelay,
		Lockstep: config.Lockstep, Window: config.Window, Delay: config.Delay, MaxDelay: config.MaxDelay,
		Platform: match.Platform{OS: "netsim"}, // so that the bytes are the same everywhere
		Go:       r.job,
		Hooks: peer.Hooks{
			Record: func(t *match.Tick, checksum uint64, agreed bool) {
				c.recorded = appendRecord(c.recorded, t, checksum, agreed)
			},
			Report: func(report *match.Report) { c.reports = append(c.reports, report) },
		},
	})
	return c, err
}

// Now returns the time since the start of the run.
func (c *Control[W, I]) Now() time.Duration { return c.run.clock.now }

// Rand returns this client's own generator, which follows from the seed.
func (c *Control[W, I]) Rand() *rand.Rand { return c.rand }

// World returns the read-only world of the last drawn frame and its tick. It is
// nil before the start.
func (c *Control[W, I]) World() (w *W, tick int64) { return c.frame.Current, c.frame.Tick }

// Stats returns how the client has fared so far.
func (c *Control[W, I]) Stats() Stats {
	s := c.peer.Stats()
	return Stats{
		Slot: c.peer.Slot(), Finished: c.frame.Over, Err: c.peer.Err(),
		Verified: s.Verified, Checksum: s.Checksum, Delay: s.Delay,
		Rollbacks: s.Rollbacks, RolledBack: s.RolledBack, StalledTicks: s.StalledTicks,
		Inputs: s.Inputs, LateInputs: s.LateInputs, Repairs: s.Repairs, Reconnects: s.Reconnects,
		SentBytes: s.SentBytes, ReceivedBytes: s.ReceivedBytes,
	}
}

// Send sends a command. It fails before the client is admitted, and when the
// command is over the room's limits.
func (c *Control[W, I]) Send(command []byte) error {
	err := c.peer.Send(command)
	if err == nil {
		c.sent = append(c.sent, sentCommand{bytes.Clone(command), c.run.room.Stats().Tick})
	}
	return err
}

// Pause asks the room to pause the match.
func (c *Control[W, I]) Pause() { c.peer.Pause() }

// Resume asks the room to end a pause.
func (c *Control[W, I]) Resume() { c.peer.Resume() }

// SetDelay changes [Client.Delay] and [Client.MaxDelay].
func (c *Control[W, I]) SetDelay(delay, maxDelay int) error { return c.peer.SetDelay(delay, maxDelay) }

// Watch shows w, such as a [rollback.Effects], the client's ticks from now on.
func (c *Control[W, I]) Watch(w rollback.Watcher[W]) { c.peer.Watch(w) }

// Leave quits the match politely.
func (c *Control[W, I]) Leave() {
	c.gone = true
	c.peer.Leave(c.local())
}

// Crash ends the client without a word to the room.
func (c *Control[W, I]) Crash() {
	c.gone, c.crashed = true, true
	if c.end != nil {
		c.end.closed = true
	}
}

// Freeze stops the game for a while, as in a hidden browser tab. The connection lives on.
func (c *Control[W, I]) Freeze(d time.Duration) { c.frozenUntil = c.Now() + d }

// SetLink changes the client's link.
func (c *Control[W, I]) SetLink(l Link) error {
	if err := l.check(); err != nil {
		return err
	}
	c.path.link = l
	return nil
}

// Outage loses every packet for a while.
func (c *Control[W, I]) Outage(d time.Duration) {
	c.path.downUntil = max(c.path.downUntil, c.Now()+d)
	c.unreachable += d
}

// Cut breaks the connection, as a change of address may. The client dials again.
func (c *Control[W, I]) Cut() {
	if c.end != nil && !c.end.closed && c.peer.State() == peer.Connected {
		c.end.closed = true
		c.peer.Disconnected(c.local(), errors.New("the connection was cut"))
	}
}

// local returns the time on the client's own clock.
func (c *Control[W, I]) local() time.Duration { return c.epoch + c.Now() + c.Now()/1000*c.drift/1000 }

func (c *Control[W, I]) start() {
	c.dial()
	rate := time.Duration(cmp.Or(c.config.FrameRate, c.run.game.TickRate))
	period := time.Second * 1e6 / (rate * (1e6 + c.drift))
	var draw, poll func()
	draw = func() {
		if c.Now() >= c.frozenUntil {
			c.draw()
		}
		if !c.gone && !c.frame.Over && c.peer.Err() == nil {
			c.run.clock.after(period, draw)
		}
	}
	poll = func() {
		if c.crashed || c.peer.State() == peer.Closed {
			return
		}
		c.lastSeen = c.run.room.Stats().Tick
		if c.peer.Poll(c.local()); c.peer.State() == peer.Reconnecting && !c.dialing {
			c.dial()
		}
		c.run.clock.after(pollEvery, poll)
	}
	c.run.clock.after(c.path.upTo(period), draw)
	c.run.clock.after(c.path.upTo(pollEvery), poll)
}

func (c *Control[W, I]) draw() {
	var in I
	if c.run.config.Chaos {
		c.misbehave()
	}
	if c.config.Play != nil && !c.gone {
		in = c.config.Play(c)
	}
	if !c.gone {
		c.frame, _ = c.peer.Update(c.local(), in) // the error stays in the peer
	}
}

// dial connects after the round trip of a handshake.
func (c *Control[W, I]) dial() {
	c.dialing = true
	if c.path.down() {
		c.run.clock.after(redialAfter, c.dial)
		return
	}
	c.run.clock.after(c.path.link.RTT, func() {
		if c.dialing = false; c.crashed {
			return
		}
		near, far := connect(&c.path)
		near.onDatagram = func(b []byte) { c.peer.Datagram(c.local(), b) }
		near.onMessage = func(lane wire.Lane, b []byte) { c.peer.Message(c.local(), lane, b) }
		near.onClose = func(err *wire.Error) {
			c.lastSeen = c.run.room.Stats().Tick
			c.peer.Disconnected(c.local(), err)
		}
		near.watch, far.watch, c.end = c.watch, c.watch, near
		c.run.accept(far, c)
		c.peer.Connect(c.local(), near)
	})
}
