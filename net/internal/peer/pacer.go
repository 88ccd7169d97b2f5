package peer

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// comfort is how far an adaptive delay lets prediction run.
	comfort = 100 * time.Millisecond
	// maxHidden is the largest leap of the input clock that the picture slews over.
	maxHidden = 500 * time.Millisecond

	longFrame = 100 * time.Millisecond
	maxFrame  = 250 * time.Millisecond // the longest that inputs are sent ahead for
)

// pacer runs two clocks. The input clock says which tick the player's input is
// for; it follows the room. The picture runs behind it by the delay. Because a
// change of delay moves only the picture, every tick gets exactly one input.
type pacer struct {
	running bool
	at      time.Duration
	input   wire.Position
	delay   wire.Position
	frame   time.Duration // between calls, smoothed
	wasLong bool
	lead    wire.Position // a recent peak of how far the input clock was when a tick came
}

func (c *pacer) picture() wire.Position { return c.input - c.delay }

// noteFrame learns the frame rate. One long frame is a hitch, which no margin
// would have covered. A run of them is a slow game.
func (c *pacer) noteFrame(passed time.Duration) {
	long := passed >= longFrame
	if !long || c.wasLong {
		c.frame += (min(passed, maxFrame) - c.frame) / 8
	}
	c.wasLong = long
}

// margin returns how long before its tick an input should reach the room.
func (p *Peer[W, I]) margin() wire.Position {
	s := &p.sync
	// An input waits for a frame, and for another one each time it is lost.
	frame := max(wire.Span(p.pacer.frame, s.rate), wire.Tick/4)
	retries := wire.Position(0)
	for _, loss := range [...]int64{whole / 500, whole / 50, whole * 15 / 100, whole * 30 / 100} {
		if s.lossUp > loss {
			retries++
		}
	}
	tolerance := wire.At(int64(p.welcome.Tolerance))
	margin := frame + wire.Tick/16 + max(retries*max(frame, wire.Tick)+2*s.deviation-tolerance-wire.Tick/2, 0)
	if !p.present(&p.stream.tick) && !p.config.Spectate && p.stream.newest > 0 {
		margin += wire.Tick // the room does not wait for a newcomer
	}
	return margin
}

// usualLead returns how far the input clock is ahead of a tick that comes on time.
func (p *Peer[W, I]) usualLead() wire.Position {
	return wire.Span(p.sync.roundTrip, p.sync.rate) + p.margin()
}

// noteLead is called as each tick is confirmed.
func (p *Peer[W, I]) noteLead(tick int64) {
	if c := &p.pacer; c.running && !p.sync.held && p.sync.synced() {
		// Outages are not worth a delay: it would be too long, and come too late.
		most := p.usualLead() + wire.At(int64(p.welcome.Tolerance)+3) + 4*wire.Span(p.sync.jitter, p.sync.rate)
		c.lead = max(c.lead, min(c.input+p.sync.span(p.now-c.at)-wire.At(tick), most))
	}
}

// wantedDelay returns the delay that the picture slews to.
func (p *Peer[W, I]) wantedDelay() wire.Position {
	c := &p.config
	least, most := int64(c.Delay), int64(max(c.Delay, c.MaxDelay))
	if c.Lockstep && most == 0 {
		most = wire.MaxAhead
	}
	need := max(p.pacer.lead, p.usualLead()+wire.Tick)
	if !c.Lockstep {
		need -= min(wire.Span(comfort, p.sync.rate), wire.At(int64(c.Window)-1))
	}
	return wire.At(min(max(need.Ceil(), least), most))
}

// pace moves the clocks to now and makes the inputs that have become due. It
// returns the time that has passed in the match, and whether the clocks had to
// stand still for the room.
func (p *Peer[W, I]) pace(now time.Duration) (elapsed wire.Position, waited bool) {
	c, s := &p.pacer, &p.sync
	passed := min(now-c.at, time.Minute)
	c.at = now
	c.noteFrame(passed)
	if s.held || !c.running && !s.synced() {
		p.latch.forget()
		return 0, false
	}
	elapsed = s.span(passed)
	delay := p.wantedDelay()
	if !c.running {
		c.running, c.input, c.delay, elapsed = true, s.arrivalOf(now)+p.margin(), delay, 0
	}
	before := c.input
	c.input += elapsed
	if s.synced() {
		// The gain is per tick, so that the frame rate does not matter.
		switch behind := s.arrivalOf(now) + p.margin() - c.input; {
		case behind > 2*wire.Tick:
			c.input += behind // late inputs are worse than a leap
			if behind < wire.Span(maxHidden, s.rate) {
				c.delay += behind
			}
		case behind < -4*wire.Tick:
			c.input, waited = before, true
		default:
			pull := behind / 1024 * (min(elapsed, 4*wire.Tick) / (wire.Tick / 128))
			c.input += min(max(pull, -elapsed/10), elapsed/10)
		}
	}

	// With no news from the room, the player's input would only pile up unseen.
	reach := max(wire.At(int64(p.config.Window)+1)+delay, p.usualLead()+wire.At(8))
	limit := wire.At(p.stream.newest) + min(reach, wire.At(int64(p.welcome.MaxAhead)))
	if c.input > limit {
		c.delay -= min(c.input-max(limit, before), max(c.delay-delay, 0))
		c.input, waited = max(limit, before), true
	}

	moved := min(c.input-before, elapsed)
	c.lead -= elapsed / wire.Position(4*s.rate) // a tick in four seconds
	if off := delay - c.delay; abs(off) > 8*wire.Tick {
		c.delay += min(max(off, -moved/4), moved/4)
	} else {
		c.delay += min(max(off, -moved/10), moved/10)
	}
	p.makeInputs(min(c.input, limit).Floor())
	return elapsed, waited
}

// makeInputs gives every tick up to this one an input.
func (p *Peer[W, I]) makeInputs(tick int64) {
	u := &p.uplink
	if last := p.welcome.Ticks; last > 0 {
		tick = min(tick, last)
	}
	// A newcomer is present from its first input on, so it first catches up.
	present := p.present(&p.stream.tick) || p.stream.newest == 0
	caughtUp := p.hasWorld && p.stream.flowing && p.stats.Verified >= p.stream.newest-int64(2*p.config.MaxSteps)
	if p.config.Spectate || !present && (!caughtUp || p.leaving) {
		p.latch.forget()
		return
	}
	if u.newest < p.stream.newest {
		u.newest, u.oldest = p.stream.newest, p.stream.newest+1
	}
	for u.newest < tick {
		u.newest++
		input := u.inputs.At(u.newest)
		p.latch.take(input, u.newest == tick)
		if p.session != nil {
			p.session.SetInput(u.newest, p.inputs.Input(input[:]))
		}
	}
}
