package peer

import (
	"errors"
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// idle is how long after the last Update a game counts as standing still.
const idle = time.Second

// ErrLeft is the error of Update after Leave.
var ErrLeft = errors.New("the client has left the match")

// Update takes the local players' inputs of one drawn frame, of which those that
// are left out are zero. It simulates what has become due, and
// returns what to draw. An error is final.
func (p *Peer[W, I]) Update(now time.Duration, in ...I) (Frame[W], error) {
	p.line.wake(now)
	p.updated, p.updatedAt = true, p.line.awake
	quit := p.parting != staying && p.result == nil
	if p.err == nil && p.joined && !quit && !p.again && !p.config.Look {
		p.err = p.play(in)
		if p.err == nil {
			p.err = p.conclude()
		}
		if p.err != nil {
			p.Leave(now)
		}
	}
	p.Poll(now)
	if p.err == nil && quit {
		return p.frame(), ErrLeft
	}
	return p.frame(), p.err
}

func (p *Peer[W, I]) play(in []I) error {
	// Outside a lobby Init runs early, as it may take longer than the countdown.
	saved := p.welcome.First > 0
	if p.session == nil && p.prepared() && (p.start != nil || !p.welcome.Lobby || saved) {
		if err := p.open(); err != nil {
			return err
		}
	}
	if p.session != nil && (p.start != nil || saved) {
		if own := p.data.data.Hash; p.start != nil && p.start.DataHash != own {
			return wire.Errorf(wire.OtherGame, "the client's data for these settings has the hash %016x, and the room's %016x", own, p.start.DataHash)
		}
		p.load()
		if !p.hasWorld && p.stream.flowing {
			_, w := p.session.Worlds()
			p.begin(0, sim.Checksum(w), nil)
		}
	}
	feed(p.latches, p.inputs, in)
	stride := p.pace()
	if p.talking() {
		p.sendDatagram() // before a rollback can delay it
	}
	if !p.hasWorld || p.start == nil {
		return nil
	}
	s := &p.stream
	for ; s.given < s.tick.Number; s.given++ {
		p.inputs.Tick(&p.typed, s.queue.At(s.given+1), s.shape.Slots)
		if err := p.session.Confirm(&p.typed); err != nil {
			return err
		}
	}
	progress, err := p.session.Advance(min(p.target(), p.session.Tick()+int64(p.config.MaxSteps)))
	p.account(&progress)
	if (progress.Stalled || stride.waited) && p.expectsTicks() {
		p.stalled += stride.elapsed
	}
	if panicked, ok := errors.AsType[*sim.PanicError](err); ok && s.queue.Has(panicked.Tick) && p.config.Hooks.Record != nil {
		p.config.Hooks.Record(s.queue.At(panicked.Tick), 0, false) // so that the replay shows the panic
	}
	if err == nil {
		p.session.Agree(p.checksums.agree())
		p.refuse(p.confirm()) // the backlog may have held some back
		err = p.err
	}
	return err
}

// pace moves the clocks on, and gives every tick that has become due an input.
func (p *Peer[W, I]) pace() stride {
	u, s := &p.uplink, &p.stream
	stride := p.pacer.advance(p.line.now, s.newest)
	// A newcomer is present from its first input on, so it first catches up.
	present := p.present(&s.tick) || s.newest == p.welcome.First && s.flowing
	joining := p.hasWorld && s.flowing && !p.behind() && p.parting == staying
	if !stride.moving || p.config.Spectate || !present && !joining {
		for i := range p.latches {
			p.latches[i].forget()
		}
		return stride
	}
	last := stride.input
	if p.welcome.Ticks > 0 {
		last = min(last, p.welcome.Ticks)
	}
	if u.newest < s.newest { // those ticks were confirmed without it
		u.newest, u.oldest = s.newest, s.newest+1
	}
	for u.newest < last {
		u.newest++
		for i, slot := range p.slots {
			input := u.inputs[i].At(u.newest)
			p.latches[i].take(input, u.newest == last)
			if p.session != nil {
				p.session.SetInputOf(slot, u.newest, p.inputs.Input(input[:]))
			}
		}
	}
	return stride
}

func (p *Peer[W, I]) open() (err error) {
	setup := p.Setup()
	setup.DataHash = 0 // play compares it, for a better message
	c := rollback.Config{Slot: p.welcome.Slot, Window: p.config.Window, KeepBytes: p.config.KeepBytes}
	if p.session, err = rollback.New(p.game, bind.Match(setup), c); err != nil {
		return err
	}
	for _, w := range p.watchers {
		p.session.Watch(w)
	}
	if p.welcome.Match == 0 || len(p.watchers) == 0 {
		return nil
	}
	// The watchers have seen ticks with these numbers before.
	_, w := p.session.Worlds()
	return p.session.Rewind(0, sim.Encode(w), sim.Checksum(w))
}

// begin starts from the world that the session has been given.
func (p *Peer[W, I]) begin(tick int64, checksum uint64, snapshot []byte) {
	p.hasWorld = true
	p.checksums.restart(tick, checksum)
	p.stats.Tick, p.stats.Verified, p.stats.Checksum = tick, tick, checksum
	p.loadedAt, p.keptUpAt = tick, tick
	p.keepAnchor(tick, checksum)
	if tick == p.welcome.First {
		p.saved = snapshot // the match may never start, so its recording waits for its first tick
	} else if p.config.Hooks.Begin != nil {
		p.config.Hooks.Begin(tick, snapshot)
	}
}

// last returns the last tick of the match, if it is known.
func (p *Peer[W, I]) last() (int64, bool) {
	if p.result != nil {
		return p.result.Tick, true
	}
	return p.welcome.Ticks, p.welcome.Ticks > 0
}

// target returns the tick that should be on the screen.
func (p *Peer[W, I]) target() int64 {
	tick := p.pacer.picture().Floor()
	if !p.pacer.running || p.sync.held || p.result != nil {
		tick = p.stream.tick.Number
	}
	if last, known := p.last(); known {
		return min(tick, last)
	}
	return tick
}

// expectsTicks reports whether a player would notice that ticks do not come.
func (p *Peer[W, I]) expectsTicks() bool {
	t := &p.stream.tick
	last, known := p.last()
	ended := known && t.Number >= last || p.checksums.over > 0
	return !ended && !t.Paused && p.stream.flowing && (p.present(t) || p.config.Spectate && p.session.Verified() > p.loadedAt)
}

// account takes in the ticks that the session has verified.
func (p *Peer[W, I]) account(progress *rollback.Progress) {
	stats, c, hooks := &p.stats, &p.checksums, &p.config.Hooks
	if progress.Depth > 0 {
		stats.Rollbacks++
		stats.RolledBack += int64(progress.Depth)
		stats.Depth, stats.MaxDepth = progress.Depth, max(stats.MaxDepth, progress.Depth)
	}
	for i, sum := range progress.Checksums {
		t := p.stream.queue.At(progress.First + int64(i))
		*c.sums.Push() = sum
		stats.Verified, stats.Checksum = t.Number, sum
		if first := p.welcome.First; t.Number == first+1 && hooks.Begin != nil {
			hooks.Begin(first, p.saved)
		}
		p.saved = nil
		p.cast.tick(t)
		p.keepAnchor(t.Number, sum)
		if c.over == 0 {
			p.news.tick(t, p.stream.pauser(t.Number))
			if p.present(t) {
				stats.Inputs++
				stats.LateInputs += int64(t.Replaced >> p.welcome.Slot & 1)
			}
			if hooks.Record != nil {
				hooks.Record(t, sum, true)
			}
			if hooks.Keyframe != nil && replayfile.KeyframeDue(t.Number, p.game.TickRate) {
				if w := p.session.World(t.Number); w != nil {
					hooks.Keyframe(t.Number, sim.Encode(w))
				}
			}
			// A world stays as it is once it is over, so its checksum shows since when.
			if p.session.Over() && sum == progress.Checksums[len(progress.Checksums)-1] {
				c.over = t.Number
			}
		}
		clear(t.Commands)
		p.stream.queue.First++
	}
	stats.Tick = p.session.Tick()
	if !p.behind() {
		p.keptUpAt = stats.Verified
	}
	// Before the first tick nobody has come, and so nobody can have gone.
	if stats.Verified == p.stream.tick.Number && stats.Verified > p.welcome.First && c.over == 0 {
		p.news.foretell(&p.stream.tick)
	}
}

func (p *Peer[W, I]) frame() Frame[W] {
	f := Frame[W]{Blend: 1}
	if p.again {
		f.Events = p.news.take()
		return f
	}
	if p.hasWorld && (p.pacer.running || p.stream.tick.Number > p.welcome.First) {
		if !p.begun {
			p.begun = true
			p.news.tellFirst(Started, p.loadedAt, p.welcome.Slot)
		}
		f.Previous, f.Current = p.session.Worlds()
		f.Correction = p.session.Correction()
		f.Tick, f.Paused = p.session.Tick(), p.stream.tick.Paused
		if ahead := p.pacer.picture() - wire.At(f.Tick); ahead < wire.Tick && p.pacer.running && !p.sync.held {
			f.Blend = float64(max(ahead, 0)) / float64(wire.Tick)
		}
	}
	f.Over = p.over
	if verified := p.stats.Verified; f.Over && f.Current != nil {
		f.Tick, f.Blend = min(verified, p.result.Tick), 1
		f.Current = p.session.World(f.Tick)
		if f.Current == nil {
			f.Current = p.session.World(verified) // the same, if the game is over
			if p.checksums.over == 0 {
				f.Tick = verified
			}
		}
		f.Previous = f.Current
	}
	f.Events = p.news.take()
	return f
}
