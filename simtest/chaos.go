package simtest

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/lockstep/lockstep/sim"
)

// playChaos plays disturbed versions of a match that passed. The first is disturbed
// from its start, and the others from some later tick, so that what only a
// well-played match reaches is tried too.
func (t *trial[W, I]) playChaos(calm plot) error {
	c := &chaos{rand: sim.NewRand(t.script.Match.Seed + 1), slots: t.script.Match.Slots}
	for _, e := range calm.events {
		if e.kind == commandEvent {
			c.samples = append(c.samples, e.data)
		}
	}
	// A game that is soon over gets more matches, but Ticks may only mean "to the end".
	budget := 2 * max(calm.ticks, min(t.script.Ticks, 1000))
	for from, spent := int64(1), int64(0); spent < budget && calm.ticks > 0; from = 1 + c.rand.Int64N(calm.ticks) {
		p := c.disturb(calm, from)
		ticks, err := t.play(t.instance(), t.scriptOf(p), spent == 0)
		if err != nil {
			p.ticks = int64(len(ticks))
			return t.shrink(p, err)
		}
		spent += max(int64(len(ticks)), 1)
	}
	return nil
}

// chaos makes up what players do who are hostile, or badly connected.
type chaos struct {
	rand    sim.Rand
	slots   int
	samples [][]byte // commands that the game understands
}

// seatOneIn is the number of ticks between tries to change a slot. About one try
// in three is possible.
const seatOneIn = 6

// disturb adds random events to calm from a tick on.
func (c *chaos) disturb(calm plot, from int64) plot {
	var added []event
	for tick := from; tick <= calm.ticks; tick++ {
		if tick == 1 && c.oneIn(2) {
			added = append(added, event{tick: 1, slot: c.rand.IntN(c.slots), kind: seatEvent})
		}
		// Several changes may share a tick.
		for again := c.oneIn(seatOneIn); again; again = c.oneIn(3) {
			e := event{tick: tick, slot: c.rand.IntN(c.slots), kind: seatEvent}
			e.change = pick(c, sim.Joined, sim.Joined, sim.Rejoined, sim.Rejoined, sim.Dropped, sim.Left)
			if e.change == sim.Joined && c.oneIn(2) {
				e.profile.Claimed = string(c.noise())
			}
			added = append(added, e)
		}
		for range c.rand.IntN(6) {
			added = append(added, event{tick: tick, slot: c.rand.IntN(c.slots), kind: commandEvent, data: c.command()})
		}
	}
	events := slices.Concat(calm.events, added)
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.kind, b.kind)) })
	return plot{calm.ticks, events}.possible(c.slots)
}

func (c *chaos) oneIn(n int) bool { return c.rand.IntN(n) == 0 }

func pick[T any](c *chaos, choices ...T) T { return choices[c.rand.IntN(len(choices))] }

func (c *chaos) command() []byte {
	if len(c.samples) == 0 || c.oneIn(3) {
		return c.noise()
	}
	b := bytes.Clone(pick(c, c.samples...))
	for range c.rand.IntN(3) {
		b = c.damage(b)
	}
	return b
}

// noise is mostly short, since a parser refuses most lengths.
func (c *chaos) noise() []byte {
	b := make([]byte, c.rand.IntN(pick(c, 5, 5, 5, 10, 10, 33, 33, 300)))
	for i := range b {
		b[i] = c.byte()
	}
	return b
}

// byte favours small numbers, which verbs and indexes are, and the ends of ranges.
func (c *chaos) byte() byte {
	return pick(c, byte(c.rand.IntN(4)), byte(c.rand.IntN(16)), pick[byte](c, 0, 0x7f, 0x80, 0xff), byte(c.rand.Uint64()))
}

var decimal = regexp.MustCompile(`[0-9]+`)

func (c *chaos) damage(b []byte) []byte {
	at := c.rand.IntN(len(b) + 1)
	if numbers := decimal.FindAllIndex(b, -1); len(numbers) > 0 && c.oneIn(2) { // the command may be text
		n := pick(c, numbers...)
		return slices.Replace(b, n[0], n[1], []byte(pick(c, "0", "-1", "9", "255", "65536", "2147483647", "-2147483648", "9223372036854775807"))...)
	}
	switch c.rand.IntN(6) {
	case 0:
		return b[:at]
	case 1:
		return slices.Insert(b, at, c.byte())
	case 2: // a number of several bytes
		copy(b[at:], bytes.Repeat([]byte{pick[byte](c, 0, 0xff)}, pick(c, 2, 4, 8)))
	default:
		copy(b[at:], []byte{c.byte()})
	}
	return b
}
