package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
)

// Clock returns how long some ticks last, as m:ss.cc or h:mm:ss.cc.
func Clock(ticks int64, tickRate int) string {
	rate := int64(tickRate)
	seconds, hundredths := ticks/rate, ticks%rate*100/rate
	if seconds < 3600 {
		return fmt.Sprintf("%d:%02d.%02d", seconds/60, seconds%60, hundredths)
	}
	return fmt.Sprintf("%d:%02d:%02d.%02d", seconds/3600, seconds/60%60, seconds%60, hundredths)
}

// Count returns "1 tick" or "2 ticks".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Time returns how far into the match the desync was.
func (e *Explanation) Time() string { return Clock(e.Tick, e.report.Game.TickRate) }

// Outcome says what settled the desync.
func (e *Explanation) Outcome() string {
	if e.report.Bisection != nil {
		return e.parting()
	}
	switch e.report.Verdict {
	case match.ByReferee:
		return "The referee decided for side A."
	case match.ByMajority:
		return "The majority decided for side A."
	}
	return "Nothing settled which side is right."
}

// Agreement says which side this machine agrees with, given that e has a Rerun.
func (e *Explanation) Agreement() string {
	r := e.Rerun
	s := fmt.Sprintf("This machine (%s) ran the tick again and agrees with ", r.Platform)
	var others Side
	for _, side := range e.Sides {
		if side.Name != r.AgreesWith {
			others.Slots, others.Referee = append(others.Slots, side.Slots...), others.Referee || side.Referee
		}
	}
	if r.AgreesWith == "" {
		s += fmt.Sprintf("no side: its checksum is %v.", r.Checksum)
	} else if e.report.Bisection != nil {
		s += fmt.Sprintf("side %s.", r.AgreesWith)
	} else {
		s += fmt.Sprintf("side %s, against %s.", r.AgreesWith, others.Members())
	}
	if !r.Repeatable && e.Tick <= 1 {
		s += " Further runs gave other worlds, so Init or Step depends on something outside the match."
	} else if !r.Repeatable {
		s += " Further runs gave other worlds, so Step depends on something outside the world and the tick."
	}
	return s
}

// Name returns "slot 2", "referee" or "build".
func (p Peer) Name() string {
	if p.bisected {
		return "build"
	}
	if p.Slot == match.Referee {
		return "referee"
	}
	return "slot " + strconv.Itoa(p.Slot)
}

// Writers says which systems changed the place. It is empty without a re-run.
func (d Difference) Writers() string {
	if !d.traced && len(d.Systems) == 0 {
		return ""
	}
	if len(d.Systems) == 0 {
		return "no system changed it on this machine"
	}
	names := slices.Clone(d.Systems)
	for i := range names {
		names[i] = `"` + names[i] + `"`
	}
	if d.Scope == scopes[0] {
		return "written by " + strings.Join(names, ", ")
	}
	return "unchanged on this machine; its " + d.Scope + " is written by " + strings.Join(names, ", ")
}

// Heading counts the differences, and says of which moment they are.
func (c Comparison) Heading() string {
	if c.After == "" {
		return Count(c.Total, "difference")
	}
	return Count(c.Total, "difference") + ` after "` + c.After + `"`
}

func (d Difference) String() string { return d.Path + ": " + d.A + " != " + d.B }

func (g Group) String() string {
	if g.Path == "" {
		return fmt.Sprintf("and %d more", g.Count)
	}
	return fmt.Sprintf("and %d more of %s", g.Count, g.Path)
}

// Text returns a line for each difference and group, indented.
func (l Listing) Text() string {
	var b strings.Builder
	for _, d := range l.Differences {
		fmt.Fprintf(&b, "  %v\n", d)
		if writers := d.Writers(); writers != "" {
			fmt.Fprintf(&b, "      %s\n", writers)
		}
	}
	for _, g := range l.Omitted {
		fmt.Fprintf(&b, "  ... %v\n", g)
	}
	return b.String()
}

// Text returns the side's members and their machines.
func (s Side) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Side %s, checksum %v: %s\n", s.Name, s.Checksum, s.Members())
	for _, p := range s.Peers {
		fmt.Fprintf(&b, "  %-8s %s\n", p.Name(), p.Machine())
	}
	return b.String()
}

// Text returns the explanation for a terminal.
func (e *Explanation) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Desync at tick %d (%s) of %s, version %s. %s\n\n", e.Tick, e.Time(), e.Game, e.Version, e.Outcome())
	for _, side := range e.Sides {
		b.WriteString(side.Text())
	}
	for _, sentence := range BuildNotes(e.Sides) {
		fmt.Fprintln(&b, sentence)
	}
	for _, c := range e.Comparisons {
		fmt.Fprintf(&b, "\n%s, as %s != %s:\n%s", c.Heading(), c.A, c.B, c.Listing.Text())
	}
	b.WriteString("\n")
	if e.Rerun != nil {
		fmt.Fprintln(&b, e.Agreement())
	}
	for _, note := range e.Notes {
		fmt.Fprintln(&b, note)
	}
	return b.String()
}
