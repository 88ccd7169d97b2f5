package debugger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	maxDifferences = 100
	maxCommands    = 32 // listed for a slot on a tick
)

type viewQuery struct {
	trace.Moment
	Sides []int // the one whose state is listed, and perhaps one to compare it with
	Path  string
	treeQuery
}

// view is all of a moment but its pictures.
type view struct {
	trace.Moment
	Systems []string  `json:"systems"`
	Sides   []outcome `json:"sides"`
	Players []player  `json:"players"`
	Watched *watched  `json:"watched"`
	Rows    []row     `json:"rows"`

	Differences []difference `json:"differences"`
	Differing   int          `json:"differing"`
}

// outcome is how a tick went for one side.
type outcome struct {
	Tick    int64  `json:"tick"` // another than was asked for, if the side lacks that
	Trouble string `json:"trouble"`
	Stack   string `json:"stack"`
}

type player struct {
	Slot     int      `json:"slot"`
	Input    string   `json:"input"`
	Changed  bool     `json:"changed"` // since the tick before
	Remarks  []string `json:"remarks"`
	Commands []string `json:"commands"`
}

// watched is the place that the user has chosen.
type watched struct {
	Path    string   `json:"path"`
	Entity  string   `json:"entity"`
	Values  []string `json:"values"` // by side
	Numeric bool     `json:"numeric"`
	Error   string   `json:"error"`
}

type difference struct {
	Label  string `json:"label"`
	Path   string `json:"path"`
	A      string `json:"a"` // of the side with the lower number
	B      string `json:"b"`
	Class  string `json:"class"`
	Entity string `json:"entity"`
}

func (s *server) view(ctx context.Context, q *viewQuery) (v view, err error) {
	if len(q.Sides) < 1 || len(q.Sides) > 2 {
		return v, errors.New("name one side or two")
	}
	err = s.show(ctx, q.Sides, q.Moment, func(frames []*trace.Frame) error {
		f := frames[0]
		v = view{Moment: f.Moment, Systems: f.Systems, Players: players(&s.Sides[q.Sides[0]], f), Watched: watch(q.Path, frames)}
		for _, f := range frames {
			v.Sides = append(v.Sides, outcomeOf(f))
		}
		other := f.Before
		if len(frames) == 2 {
			a, b := f.After, frames[1].After
			if q.Across {
				other = b
			}
			if q.Sides[0] > q.Sides[1] {
				a, b = b, a
			}
			v.compare(a, b)
		}
		v.Rows = listTree(&q.treeQuery, cmp.Or(v.Watched, new(watched)), other, f.After)
		return nil
	})
	return v, err
}

func outcomeOf(f *trace.Frame) outcome {
	o := outcome{Tick: f.Tick}
	switch {
	case f.Fault != nil:
		o.Trouble, o.Stack = "The game panics on this tick, after the last system that is listed.", f.Fault.Error()
	case f.Replaced && f.System == 0:
		o.Trouble = "As recorded. This machine computes another world."
	case f.Replaced:
		o.Trouble = "As computed here. The recorded world is at the end of the tick."
	case f.Mismatch != nil:
		o.Trouble = fmt.Sprintf("This machine computes checksum %016x here, and the recording has %016x.", f.Mismatch.Computed, f.Mismatch.Recorded)
	}
	return o
}

func players(side *Side, f *trace.Frame) (all []player) {
	t, size := f.Played, side.File.Header.Game.InputSize
	if t == nil {
		return nil
	}
	var before replayfile.Record
	known := f.Tick-1 > side.First && side.Read(&before, f.Tick-1) == nil
	for slot := range side.File.Header.Setup.Slots {
		p, state, input := player{Slot: slot}, playback.StateOf(t, slot), t.Inputs[slot*size:][:size]
		if state.Present && size > 0 {
			p.Input, p.Changed = side.Schema.Input(input), known && !bytes.Equal(input, before.Tick.Inputs[slot*size:][:size])
		}
		if state.Change != "" {
			p.Remarks = append(p.Remarks, state.Change)
		}
		if state.Replaced {
			p.Remarks = append(p.Remarks, "replaced")
		}
		sent := 0
		for _, c := range t.Commands {
			if c.Slot != slot {
				continue
			}
			sent++
			if sent <= maxCommands {
				p.Commands = append(p.Commands, commandText(c.Data))
			}
		}
		if sent > maxCommands {
			p.Commands = append(p.Commands, fmt.Sprintf("and %d more", sent-maxCommands))
		}
		if state.Present || p.Remarks != nil || p.Commands != nil {
			all = append(all, p)
		}
	}
	return all
}

func commandText(data []byte) string {
	format, rest := "% .64x", ""
	if text.Printable(string(data)) {
		format = "%.64q"
	}
	if len(data) > 64 {
		rest = fmt.Sprintf(" of %d bytes", len(data))
	}
	return fmt.Sprintf(format, data) + rest
}

func watch(path string, frames []*trace.Frame) *watched {
	if path == "" {
		return nil
	}
	p, err := frames[0].After.Path(path)
	if err != nil {
		return &watched{Path: path, Error: err.Error()}
	}
	_, numeric := plotted(p.Shape())
	w := &watched{Path: p.String(), Entity: entityText(p.Owner()), Numeric: numeric}
	for _, f := range frames {
		if p.Shape().Exists() {
			w.Values = append(w.Values, p.Find(f.After).Text())
		}
	}
	return w
}

// entityText returns "entity 4:0", or "" for 0.
func entityText(bits uint64) string {
	if bits == 0 {
		return ""
	}
	return ecs.FromBits(bits).String()
}

func (v *view) compare(a, b *inspect.World) {
	diffs, total := inspect.Diff(a, b, maxDifferences)
	v.Differing = total
	for _, d := range diffs {
		v.Differences = append(v.Differences, difference{d.Path, placeOf(d.Path), d.A, d.B, d.Class.String(), entityText(d.Entity)})
	}
}
