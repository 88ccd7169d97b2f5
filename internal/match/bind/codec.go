// Package bind connects a typed game to the untyped ticks of package match,
// and runs its code with panics turned into errors.
package bind

import (
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// Codec converts inputs and ticks. It allocates only to grow its destination,
// and for profiles.
type Codec[I comparable] struct{ input *state.Input[I] }

// NewCodec returns the codec of I, or why I cannot be an input.
func NewCodec[I comparable]() (*Codec[I], error) {
	input, err := state.InputFor[I]()
	if err != nil {
		return nil, err
	}
	return &Codec[I]{input}, nil
}

// Size returns the number of canonical bytes in an input.
func (c *Codec[I]) Size() int { return c.input.Node.Size }

// Fields returns the scalars of an input.
func (c *Codec[I]) Fields() []state.Leaf { return c.input.Leaves }

// AppendInput appends the canonical bytes of in.
func (c *Codec[I]) AppendInput(dst []byte, in I) []byte { return c.input.Append(dst, in) }

// Input returns the input that starts b. All bytes are valid.
func (c *Codec[I]) Input(b []byte) I { return c.input.Read(b) }

// Tick sets dst to the typed form of src, which has this many slots.
func (c *Codec[I]) Tick(dst *sim.Tick[I], src *match.Tick, slots int) {
	*dst = sim.Tick[I]{
		Number: src.Number, Paused: src.Paused, Resumed: src.Resumed,
		Players: dst.Players[:0], Commands: dst.Commands[:0],
		Profiles: Profiles[sim.Profile](src.Profiles, slots),
	}
	for slot := range slots {
		bit := uint64(1) << slot
		p := sim.Player[I]{Present: src.Present&bit != 0, Replaced: src.Replaced&bit != 0}
		if p.Present {
			p.Input = c.Input(src.Inputs[slot*c.Size():])
		}
		switch {
		case src.Joined&bit != 0:
			p.Change = sim.Joined
		case src.Left&bit != 0:
			p.Change = sim.Left
		case src.Dropped&bit != 0:
			p.Change = sim.Dropped
		case src.Rejoined&bit != 0:
			p.Change = sim.Rejoined
		}
		dst.Players = append(dst.Players, p)
	}
	for _, command := range src.Commands {
		dst.Commands = append(dst.Commands, sim.Command(command))
	}
}

// Untyped sets dst to the untyped form of src.
func (c *Codec[I]) Untyped(dst *match.Tick, src *sim.Tick[I]) {
	*dst = match.Tick{
		Number: src.Number, Paused: src.Paused, Resumed: src.Resumed,
		Inputs: dst.Inputs[:0], Commands: dst.Commands[:0],
		Profiles: Profiles[match.Profile](src.Profiles, len(src.Players)),
	}
	for slot, p := range src.Players {
		bit := uint64(1) << slot
		var in I
		if p.Present {
			dst.Present, in = dst.Present|bit, p.Input
		}
		dst.Inputs = c.AppendInput(dst.Inputs, in)
		if p.Replaced {
			dst.Replaced |= bit
		}
		switch p.Change {
		case sim.Joined:
			dst.Joined |= bit
		case sim.Left:
			dst.Left |= bit
		case sim.Dropped:
			dst.Dropped |= bit
		case sim.Rejoined:
			dst.Rejoined |= bit
		}
	}
	for _, command := range src.Commands {
		dst.Commands = append(dst.Commands, match.Command(command))
	}
}
