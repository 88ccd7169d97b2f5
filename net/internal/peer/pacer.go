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
//
// The input clock never runs backwards, and never gets further from the newest
// confirmed tick than the room accepts.
type pacer struct {
	config  *Config
	welcome *wire.Welcome
	sync    *clockSync

	running bool
	at      time.Duration
	input   wire.Position
	delay   wire.Position
	frame   time.Duration // between calls, smoothed
	wasLong bool
	lead    wire.Position // a recent peak of how far the input clock was when a tick came

	// newcomer says that the player is absent from the match, and so is not waited for.
	newcomer bool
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
func (c *pacer) margin() wire.Position {
	s := c.sync
	// An input waits for a frame, and for another one each time it is lost. The more
	// is lost, the longer the run of losses that must be outlasted.
	frame := max(s.ticks(c.frame), wire.Tick/4)
	retries := wire.Position(0)
	for _, loss := range [...]int64{whole / 500, whole / 50, whole * 15 / 100, whole * 30 / 100} {
		if s.lossUp > loss {
			retries++
		}
	}
	// The room's tolerance absorbs the rare cases for nothing. Only what exceeds it is
	// worth a deeper rollback on every tick.
	worst := retries*max(frame, wire.Tick) + 2*s.deviation
	absorbed := wire.At(int64(c.welcome.Tolerance)) + wire.Tick/2
	margin := frame + wire.Tick/16 + max(worst-absorbed, 0)
	if c.newcomer {
		margin += wire.Tick
	}
	return margin
}

// usualLead returns how far the input clock is ahead of a tick that comes on time.
func (c *pacer) usualLead() wire.Position {
	lead := c.sync.ticks(c.sync.roundTrip) + c.margin()
	if c.config.Spectate {
		lead += c.batch()
	}
	return lead
}

// batch returns by how much the room may hold a tick back, if this client says that it
// is patient. That is 0 where it would lengthen a player's delay, or outlast a spectator's.
func (c *pacer) batch() wire.Position {
	config := c.config
	adapts := config.MaxDelay > config.Delay
	if !c.welcome.Features.Has(wire.Batches) || adapts || config.Lockstep && (!config.Spectate || config.Delay > 0) {
		return 0
	}
	return c.sync.speed.Of(wire.At(wire.Batch(c.sync.rate) - 1))
}

// patient reports whether ticks may come in batches. A few lost batches in a row would
// look like an outage, so that takes a clean link. The input clock also needs room to run
// on meanwhile, and a player room to predict.
func (c *pacer) patient() bool {
	s, batch := c.sync, c.batch()
	if batch == 0 || !c.running || s.held || !s.synced() || s.lossUp+s.lossDown > whole/200 {
		return false
	}
	reach := c.welcome.MaxAhead
	if !c.config.Spectate {
		reach = min(reach, c.config.Window)
	}
	return max(c.lead, c.usualLead())+batch <= wire.At(int64(reach))/2
}

// noteLead is called as ticks are confirmed, with the oldest of them.
func (c *pacer) noteLead(now time.Duration, tick int64) {
	if s := c.sync; c.running && !s.held && s.synced() {
		// Outages are not worth a delay: it would be too long, and come too late.
		most := c.usualLead() + wire.At(int64(c.welcome.Tolerance)+3) + 4*s.ticks(s.jitter)
		c.lead = max(c.lead, min(c.input+s.span(now-c.at)-wire.At(tick), most))
	}
}

// wantedDelay returns the delay that the picture slews to.
func (c *pacer) wantedDelay() wire.Position {
	config := c.config
	least, most := int64(config.Delay), int64(max(config.Delay, config.MaxDelay))
	if config.Lockstep && most == 0 {
		most = wire.MaxAhead
	}
	// What prediction does not cover of the lead, the delay must.
	need := max(c.lead, c.usualLead()+wire.Tick)
	if !config.Lockstep {
		need -= min(c.sync.ticks(comfort), wire.At(int64(config.Window)-1))
	}
	return wire.At(min(max(need.Ceil(), least), most))
}

// stride is what one call of advance did.
type stride struct {
	moving  bool          // the match's clock is known, and is running
	elapsed wire.Position // in the match
	waited  bool          // the clocks had to stand still for the room
	input   int64         // the newest tick that is due an input
}

// advance moves the clocks to now. newest is the room's newest tick.
func (c *pacer) advance(now time.Duration, newest int64) stride {
	s := c.sync
	passed := min(now-c.at, time.Minute)
	c.at = now
	c.noteFrame(passed)
	if s.held || !c.running && !s.synced() {
		return stride{}
	}
	elapsed, delay := s.span(passed), c.wantedDelay()
	if !c.running {
		c.running, c.input, c.delay, elapsed = true, s.arrivalOf(now)+c.margin(), delay, 0
	}
	before := c.input
	waited := c.follow(now, elapsed)

	// With no news from the room, the player's input would only pile up unseen.
	reach := max(wire.At(int64(c.config.Window)+1)+delay, c.usualLead()+wire.At(8))
	limit := wire.At(newest) + min(reach, wire.At(int64(c.welcome.MaxAhead)))
	if c.input > limit {
		stop := max(limit, before)
		c.delay -= min(c.input-stop, max(c.delay-delay, 0)) // the picture uses up any surplus first
		c.input, waited = stop, true
	}

	// The picture may run a tenth fast or slow, which nobody notices, and a quarter
	// when it is far off.
	moved, share := min(c.input-before, elapsed), wire.Position(10)
	off := delay - c.delay
	if abs(off) > 8*wire.Tick {
		share = 4
	}
	c.delay += min(max(off, -moved/share), moved/share)
	c.lead -= elapsed / wire.Position(4*s.rate) // a tick in four seconds
	return stride{true, elapsed, waited, min(c.input, limit).Floor()}
}

// follow moves the input clock on, towards where an input sent now would be just in
// time. It reports whether the clock stood still instead.
func (c *pacer) follow(now time.Duration, elapsed wire.Position) (waited bool) {
	if !c.sync.synced() {
		c.input += elapsed // between links it runs free
		return false
	}
	switch behind := c.sync.arrivalOf(now) + c.margin() - c.input - elapsed; {
	case behind < -4*wire.Tick:
		return true // the room has stalled
	case behind > 2*wire.Tick:
		c.input += behind // late inputs are worse than a leap
		if behind < c.sync.ticks(maxHidden) {
			c.delay += behind
		}
	default:
		// An eighth of the error for each tick that passed, so that the frame rate does
		// not matter, and never more than a tenth of the speed.
		pull := behind / 1024 * (min(elapsed, 4*wire.Tick) / (wire.Tick / 128))
		c.input += min(max(pull, -elapsed/10), elapsed/10)
	}
	c.input += elapsed
	return false
}
