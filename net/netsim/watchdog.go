package netsim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

const (
	watchEvery = 100 * time.Millisecond
	// waitLimit is the longest that a client waits for anything while nothing is wrong with
	// it: the room's Timeout for somebody else, and a few round trips of the worst link.
	waitLimit = 15 * time.Second
	// usualBandwidth is the least that a link without a limit is expected to carry.
	usualBandwidth = 32 << 10
)

// watchdog is the part of the oracle that looks on while the match is played. It
// checks that every wait ends, counting only the time in which nothing was wrong
// with the one who waits.
type watchdog[W any, I comparable] struct {
	run *run[W, I]
	err error // the first fault

	tick    int64
	tickAt  time.Duration
	paused  bool // as the ticks say
	since   map[wait]time.Duration
	wishes  []*wish[W, I]
	quits   []quit[W, I]
	owed    []owed[W, I]
	fastest wire.Speed
}

// wait is something that a client waits for.
type wait struct {
	client int
	what   string
}

// wish is a request to pause or to resume.
type wish[W any, I comparable] struct {
	client   *Control[W, I]
	on       bool
	at       time.Duration
	entitled bool // to a pause, which only the end of the match can then deny it
	settled  bool // it has happened, was refused, or may have been overtaken by another
}

// quit is a player's leaving, of which a witness has yet to hear.
type quit[W any, I comparable] struct {
	witness *Control[W, I]
	slot    int
	at      time.Duration
}

func (d *watchdog[W, I]) failf(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("at %v, on tick %d: %s", d.run.clock.now.Round(time.Millisecond), d.tick, fmt.Sprintf(format, args...))
	}
}

// forget is for a rematch.
func (d *watchdog[W, I]) forget() {
	d.paused, d.wishes, d.quits = false, nil, nil
	clear(d.since)
}

// look is called regularly, for as long as anybody waits.
func (d *watchdog[W, I]) look() {
	r := d.run
	stats, busy := r.room.Stats(), !r.room.Done() && !r.reign.dead
	r.watchFleet()
	d.fastest = max(d.fastest, stats.Speed, wire.NormalSpeed)
	if stats.Phase == wire.Lobby && !r.server.blocked() && !r.reign.dead {
		r.startShort()
	}
	if stats.Tick != d.tick {
		d.tick, d.tickAt = stats.Tick, r.clock.now
	}
	for _, c := range r.clients {
		c.examine()
	}
	for _, c := range r.clients {
		if c.started && !c.ended() {
			busy = true
			if c.end == nil || !c.end.other.closed || c.admitted {
				c.lastPhase = stats.Phase // a refusal is of the phase in which it was made
			}
			if c.config.Step == nil && !c.retired {
				d.lookAt(c, stats.Phase)
			}
		}
	}
	d.lookAtWishes(stats.Phase)
	d.lookAtQuits(stats.Phase)
	d.lookAtMessages()
	if busy {
		r.clock.after(watchEvery, d.look)
	}
}

// overdue reports whether a client has waited for longer than a limit since
// anything was wrong.
func (d *watchdog[W, I]) overdue(c *Control[W, I], since, limit time.Duration) bool {
	return d.run.clock.now-max(since, c.health.hurtAt) > limit
}

// expect follows one wait of a client, which is on while the condition holds.
// limit is asked only once the wait is over waitLimit.
func (d *watchdog[W, I]) expect(c *Control[W, I], what string, waiting bool, limit func() time.Duration) {
	key := wait{c.index, what}
	since, on := d.since[key]
	switch {
	case !waiting:
		delete(d.since, key)
	case !on:
		d.since[key] = d.run.clock.now
	case d.overdue(c, since, waitLimit) && d.overdue(c, since, limit()):
		d.failf("client %d has waited for %s for over %v", c.index, what, limit())
	}
}

func (d *watchdog[W, I]) lookAt(c *Control[W, I], phase wire.Phase) {
	r := d.run
	usual := func() time.Duration { return waitLimit }
	delayed := func() time.Duration { return waitLimit + c.delay() }
	plays, hasWorld := !c.config.Spectate, c.frame.Current != nil
	// Others hold a wait up only while they are unwell, or are saboteurs.
	unwell := func(o *Control[W, I]) bool { return r.clock.now-o.health.hurtAt <= watchEvery || o.config.Step != nil }

	d.expect(c, "a connection", c.peer.State() != peer.Connected && c.peer.State() != peer.Closed, usual)
	able, holdouts, slowest := 0, 0, time.Duration(0)
	for _, o := range r.clients {
		switch {
		case !o.admitted || o.ended() || o.retired:
		case unwell(o):
			holdouts += len(o.claims)
		default:
			able, slowest = able+len(o.claims), max(slowest, o.config.ReadyAfter)
		}
	}
	d.expect(c, "the start", phase == wire.Lobby && able >= r.rules.Players && (holdouts == 0 || !r.config.Lobby),
		func() time.Duration { return waitLimit + 2*slowest })
	d.expect(c, "the rematch", c.again && r.count(func(o *Control[W, I]) bool { return o.started && !o.ended() && !o.retired && unwell(o) }) == 0, usual)
	d.expect(c, "a tick", plays && hasWorld && (phase == wire.Countdown || phase == wire.Running) && r.clock.now-d.tickAt > watchEvery &&
		r.clock.now-d.tickAt > wire.At(8).Duration(r.game.TickRate), func() time.Duration { return max(waitLimit, r.refereePatience) })

	var donor *Control[W, I]
	for _, o := range r.clients {
		if o != c && o.present && !o.retired && !o.ended() && !unwell(o) && (donor == nil || o.bandwidth() > donor.bandwidth()) {
			donor = o
		}
	}
	outside := plays && !c.present || !hasWorld
	c.unsupplied = c.admitted && outside && donor == nil && !r.config.Referee && phase == wire.Running
	d.expect(c, "its way into the match", c.admitted && outside && phase == wire.Running && donor != nil, func() time.Duration {
		size := 0
		if w := donor.frame.Current; w != nil {
			size = len(sim.Encode(w))
		}
		if size > r.rules.MaxSnapshot {
			return waitLimit // for the refusal
		}
		// It goes from the donor to the room, and from there to the client.
		return delayed() + time.Duration(3*size/min(c.bandwidth(), donor.bandwidth()))*time.Second
	})

	d.expect(c, "the result", phase == wire.Settling && r.count(func(o *Control[W, I]) bool { return o.started && !o.ended() && unwell(o) }) == 0,
		func() time.Duration { return waitLimit + r.rules.Hold + r.refereePatience })
	d.expect(c, "its last frame", phase == wire.Ended && !c.again && c.end != nil && c.end.other.Backlog(wire.Bulk) == 0, delayed)
}

