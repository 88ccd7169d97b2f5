package simtest

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/lockstep/lockstep/sim"
)

// playChaos plays disturbed versions of a match that passed.
func (t *trial[W, I]) playChaos(calm plot) error {
	c := &chaos{rand: sim.NewRand(t.script.Match.Seed + 1), slots: t.script.Match.Slots}
	for _, e := range calm.events {
		if e.kind == commandEvent {
			c.samples = append(c.samples, e.data)
		}
	}
	// A game that is soon over gets more matches, but Ticks may only mean "to the end".
	length := max(calm.ticks, min(t.script.Ticks, 1000))
	first := true
	checked := func(p plot) (int64, error) {
		ticks, err := t.play(t.instance(), t.scriptOf(p), first)
		first = false
		return int64(len(ticks)), err
	}
	// A panic needs no check to be seen, so many more commands can be tried for one.
	for _, round := range []struct {
		ticks    int64
		commands int
		play     func(plot) (int64, error)
	}{{2 * length, 5, checked}, {6 * length, 24, t.playBare}} {
		// All but the first match are calm at first, so that what only a well-played
		// one reaches is tried too.
		for from, left := int64(1), round.ticks; left > 0 && calm.ticks > 0; from = 1 + c.rand.Int64N(calm.ticks) {
			p := c.disturb(calm, from, round.commands)
			ticks, err := round.play(p)
			if err != nil {
				return t.shrink(plot{ticks, p.events}, err)
			}
			left -= max(ticks, 1)
		}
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

// disturb adds random events to calm from a tick on, with up to so many commands on each.
func (c *chaos) disturb(calm plot, from int64, commands int) plot {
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
		for range c.rand.IntN(commands + 1) {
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

// byte favours what verbs and indexes are, small numbers and letters, and the ends of ranges.
func (c *chaos) byte() byte {
	switch c.rand.IntN(5) {
	case 0:
		return byte(c.rand.IntN(4))
	case 1:
		return byte(c.rand.IntN(16))
	case 2:
		return pick[byte](c, 'a', 'A') + byte(c.rand.IntN(26))
	case 3:
		return pick[byte](c, 0, 0x7f, 0x80, 0xff)
	}
	return byte(c.rand.Uint64())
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
