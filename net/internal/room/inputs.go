package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// repeatFor is how long a silent player's last input stands in for it. After
// that it lets go of its keys.
const repeatFor = 250 * time.Millisecond

// inputs is what one player has sent for the ticks that are not confirmed.
type inputs struct {
	ticks    []int64 // which tick each place holds
	bytes    []byte
	inputAck int64 // no input up to here is wanted
	newest   int64

	lagging  bool // the room does not wait for it
	replaced int64
	drop     bool // it is absent from the next tick, whatever it has sent
}

func newInputs(c *Config) inputs {
	return inputs{ticks: make([]int64, c.MaxAhead), bytes: make([]byte, c.MaxAhead*c.Game.InputSize)}
}

func (in *inputs) place(tick int64) int { return int(tick % int64(len(in.ticks))) }

func (in *inputs) has(tick int64) bool { return in.ticks[in.place(tick)] == tick }

func (in *inputs) input(tick int64, size int) []byte { return in.bytes[in.place(tick)*size:][:size] }

func (in *inputs) forgetInputs(confirmed int64) {
	clear(in.ticks)
	in.inputAck, in.newest = confirmed, confirmed
}

func (in *inputs) acknowledge(confirmed int64) int64 {
	for in.inputAck = max(in.inputAck, confirmed); in.has(in.inputAck + 1); {
		in.inputAck++
	}
	return in.inputAck
}

// takeInputs stores the run of inputs in a datagram. The first value that
// comes for a tick stands.
func (r *Room) takeInputs(m *Member, b []byte) {
	s, confirmed, size := m.seat, r.confirmed(), r.shape.InputSize
	if s == nil {
		r.kick(m, wire.Denied, "a spectator cannot send input")
		return
	}
	var run wire.Run
	for run.Start(b, size, confirmed); run.Next(); {
		if ahead := run.Newest - confirmed; ahead > int64(r.config.MaxAhead) {
			r.kick(m, wire.Limit, "an input is %d ticks ahead, over the limit of %d", ahead, r.config.MaxAhead)
			return
		}
		if run.Newest > s.newest {
			// It has caught up once its inputs would be in time if waited for.
			s.newest = run.Newest
			s.lagging = s.lagging && r.position() > wire.At(run.Newest)+wire.At(int64(r.config.Tolerance))/2
		}
		for tick := max(run.Oldest, confirmed+1); tick <= run.Newest; tick++ {
			if !s.has(tick) {
				s.ticks[s.place(tick)] = tick
				copy(s.input(tick, size), run.Input[:])
			}
		}
	}
	if !run.OK() {
		r.kick(m, wire.Protocol, "bad inputs in a datagram")
	}
}
