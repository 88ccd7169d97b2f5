package match

import (
	"bytes"
	"fmt"

	"github.com/lockstep/lockstep/internal/base/pack"
)

// Pack writes t.
func (t *Tick) Pack(w *pack.Writer) {
	w.Array(3)
	w.Int64(t.Number)
	w.Bytes(t.Inputs)
	t.PackEvents(w)
}

// Unpack reads a tick of a match of the given shape into t's own storage. It
// allocates only for commands.
func (t *Tick) Unpack(r *pack.Reader, slots, inputSize int) {
	r.Fields("tick", 3)
	t.Number = r.Int64("tick number", 1, MaxTick)
	t.Inputs = append(t.Inputs[:0], r.Bytes("inputs", slots*inputSize)...)
	if len(t.Inputs) != slots*inputSize {
		r.Failf("tick %d has %d bytes of input, not %d", t.Number, len(t.Inputs), slots*inputSize)
	}
	t.UnpackEvents(r, slots)
}

// PackEvents writes all of t but its number, its inputs and its profiles.
func (t *Tick) PackEvents(w *pack.Writer) {
	w.Array(9)
	for _, mask := range [...]uint64{t.Present, t.Replaced, t.Joined, t.Left, t.Dropped, t.Rejoined} {
		w.Uint64(mask)
	}
	w.Bool(t.Paused)
	w.Bool(t.Resumed)
	w.Array(len(t.Commands))
	for _, c := range t.Commands {
		w.Array(2)
		w.Int(c.Slot)
		w.Bytes(c.Data)
	}
}

// UnpackEvents reads what PackEvents wrote.
func (t *Tick) UnpackEvents(r *pack.Reader, slots int) {
	r.Fields("tick events", 9)
	for _, mask := range [...]*uint64{&t.Present, &t.Replaced, &t.Joined, &t.Left, &t.Dropped, &t.Rejoined} {
		*mask = r.Uint64()
	}
	t.Paused, t.Resumed = r.Bool(), r.Bool()
	t.Commands, t.Profiles = t.Commands[:0], nil
	for n := r.Array("commands", MaxCommands); n > 0 && r.Err() == nil; n-- {
		r.Fields("command", 2)
		slot := r.Int("slot of a command", 0, slots-1)
		t.Commands = append(t.Commands, Command{slot, bytes.Clone(r.Bytes("command", MaxCommandBytes))})
	}
	if err := t.CheckEvents(slots); err != nil {
		r.Failf("%w", err)
	}
}

// CheckEvents reports whether a reader would refuse t's masks, commands or profiles.
func (t *Tick) CheckEvents(slots int) error {
	if (t.Present|t.Replaced|t.Joined|t.Left|t.Dropped|t.Rejoined)>>slots != 0 {
		return fmt.Errorf("tick %d names a slot beyond the match's %d", t.Number, slots)
	}
	if t.Joined&t.Left|t.Dropped&t.Rejoined|(t.Joined|t.Left)&(t.Dropped|t.Rejoined) != 0 {
		return fmt.Errorf("tick %d changes a slot twice", t.Number)
	}
	if err := CheckProfiles(t.Profiles, slots); err != nil {
		return fmt.Errorf("tick %d: %w", t.Number, err)
	}
	var size int64
	for _, c := range t.Commands {
		if c.Slot < 0 || c.Slot >= slots {
			return fmt.Errorf("tick %d has a command of slot %d, in a match of %d", t.Number, c.Slot, slots)
		}
		size += int64(len(c.Data))
	}
	if len(t.Commands) > MaxCommands || size > MaxCommandBytes {
		return fmt.Errorf("tick %d has %d commands of %d bytes, over the limit of %d or %d bytes",
			t.Number, len(t.Commands), size, MaxCommands, MaxCommandBytes)
	}
	return nil
}
