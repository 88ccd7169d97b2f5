package debugger

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// overview is what the page learns once.
type overview struct {
	Title    string     `json:"title"`
	Game     string     `json:"game"`
	TickRate int        `json:"tickRate"`
	Match    string     `json:"match"` // tells the addresses of different matches apart
	Tick     int64      `json:"tick"`
	Path     string     `json:"path"`
	Notes    []Note     `json:"notes"`
	Colours  []string   `json:"colours"` // the fields that the picture can be coloured by, the likeliest first
	Colour   string     `json:"colour"`
	Sides    []timeline `json:"sides"`
}

// timeline is what happened in the ticks of one recording.
type timeline struct {
	Label  string `json:"label"`
	First  int64  `json:"first"`
	Last   int64  `json:"last"`
	Pauses spans  `json:"pauses"`
	Lanes  []lane `json:"lanes"` // by slot
}

type lane struct {
	Present  spans `json:"present"`
	Replaced spans `json:"replaced"`
	Commands spans `json:"commands"`
	Joined   spans `json:"joined"`
	Rejoined spans `json:"rejoined"`
	Left     spans `json:"left"`
	Dropped  spans `json:"dropped"`

	Names []name `json:"names"`
}

// name is the start of the profile that a slot has from a tick on.
type name struct {
	Tick int64  `json:"tick"`
	Text string `json:"text"`
}

// spans is a set of ticks, as the first and the last of each run.
type spans [][2]int64

func (s *spans) add(tick int64) {
	if n := len(*s); n > 0 && (*s)[n-1][1] >= tick-1 {
		(*s)[n-1][1] = tick
	} else {
		*s = append(*s, [2]int64{tick, tick})
	}
}

func (s *server) survey() overview {
	h := &s.Sides[0].File.Header
	o := overview{
		Title: text.Line(s.Title), Game: text.Line(h.Game.Name + " " + h.Game.Version), TickRate: h.Game.TickRate,
		Match: fmt.Sprintf("%06x", h.Setup.Seed&0xffffff), Tick: s.Tick, Path: s.Path, Notes: s.Notes,
	}
	o.Colours, o.Colour = colours(s.Sides[0].Start)
	for _, side := range s.Sides {
		o.Sides = append(o.Sides, timelineOf(side))
	}
	return o
}

// timelineOf stops at damage, which the index reports.
func timelineOf(side Side) timeline {
	setup := &side.File.Header.Setup
	tl := timeline{Label: text.Line(side.Label), First: side.First, Last: side.Last, Lanes: make([]lane, setup.Slots)}
	tl.addNames(side.First, setup.Profiles)
	var rec replayfile.Record
	for n := side.First + 1; n <= side.Last && side.Read(&rec, n) == nil; n++ {
		tl.add(&rec.Tick)
	}
	return tl
}

func (tl *timeline) add(t *match.Tick) {
	if t.Paused {
		tl.Pauses.add(t.Number)
	}
	for slots := t.Present | t.Replaced | t.Joined | t.Rejoined | t.Left | t.Dropped; slots != 0; slots &= slots - 1 {
		slot := bits.TrailingZeros64(slots)
		l := &tl.Lanes[slot]
		sets := [...]*spans{&l.Present, &l.Replaced, &l.Joined, &l.Rejoined, &l.Left, &l.Dropped}
		for i, mask := range [...]uint64{t.Present, t.Replaced, t.Joined, t.Rejoined, t.Left, t.Dropped} {
			if mask>>slot&1 != 0 {
				sets[i].add(t.Number)
			}
		}
		if t.Joined>>slot&1 != 0 && t.Number > 1 { // a late joiner without a profile has no name
			l.Names = append(l.Names, name{Tick: t.Number})
		}
	}
	for _, c := range t.Commands {
		tl.Lanes[c.Slot].Commands.add(t.Number)
	}
	tl.addNames(t.Number, t.Profiles)
}

func (tl *timeline) addNames(tick int64, bySlot []match.Profile) {
	for slot, p := range bySlot {
		if profile := cmp.Or(p.Vouched, p.Claimed, p.ID); profile != "" {
			tl.Lanes[slot].Names = append(tl.Lanes[slot].Names, name{tick, text.Line(text.Clip(profile, 48))})
		}
	}
}
