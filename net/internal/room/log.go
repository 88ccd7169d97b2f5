package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// tickLog is the confirmed ticks that somebody may still need.
//
// Its invariants:
//   - It holds a run of ticks without gaps, and never fewer than one. Tick 0, or that of
//     a save, stands for the time before the start.
//   - Each entry's record turns the tick before it into its own.
//   - A sealed entry's tick and record never change.
type tickLog struct {
	ring.Ring[entry]
	origin int64 // that tick
	shape  wire.Shape
	notes  wire.Notes
}

// entry is a confirmed tick.
type entry struct {
	tick     match.Tick
	held     uint64 // the slots that have joined and not left
	record   []byte
	commands []*command
	beat     int64         // on which it was due
	at       time.Duration // when it was confirmed
}

func newTickLog(shape wire.Shape, from wire.Saved) tickLog {
	l, t := tickLog{origin: from.Tick, shape: shape}, shape.Zero()
	t.Number, t.Present, t.Paused = from.Tick, from.Present, from.Paused
	l.Reset(from.Tick)
	*l.Push() = entry{tick: t, held: from.Held}
	return l
}

func (l *tickLog) newest() int64 { return l.End - 1 }

// begun reports whether a tick has been confirmed.
func (l *tickLog) begun() bool { return l.newest() > l.origin }

// begin adds the next tick, with the inputs of the one before and nothing else.
// The caller fills it in, and seals it.
func (l *tickLog) begin(beat int64, at time.Duration) *entry {
	e := l.Push() // with the storage of an entry that was forgotten
	before := &l.At(l.newest() - 1).tick
	*e = entry{
		tick:   match.Tick{Number: l.newest(), Inputs: append(e.tick.Inputs[:0], before.Inputs...), Commands: e.tick.Commands[:0]},
		record: slices.Grow(e.record[:0], wire.UsualRecord), commands: e.commands[:0], beat: beat, at: at,
	}
	return e
}

// seal makes an entry's record. by is the slot that asked for its pause or resume, or -1.
func (l *tickLog) seal(e *entry, by int) {
	l.notes = wire.Notes{IDs: l.notes.IDs[:0], By: by + 1}
	for _, c := range e.commands {
		l.notes.IDs = append(l.notes.IDs, c.ID)
		if !c.Profile {
			e.tick.Commands = append(e.tick.Commands, match.Command{Slot: c.Slot, Data: c.Data})
		}
	}
	e.record = l.shape.AppendRecord(e.record, &l.At(e.tick.Number-1).tick, &e.tick, l.notes)
}

// size returns the bytes of a tick's record.
func (l *tickLog) size(tick int64) int { return len(l.At(tick).record) }

// repeats reports that a tick is the one before it over again, with nobody's input replaced.
func (l *tickLog) repeats(tick int64) bool {
	return l.size(tick) == 1 && l.At(tick).tick.Replaced == 0
}

// appendRecords appends those of the ticks from first up to, but not including, end.
func (l *tickLog) appendRecords(dst []byte, first, end int64) []byte {
	for tick := first; tick < end; tick++ {
		dst = append(dst, l.At(tick).record...)
	}
	return dst
}

// forgetBefore drops ticks, and lets go of their commands.
func (l *tickLog) forgetBefore(tick int64) {
	for ; l.First < min(tick, l.newest()); l.First++ {
		e := l.At(l.First)
		clear(e.commands)
		clear(e.tick.Commands)
	}
}
