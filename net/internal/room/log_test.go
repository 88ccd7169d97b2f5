package room

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/net/internal/wire"
)

var testShape = wire.Shape{Slots: 2, InputSize: 4}

// grow adds a tick on which one byte of the inputs changes.
func (l *tickLog) grow(r *rand.Rand, beat int64, commands ...*command) {
	e := l.begin(beat, 0)
	e.tick.Inputs[r.IntN(len(e.tick.Inputs))] = byte(r.Uint32())
	e.commands = append(e.commands, commands...)
	l.seal(e, -1)
}

func TestTheLogsRecordsRebuildItsTicksThoughItsEntriesAreRecycled(t *testing.T) {
	r, l := rand.New(rand.NewPCG(1, 1)), newTickLog(testShape, wire.Saved{})
	follower := testShape.Zero()
	var notes wire.Notes
	for tick := int64(1); tick <= 500; tick++ {
		var want []int64
		if tick%7 == 0 {
			l.grow(r, tick, &command{Command: wire.Command{ID: tick, Slot: 1, Data: []byte("x")}})
			want = []int64{tick}
		} else {
			l.grow(r, tick)
		}
		e, record := l.At(tick), l.appendRecords(nil, tick, tick+1)
		if testShape.Apply(&follower, &notes, record) != l.size(tick) || follower.Number != e.tick.Number ||
			!bytes.Equal(follower.Inputs, e.tick.Inputs) || !slices.Equal(notes.IDs, want) || len(e.tick.Commands) != len(want) {
			t.Fatalf("tick %d is %+v, and its record gives %+v with %v", tick, e.tick, follower, notes)
		}
		l.forgetBefore(tick - r.Int64N(40))
	}
	if l.forgetBefore(1000); l.First != 500 || l.newest() != 500 {
		t.Errorf("it holds the ticks from %d to %d", l.First, l.newest())
	}
}
