package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// repeatFor is how long a silent player's last input stands in for it. After
// that it lets go of its keys.
const repeatFor = 250 * time.Millisecond

// inputs is what one player has sent for the ticks that are not confirmed.
// The first value that comes for a tick stands.
type inputs struct {
	ticks  []int64 // which tick each place holds
	bytes  []byte
	size   int
	acked  int64 // no input up to here is wanted
	newest int64

	// lagging says that the room does not wait for this player. Otherwise a slow
	// link would cost everyone Tolerance on every tick.
	lagging  bool
	replaced int64 // ticks in a row
}

func newInputs(ahead, size int) inputs {
	return inputs{ticks: make([]int64, ahead), bytes: make([]byte, ahead*size), size: size}
}

func (in *inputs) place(tick int64) int { return int(tick % int64(len(in.ticks))) }

func (in *inputs) has(tick int64) bool { return in.ticks[in.place(tick)] == tick }

func (in *inputs) at(tick int64) []byte { return in.bytes[in.place(tick)*in.size:][:in.size] }

// acknowledge returns the tick up to which no input is wanted, and whether later ones have come.
func (in *inputs) acknowledge(confirmed int64) (acked int64, gap bool) {
	in.acked = max(in.acked, confirmed)
	for in.has(in.acked + 1) {
		in.acked++
	}
	return in.acked, in.newest > in.acked
}

// take stores the run of inputs in a datagram. One for a tick from timely on
// would be in time if it were waited for, so it ends the lagging.
func (in *inputs) take(b []byte, confirmed int64, timely wire.Position) *wire.Error {
	var run wire.Run
	for run.Start(b, in.size, confirmed); run.Next(); {
		if ahead := run.Newest - confirmed; ahead > int64(len(in.ticks)) {
			return wire.Errorf(wire.Limit, "an input is %d ticks ahead, over the limit of %d", ahead, len(in.ticks))
		}
		if run.Newest > in.newest {
			in.newest, in.lagging = run.Newest, in.lagging && wire.At(run.Newest) < timely
		}
		for tick := max(run.Oldest, confirmed+1); tick <= run.Newest; tick++ {
			if !in.has(tick) {
				in.ticks[in.place(tick)] = tick
				copy(in.at(tick), run.Input[:])
			}
		}
	}
	if !run.OK() {
		return wire.Errorf(wire.Protocol, "bad inputs in a datagram")
	}
	return nil
}

// fill turns the input of the tick before into that of a tick, and reports whether
// it had to be replaced. The old one stands in for at most repeats ticks.
func (in *inputs) fill(input []byte, tick, repeats int64) (replaced bool) {
	if in.has(tick) {
		copy(input, in.at(tick))
		in.replaced = 0
		return false
	}
	in.lagging = true
	in.replaced++
	if in.replaced > repeats {
		clear(input)
	}
	return true
}
