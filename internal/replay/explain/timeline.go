package explain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
)

// timelineTicks is the most ticks that get a column.
const timelineTicks = 16

// timeline has a lane for each peer, and a column for each of the last ticks.
type timeline struct {
	Agreed string // the ticks before the columns, or empty
	Ticks  []int64
	Lanes  []lane
}

type lane struct {
	Name, Machine string
	Side          string // empty if the slot had no vote
	Checksum      Checksum
	Colour        string
	Cells         []cell
	Input         string // on the bad tick
}

// cell is one slot on one tick. Mark is a class of the style sheet.
type cell struct{ Mark, Title string }

func (e *Explanation) timeline() timeline {
	ticks := e.report.Ticks[max(len(e.report.Ticks)-timelineTicks, 0):]
	var tl timeline
	for _, t := range ticks {
		tl.Ticks = append(tl.Ticks, t.Number)
	}
	if len(ticks) == 0 {
		tl.Ticks = []int64{e.Tick}
	}
	if e.Tick > 1 { // peers never compare tick 0
		tl.Agreed = fmt.Sprintf("agreed up to tick %d", e.Tick-1)
	}
	for i, side := range e.Sides {
		if side.Run != "" {
			tl.Lanes = append(tl.Lanes, lane{
				Name: side.Run, Machine: side.Peers[0].Machine(), Side: side.Name, Checksum: side.Checksum,
				Colour: colourOf(i), Cells: make([]cell, len(tl.Ticks)),
			})
		}
	}
	for slot := match.Referee; slot < e.report.Setup.Slots; slot++ {
		l := e.laneOf(slot)
		l.Cells = make([]cell, len(tl.Ticks))
		played := false
		for i := 0; i < len(ticks) && slot != match.Referee; i++ {
			l.Cells[i], l.Input = e.cellOf(slot, &ticks[max(i-1, 0)], &ticks[i])
			played = played || l.Cells[i].Mark != "absent"
		}
		if played || l.Side != "" {
			tl.Lanes = append(tl.Lanes, l)
		}
	}
	return tl
}

func (e *Explanation) laneOf(slot int) lane {
	l := lane{Name: Peer{Slot: slot}.Name(), Colour: "none"}
	for i, side := range e.Sides {
		if at := slices.IndexFunc(side.Peers, func(p Peer) bool { return p.Slot == slot && !p.bisected }); at >= 0 {
			l.Machine, l.Side, l.Checksum, l.Colour = side.Peers[at].Machine(), side.Name, side.Checksum, colourOf(i)
		}
	}
	return l
}

// colourOf returns the style of a side. All but the first share one, since each
// is drawn only against the first.
func colourOf(side int) string { return [...]string{"a", "b"}[min(side, 1)] }

// cellOf returns a slot's mark on t, and what the slot did there.
func (e *Explanation) cellOf(slot int, before, t *match.Tick) (cell, string) {
	size, state := e.report.Game.InputSize, playback.StateOf(t, slot)
	input := t.Inputs[slot*size:][:size]
	mark, words := "absent", []string{"absent"}
	if state.Present {
		mark, words[0] = "same", text.Line(e.schema.Input(input))
		if !bytes.Equal(input, before.Inputs[slot*size:][:size]) {
			mark = "input"
		}
	}
	if state.Replaced {
		mark, words = "replaced", append(words, "replaced by the server")
	}
	commands := 0
	for _, c := range t.Commands {
		if c.Slot == slot {
			commands++
		}
	}
	if commands > 0 {
		mark, words = "event", append(words, Count(commands, "command"))
	}
	if state.Change != "" {
		mark, words = "event", append(words, state.Change)
	}
	did := strings.Join(words, ", ")
	return cell{mark, fmt.Sprintf("tick %d: %s", t.Number, did)}, did
}