// wished is told of each request to pause or to resume.
func (d *watchdog[W, I]) wished(c *Control[W, I], on bool) {
	if !c.started || c.ended() || c.again || c.retired || c.config.Spectate && !on {
		return
	}
	rules := &d.run.rules
	next := &wish[W, I]{client: c, on: on, at: c.Now(), settled: on == d.paused, entitled: c.joined && !rules.NoPause && rules.Pauses == 0 && rules.PauseTime == 0}
	// Of two opposite requests that are on their way at once, either may win.
	for _, w := range d.wishes {
		if w.on != on {
			w.settled, next.settled = true, next.settled || w.client != c
		}
	}
	d.wishes = append(d.wishes, next)
}

func (d *watchdog[W, I]) lookAtWishes(phase wire.Phase) {
	d.wishes = slices.DeleteFunc(d.wishes, func(w *wish[W, I]) bool {
		c := w.client
		if !d.overdue(c, w.at, waitLimit) {
			return false
		}
		// Version 1 neither repeats a request nor answers it.
		if !w.settled && phase < wire.Settling && !c.ended() && c.config.Step == nil && !c.v1 && !d.run.onlyV1 {
			d.failf("client %d asked to %s at %v, which has neither happened nor been refused",
				c.index, map[bool]string{true: "pause", false: "resume"}[w.on], w.at.Round(time.Millisecond))
		}
		return true
	})
}

func (d *watchdog[W, I]) settleWishes(which func(*wish[W, I]) bool) {
	for _, w := range d.wishes {
		w.settled = w.settled || which(w)
	}
}

// sawQuit is told when the server has heard that a client is leaving.
func (d *watchdog[W, I]) sawQuit(c *Control[W, I]) {
	if !c.joined || c.retired {
		return
	}
	for _, o := range d.run.clients {
		if o.frame.Current != nil && !o.again && !o.retired && o.delay() == 0 && o.config.Step == nil && !o.v1 && !d.run.onlyV1 {
			d.quits = append(d.quits, quit[W, I]{o, c.peer.Slot(), c.Now()})
		}
	}
}

func (d *watchdog[W, I]) lookAtQuits(phase wire.Phase) {
	d.quits = slices.DeleteFunc(d.quits, func(q quit[W, I]) bool {
		o := q.witness
		if !d.overdue(o, q.at, waitLimit) {
			return false
		}
		// One that jumped to a snapshot may have jumped over it.
		if phase < wire.Settling && !o.ended() && o.skipped() == 0 && o.peer.Stats().Repairs == 0 {
			d.failf("client %d has not heard that slot %d quit at %v", o.index, q.slot, q.at.Round(time.Millisecond))
		}
		return true
	})
}

func (d *watchdog[W, I]) sawFrame(c *Control[W, I]) {
	for _, e := range c.frame.Events {
		switch e.Kind {
		case peer.Refused:
			d.settleWishes(func(w *wish[W, I]) bool { return w.client == c && w.on && !w.entitled })
		case peer.Message:
			d.sawMessage(c, e)
		case peer.Left:
			d.quits = slices.DeleteFunc(d.quits, func(q quit[W, I]) bool { return q.witness == c && q.slot == e.Slot })
		}
	}
}

// sawEvent is told what the room puts into its ticks. c holds the event's slot.
func (d *watchdog[W, I]) sawEvent(e room.Event, c *Control[W, I]) {
	switch e.Kind {
	case room.Paused, room.Resumed:
		d.paused = e.Kind == room.Paused
		d.settleWishes(func(w *wish[W, I]) bool { return w.on == d.paused })
	case room.Joined, room.Rejoined:
		c.joined, c.present = true, true
	case room.Left:
		c.present = false
	case room.Dropped:
		c.present = false
		// A pause puts the news off, so the harm may be long ago.
		if h := &c.health; !c.ended() && c.config.Step == nil && h.harmedAt < min(c.Now(), d.tickAt)-waitLimit {
			d.failf("client %d was dropped through no fault of its own", c.index)
		}
	}
}

// delay returns how far a client is kept behind.
func (c *Control[W, I]) delay() time.Duration {
	if !c.config.Spectate {
		return 0
	}
	return max(c.config.SpectatorDelay, c.run.rules.SpectatorDelay)
}

func (c *Control[W, I]) bandwidth() int {
	return min(cmp.Or(c.path.link.Bandwidth, usualBandwidth), usualBandwidth)
}

// skipped returns how many ticks the client has jumped over since its first.
func (c *Control[W, I]) skipped() (ticks int64) {
	for i := 1; i < len(c.recorded); i++ {
		ticks += max(c.recorded[i].tick.Number-c.recorded[i-1].tick.Number-1, 0)
	}
	return ticks
}
