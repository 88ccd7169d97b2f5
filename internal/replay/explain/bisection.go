package explain

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// explainBisection compares the worlds of the moment at which two builds parted.
// The system is the one that they really ran, so this machine only gives its vote.
func (e *Explanation) explainBisection(ctx context.Context, game *match.Runner, limit int) {
	b := e.report.Bisection
	e.System = text.Line(cmp.Or(b.Runs[0].System, b.Runs[1].System))
	for _, note := range b.Notes {
		e.notef("%s", note)
	}
	if len(b.Runs[0].World) == 0 || len(b.Runs[1].World) == 0 { // a note has said why
		if game != nil {
			e.explainWorlds(ctx, game, limit) // this machine may stand in for a build
		}
		return
	}
	if game != nil {
		e.runAgain(ctx, game)
	}
	c := Comparison{A: "A", B: "B", After: e.System}
	for i, run := range b.Runs {
		var err error
		if c.worlds[i], err = e.schema.World(run.World); err != nil {
			e.notef("The world of side %s is unreadable: %v.", e.Sides[i].Name, err)
			return
		}
	}
	c.Listing, c.classes = list(c.worlds[0], c.worlds[1], limit, examinable(&e.report.Game))
	systems := []string{e.System}
	if other := text.Line(b.Runs[1].System); other != "" && other != e.System {
		systems = append(systems, other)
	}
	for i := range c.Differences {
		c.Differences[i].Systems, c.Differences[i].Scope = systems, scopes[0]
	}
	e.Comparisons = append(e.Comparisons, c)
}

// parting says in which system two builds part.
func (e *Explanation) parting() string {
	runs := e.report.Bisection.Runs
	switch a, b := text.Line(runs[0].System), text.Line(runs[1].System); {
	case a == "" && b == "":
		return "The two builds part on this tick."
	case a == b:
		return fmt.Sprintf(`The two builds part in "%s".`, a)
	case b == "":
		return fmt.Sprintf(`The two builds part in "%s", which only side A ran.`, a)
	case a == "":
		return fmt.Sprintf(`The two builds part in "%s", which only side B ran.`, b)
	default:
		return fmt.Sprintf(`The two builds part where side A ran "%s" and side B "%s".`, a, b)
	}
}

// AddListing adds differences between sides A and B that another program found.
func (e *Explanation) AddListing(l Listing) {
	for i := range l.Differences {
		d := &l.Differences[i]
		d.Path, d.A, d.B, d.Class, d.Scope = text.Line(d.Path), text.Line(d.A), text.Line(d.B), text.Line(d.Class), text.Line(d.Scope)
		for j := range d.Systems {
			d.Systems[j] = text.Line(d.Systems[j])
		}
	}
	for i := range l.Omitted {
		l.Omitted[i].Path = text.Line(l.Omitted[i].Path)
	}
	e.Comparisons = append(e.Comparisons, Comparison{A: "A", B: "B", Listing: l, worlds: [2]*inspect.World{{}, {}}})
}
