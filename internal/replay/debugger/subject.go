package debugger

import (
	"context"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/trace"
)

// OfReplays returns the subject of one replay or of two. It opens where two part.
func OfReplays(ctx context.Context, sides ...Side) Subject {
	s := Subject{Title: sides[0].Label, Sides: sides, Tick: sides[0].First}
	for _, side := range sides {
		if side.File.Cut {
			s.notef(side.Last, "%s is cut short after tick %d.", side.Label, side.Last)
		}
	}
	if len(sides) == 1 {
		return s
	}
	a, b := sides[0].File, sides[1].File
	s.Title += " and " + sides[1].Label
	p, err := playback.Diff(ctx, a, b)
	switch {
	case err != nil:
		s.notef(0, "The recordings were not compared: %v.", err)
	case p.Cause == "":
		s.notef(0, "The recordings agree on ticks %d to %d.", p.From, p.To)
	case p.Cause == playback.BySetup:
		s.notef(0, "The matches began differently: %v.", p.Differences[0])
	default:
		s.notef(p.Tick, "The recordings part at tick %d, by %s: %v.", p.Tick, p.Cause, p.Differences[0])
		s.Tick, s.Notes[len(s.Notes)-1].Desync = p.Tick, true
	}
	if p.Cause != playback.ByState {
		return s
	}
	// The same ticks give this machine the same worlds. Only a keyframe holds what another computed.
	if tick, world, _, _ := playback.SharedKeyframe(a, b, p.Tick); world != nil {
		s.notef(tick, "Both are simulated here, so their own worlds first show in the keyframes of tick %d.", tick)
	} else {
		s.notef(0, "Both are simulated here, and they share no later keyframe that would show their own worlds.")
	}
	return s
}

// OfReport returns the subject of a desync report. It opens at the first difference.
func OfReport(ctx context.Context, title string, report *match.Report, game *match.Runner) (Subject, error) {
	e, err := explain.Explain(ctx, report, game, 1)
	if err != nil {
		return Subject{}, err
	}
	s := Subject{Title: title, Tick: report.Tick}
	headline, verdict := fmt.Sprint("Desync at tick ", report.Tick), e.Outcome()
	if len(e.Comparisons) > 0 && len(e.Comparisons[0].Differences) > 0 {
		d := e.Comparisons[0].Differences[0]
		s.Path = placeOf(d.Path)
		headline += ": " + strings.TrimSuffix(d.String()+", "+d.Writers(), ", ")
	}
	if e.Rerun != nil {
		verdict += " " + e.Agreement()
	}
	s.Notes = []Note{{headline + ".", report.Tick, true}, {Text: verdict}}
	for _, note := range e.Notes {
		s.notef(0, "%s", note)
	}
	for i, side := range e.Sides {
		r, err := trace.OpenSide(report, &report.Sides[i], game)
		if err != nil {
			s.notef(0, "Side %s cannot be shown: %v.", side.Name, err)
			continue
		}
		label := "side " + side.Name + ": " + side.Members()
		if len(report.Sides[i].World) == 0 {
			label += " (as this machine computes it)"
		}
		s.Sides = append(s.Sides, Side{label, r})
	}
	if len(s.Sides) == 0 {
		return s, fmt.Errorf("the report has no world to show. %s", s.Notes[len(s.Notes)-1].Text)
	}
	return s, nil
}

func (s *Subject) notef(tick int64, format string, args ...any) {
	s.Notes = append(s.Notes, Note{Text: text.Line(fmt.Sprintf(format, args...)), Tick: tick})
}

// placeOf returns the place in the tree that the path of a difference is about.
func placeOf(path string) string {
	for _, aspect := range []string{" stamp", " version", " row order", " length"} {
		path = strings.TrimSuffix(path, aspect)
	}
	return path
}
