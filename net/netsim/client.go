package netsim

import (
	"cmp"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

const (
	pollEvery   = 50 * time.Millisecond
	redialAfter = 250 * time.Millisecond
)

func newControl[W any, I comparable](r *run[W, I], index int, config Client[W, I]) (*Control[W, I], error) {
	c := &Control[W, I]{
		run: r, index: index, config: config, rand: r.random(index, 0), chaos: r.random(index, 1),
		path:    path{clock: &r.clock, rand: r.random(index, 2), link: config.Link},
		process: process{clock: &r.clock}, drift: time.Duration(config.Drift * 1e6), stepTime: config.StepTime,
		dialing: map[*host[W, I]]bool{}, severedUntil: map[*host[W, I]]time.Duration{},
	}
	c.epoch = c.path.upTo(time.Hour)
	for i := range max(len(config.Profiles), 1) {
		if !config.Spectate {
			c.claims = append(c.claims, []string{append(slices.Clone(config.Profiles), "")[i]})
		}
	}
	return c, c.install(peer.Config{})
}

// install makes the client's peer, with some settings that only tests change.
func (c *Control[W, I]) install(p peer.Config) (err error) {
	r, config := c.run, &c.config
	p.Spectate, p.SpectatorDelay = config.Spectate, config.SpectatorDelay
	p.Lockstep, p.Window, p.Delay, p.MaxDelay = config.Lockstep, config.Window, config.Delay, config.MaxDelay
	p.Profiles, p.Direct = config.Profiles, r.config.Direct != nil
	p.URL = r.hosts[0].url
	p.Platform = match.Platform{OS: "netsim"} // so that the bytes are the same everywhere
	p.Go = func(work, done func()) {
		r.job(&c.process, c.jobTime, work, done)
	}
	p.Hooks = peer.Hooks{
		Record: func(t *match.Tick, checksum uint64, agreed bool) {
			c.recorded = appendRecord(c.recorded, t, checksum, agreed)
		},
		Report: func(report *match.Report) { c.reports = append(c.reports, report) },
	}
	game, step, luck := r.game, r.game.Step, r.random(c.index, 3)
	if config.Step != nil {
		step = config.Step
	}
	game.Step = func(w *W, t *sim.Tick[I]) {
		c.steps++
		r.plan.EmptySomeCaches(w, luck.Uint64)
		step(w, t)
	}
	c.peer, err = peer.New(game, p)
	c.v1 = p.V1
	return err
}

// local returns the time on the client's own clock.
func (c *Control[W, I]) local() time.Duration { return c.epoch + c.Now() + c.Now()/1000*c.drift/1000 }

func (c *Control[W, I]) start() {
	c.started, c.startedAt = true, c.Now()
	c.health.hurt(c.Now())
	c.dial(c.run.hosts[0])
	rate := time.Duration(cmp.Or(c.config.FrameRate, c.run.game.TickRate))
	period := time.Second * 1e6 / (rate * (1e6 + c.drift))
	var draw, poll func()
	nextDraw, nextPoll := func() { c.process.do(draw) }, func() { c.process.do(poll) }
	draw = func() {
		if c.Now() >= c.frozenUntil {
			c.draw()
		}
		if !c.ended() {
			c.run.clock.after(period, nextDraw)
		}
	}
	poll = func() {
		if c.crashed || c.peer.State() == peer.Closed {
			return
		}
		c.peer.Poll(c.local())
		for _, h := range c.run.hosts {
			if slices.Contains(c.peer.Servers(), h.url) && c.peer.Wants(h.url) && !c.dialing[h] {
				c.dial(h)
			}
		}
		c.run.clock.after(pollEvery, nextPoll)
	}
	c.run.clock.after(c.path.upTo(period), nextDraw)
	c.run.clock.after(c.path.upTo(pollEvery), nextPoll)
}

// ended reports whether the client's game has stopped, for whatever reason.
func (c *Control[W, I]) ended() bool {
	return c.gone || c.frame.Over && !c.again || c.peer.Err() != nil
}

func (c *Control[W, I]) draw() {
	if c.run.config.Chaos && !c.gone {
		c.misbehave()
	}
	c.inputs = c.inputs[:0]
	for c.player = 0; c.player < max(len(c.claims), 1) && c.config.Play != nil && !c.gone; c.player++ {
		c.inputs = append(c.inputs, c.config.Play(c))
	}
	c.player = 0
	if c.gone {
		return
	}
	c.steps = 0
	frame, _ := c.peer.Update(c.local(), c.inputs...) // the error stays in the peer
	if c.again {
		c.frame.Events, c.frame.Correction = frame.Events, frame.Correction // the last world stays, for the oracle
	} else {
		c.frame, c.frameAt = frame, c.Now()
	}
	work := time.Duration(c.steps) * c.stepTime
	if work >= 50*time.Millisecond || work > 0 && c.behind() > time.Second {
		c.laboredAt = c.Now() + work
	}
	c.process.block(work)
	c.run.watchdog.sawFrame(c)
	c.attend()
}

// dial connects after the round trip of a handshake. The first one is never lost, so
// that a match starts on any link.
func (c *Control[W, I]) dial(h *host[W, I]) {
	c.dialing[h] = true
	if c.path.down() || c.severed(h) || h.dead || h.process.blocked() || c.admitted && (c.path.lost(0) || c.path.lost(1)) {
		c.run.clock.after(redialAfter, func() {
			if c.dialing[h] = false; !c.crashed && c.peer.State() != peer.Closed && (!c.admitted || len(c.run.hosts) == 1 || c.peer.Wants(h.url)) {
				c.dial(h)
			}
		})
		return
	}
	c.run.clock.after(c.path.link.RTT+c.peer.Grace(), func() { c.process.do(func() { c.attach(h) }) })
}

// attach gives the peer a new connection, unless its old one has come back.
func (c *Control[W, I]) attach(h *host[W, I]) {
	c.dialing[h] = false
	if c.crashed || c.end != nil && (!c.peer.Wants(h.url) || h.dead) {
		return
	}
	near, far := connect(&c.path)
	current := func() bool { return c.end == near && !c.crashed }
	take := func(at time.Duration, b []byte) {
		if current() {
			c.peer.Datagram(at, b)
		}
	}
	near.onDatagram = func(b []byte) {
		switch at := c.local(); {
		case !c.process.blocked():
			take(at, b)
		case c.Now() < c.suspendedUntil:
			c.process.offer(func() { take(c.local(), b) })
		default:
			c.process.offer(func() { take(at, b) }) // a driver notes the time while the game is busy
		}
	}
	near.onMessage = func(lane wire.Lane, b []byte) {
		c.process.do(func() {
			if current() {
				c.peer.Message(c.local(), lane, b)
				c.admitted = c.admitted || c.peer.State() == peer.Connected
			}
		})
	}
	near.onClose = func(err *wire.Error) {
		c.process.do(func() {
			if current() {
				c.peer.Disconnected(c.local(), err)
			}
		})
	}
	near.watch, far.watch, c.end = c.watch, c.watch, near
	near.severed = func() bool { return c.severed(h) }
	far.severed, c.host = near.severed, h
	h.accept(far, c)
	c.peer.ConnectTo(c.local(), h.url, c.withMesh(near))
}
