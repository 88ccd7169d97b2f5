package wire

import (
	"bytes"
	"encoding/binary"

	"github.com/lockstep/lockstep/internal/match"
)

// Shape is what it takes to read the records of a match. A record is one
// confirmed tick, as its difference from the tick before.
type Shape struct{ Slots, InputSize int }

// The first byte of a record.
const (
	recordChanges  = 0x1f // how many inputs changed; all ones: the next byte says
	recordReplaced = 0x20
	recordEvents   = 0x40
	recordCommands = 0x80
)

// UsualRecord is a size that the records of small matches stay within.
const UsualRecord = 32

// Zero returns the tick that precedes tick 1.
func (s Shape) Zero() match.Tick { return match.Tick{Inputs: make([]byte, s.Slots*s.InputSize)} }

// Input returns one slot's part of t.Inputs.
func (s Shape) Input(t *match.Tick, slot int) []byte {
	return t.Inputs[slot*s.InputSize:][:s.InputSize]
}

// Notes is what a record says of a tick beside what the game gets.
type Notes struct {
	IDs []int64 // of its commands
	// By is 1 plus the slot that asked for its pause or its resume, or 0. It travels in
	// six bits that version 1 ignores, so the last of 64 slots reads as 0.
	By int
}

// AppendRecord appends the record of t.
func (s Shape) AppendRecord(dst []byte, before, t *match.Tick, notes Notes) []byte {
	changes, ids := 0, notes.IDs
	for slot := range s.Slots {
		if !bytes.Equal(s.Input(before, slot), s.Input(t, slot)) {
			changes++
		}
	}
	replaced := t.Replaced != before.Replaced
	events := t.Paused || t.Resumed || t.Joined|t.Left|t.Dropped|t.Rejoined != 0
	dst = append(dst, byte(min(changes, recordChanges))|
		flag(replaced, recordReplaced)|flag(events, recordEvents)|flag(len(ids) > 0, recordCommands))
	if changes >= recordChanges {
		dst = append(dst, byte(changes))
	}
	for slot := 0; changes > 0; slot++ {
		if old, next := s.Input(before, slot), s.Input(t, slot); !bytes.Equal(old, next) {
			dst = appendDelta(append(dst, byte(slot)), old, next)
			changes--
		}
	}
	if replaced {
		dst = binary.AppendUvarint(dst, t.Replaced)
	}
	if events {
		dst = append(dst, flag(t.Paused, 1)|flag(t.Resumed, 2)|byte(notes.By<<2))
		for _, mask := range [...]uint64{t.Joined, t.Left, t.Dropped, t.Rejoined} {
			dst = binary.AppendUvarint(dst, mask)
		}
	}
	if len(ids) > 0 {
		dst = append(dst, byte(len(ids)))
		for _, id := range ids {
			dst = binary.AppendUvarint(dst, uint64(id))
		}
	}
	return dst
}

// AppendBase appends the record that makes the zero tick stand in for t, as
// the base of the next record. It has the players who hold a slot as joined, or as dropped.
func (s Shape) AppendBase(dst []byte, t *match.Tick, held uint64) []byte {
	zero := s.Zero()
	return s.AppendRecord(dst, &zero, &match.Tick{Joined: t.Present, Dropped: held &^ t.Present, Replaced: t.Replaced, Paused: t.Paused, Inputs: t.Inputs}, Notes{})
}

// Apply turns t into the tick after it, but for its commands, whose ids it
// puts in the notes. It returns the length of the record that starts b, or 0
// if there is none; t is then half written.
func (s Shape) Apply(t *match.Tick, notes *Notes, b []byte) int {
	c := cursor{rest: b}
	*t = match.Tick{Number: t.Number + 1, Present: t.Present, Replaced: t.Replaced, Inputs: t.Inputs, Commands: t.Commands[:0]}
	*notes = Notes{IDs: notes.IDs[:0]}
	first := c.byte()
	changes := first & recordChanges
	if changes == recordChanges {
		changes = c.byte()
	}
	for range changes {
		slot := int(c.byte())
		if c.bad || slot >= s.Slots {
			return 0
		}
		c.delta(s.Input(t, slot))
	}
	if first&recordReplaced != 0 {
		t.Replaced = c.uvarint()
	}
	if first&recordEvents != 0 {
		pause := c.byte()
		t.Paused, t.Resumed = pause&1 != 0, pause&2 != 0
		notes.By = int(pause >> 2)
		t.Joined, t.Left, t.Dropped, t.Rejoined = c.uvarint(), c.uvarint(), c.uvarint(), c.uvarint()
		t.Present = (t.Present | t.Joined | t.Rejoined) &^ (t.Left | t.Dropped)
	}
	if first&recordCommands != 0 {
		for range c.byte() {
			notes.IDs = append(notes.IDs, int64(c.uvarint()))
		}
	}
	if c.bad {
		return 0
	}
	return len(b) - len(c.rest)
}
