package wire

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/lockstep/lockstep/internal/match"
)

// Redundancy is how many bytes of inputs or records a datagram repeats. QUIC's
// congestion window stays near 5 KB on a lossy link, which delays larger ones.
const Redundancy = 128

// Newer reports whether sequence number a follows b, across the wrap.
func Newer(a, b uint16) bool { return int16(a-b) > 0 }

// MatchBits returns the part of a match's number that a datagram carries, so that
// the stragglers of the match before are told apart.
func MatchBits(match int64) uint8 { return uint8(match % 8) }

const matchShift = 5 // of those bits in the flags

// Up is the head of a client's datagram. A run of inputs may follow it.
type Up struct {
	Match   uint8 // see [MatchBits]
	Seq     uint16
	Active  bool  // the game is running, and knows the room's clock
	Patient bool  // ticks may come in batches, as far as they hold no news for a player
	Ack     int64 // the newest tick that the client has, with all before it
	Missing int64 // the newest tick that it knows it lacks; at most Ack if none
}

// Batch returns the most beats from one datagram to the next for a patient client.
func Batch(rate int) int64 { return max(Span(50*time.Millisecond, rate).Floor(), 1) }

const (
	upActive = 1 << iota
	upMissing
	upPatient
	upFlags = 1<<iota - 1

	maxUpHead = 10
)

// Append appends the head.
func (u *Up) Append(dst []byte) []byte {
	dst = append(dst, flag(u.Active, upActive)|flag(u.Missing > u.Ack, upMissing)|flag(u.Patient, upPatient)|u.Match<<matchShift)
	dst = binary.BigEndian.AppendUint16(dst, u.Seq)
	dst = binary.BigEndian.AppendUint16(dst, uint16(u.Ack))
	if u.Missing > u.Ack {
		dst = binary.AppendUvarint(dst, uint64(u.Missing-u.Ack))
	}
	return dst
}

// Parse reads the head, whose Ack is near the given tick, and returns the rest.
func (u *Up) Parse(b []byte, near int64) (inputs []byte, ok bool) {
	c := cursor{rest: b}
	flags := c.byte()
	*u = Up{Match: flags >> matchShift, Seq: c.uint16(), Active: flags&upActive != 0, Patient: flags&upPatient != 0, Ack: c.tick(near)}
	u.Missing = u.Ack
	if flags&upMissing != 0 {
		u.Missing += c.distance()
	}
	return c.rest, !c.bad && flags%(1<<matchShift) <= upFlags && len(b) <= MaxDatagram
}

// Input is the canonical bytes of an input, padded with zeros.
type Input [match.MaxInputSize]byte

// Inputs is a client's recent inputs, by tick.
type Inputs [512]Input

// At returns the place of a tick's input.
func (in *Inputs) At(tick int64) *Input { return &in[tick&int64(len(in)-1)] }

// AppendRun appends the inputs of the ticks from newest back to oldest. Once it
// has three, it stops before it would exceed the budget of bytes.
func (in *Inputs) AppendRun(dst []byte, size int, oldest, newest int64, budget int) []byte {
	start, later := len(dst), &Input{}
	dst = binary.BigEndian.AppendUint16(dst, uint16(newest))
	for tick := newest; tick >= oldest; {
		input, repeats := in.At(tick), int64(1)
		for repeats < 255 && tick-repeats >= oldest && bytes.Equal(in.At(tick - repeats)[:size], input[:size]) {
			repeats++
		}
		longer := appendDelta(append(dst, byte(repeats)), later[:size], input[:size])
		if len(longer)-start > budget && newest-tick >= 3 {
			break
		}
		dst, later, tick = longer, input, tick-repeats
	}
	return dst
}

// AppendRuns appends a run for each local player, which share the budget. Each but
// the last follows its length.
func AppendRuns(dst []byte, players []Inputs, size int, oldest, newest int64, budget int) []byte {
	budget = min(budget, MaxDatagram-maxUpHead)/len(players) - 2*min(len(players)-1, 1)
	for i := range players[:len(players)-1] {
		start := len(dst) + 2
		dst = players[i].AppendRun(append(dst, 0, 0), size, oldest, newest, budget)
		binary.BigEndian.PutUint16(dst[start-2:], uint16(len(dst)-start))
	}
	return players[len(players)-1].AppendRun(dst, size, oldest, newest, budget)
}

// CutRun splits the first of several runs from the rest.
func CutRun(b []byte) (run, rest []byte, ok bool) {
	c := cursor{rest: b}
	n := int(c.uint16())
	if c.bad || n > len(c.rest) {
		return nil, nil, false
	}
	return c.rest[:n], c.rest[n:], true
}

// Run reads what AppendRun wrote.
type Run struct {
	// Input is that of the ticks from Oldest to Newest.
	Input          Input
	Oldest, Newest int64

	c    cursor
	size int
}

// Start begins to read b, whose ticks are near the given one.
func (r *Run) Start(b []byte, size int, near int64) {
	*r = Run{c: cursor{rest: b}, size: size}
	if len(b) > 0 {
		r.Oldest = r.c.tick(near) + 1
	}
}

// Next reads the next older input, and reports whether there was one.
func (r *Run) Next() bool {
	if r.c.bad || len(r.c.rest) == 0 {
		return false
	}
	repeats := r.c.byte()
	r.c.delta(r.Input[:r.size])
	r.c.bad = r.c.bad || repeats == 0
	r.Oldest, r.Newest = r.Oldest-int64(repeats), r.Oldest-1
	return !r.c.bad
}

// OK reports whether all that was read was well formed.
func (r *Run) OK() bool { return !r.c.bad }

// Down is the head of a room's datagram. The records of the Fresh newest ticks
// follow it, and then any number of older ones from tick Resend on.
type Down struct {
	Match    uint8 // see [MatchBits]
	Speed    Speed // 0 for the normal one
	Seq      uint16
	Held     bool // the schedule stands still: the match is paused or has not started
	InputGap bool // the room lacks the input after InputAck, and has later ones

	// Echo is the Seq of the client's newest datagram, which came Hold ago.
	// Hold is negative if that is too long ago to tell.
	Echo     uint16
	Hold     time.Duration
	Received uint8 // counts the client's datagrams

	Position Position // of the schedule, now
	Shift    uint16   // counts the ticks by which the schedule has been put off

	Newest   int64 // the newest confirmed tick
	InputAck int64 // no input up to this tick is wanted
	Agreed   int64 // no world before this tick will be asked for
	Fresh    int   // at most 255
	Resend   int64 // 0 for none
}

const (
	downHeld = 1 << iota
	downInputGap
	downResend
	downSpeed
	downFlags = 1<<iota - 1

	noHold       = 255
	positionUnit = Tick / 32

	// MaxDownHead is the most bytes that Down.Append writes.
	MaxDownHead = 34
)

// Append appends the head.
func (d *Down) Append(dst []byte) []byte {
	hold := byte(noHold)
	if ms := d.Hold.Round(time.Millisecond).Milliseconds(); d.Hold >= 0 && ms < noHold {
		hold = byte(ms)
	}
	dst = append(dst, flag(d.Held, downHeld)|flag(d.InputGap, downInputGap)|flag(d.Resend > 0, downResend)|flag(d.Speed > 0, downSpeed)|d.Match<<matchShift)
	dst = binary.BigEndian.AppendUint16(dst, d.Seq)
	dst = binary.BigEndian.AppendUint16(dst, d.Echo)
	dst = append(dst, hold, d.Received)
	dst = binary.BigEndian.AppendUint16(dst, d.Shift)
	dst = binary.BigEndian.AppendUint16(dst, uint16(d.Newest))
	dst = binary.AppendVarint(dst, int64((d.Position-At(d.Newest))/positionUnit))
	dst = binary.AppendVarint(dst, d.InputAck-d.Newest)
	dst = binary.AppendUvarint(dst, uint64(d.Newest-d.Agreed))
	dst = append(dst, byte(d.Fresh))
	if d.Resend > 0 {
		dst = binary.AppendUvarint(dst, uint64(d.Newest-d.Resend))
	}
	if d.Speed > 0 {
		dst = binary.BigEndian.AppendUint16(dst, uint16(d.Speed))
	}
	return dst
}

// Parse reads the head, whose Newest is near the given tick, and returns the rest.
func (d *Down) Parse(b []byte, near int64) (records []byte, ok bool) {
	c := cursor{rest: b}
	flags := c.byte()
	*d = Down{Match: flags >> matchShift, Held: flags&downHeld != 0, InputGap: flags&downInputGap != 0, Seq: c.uint16(), Echo: c.uint16(), Hold: -1}
	if hold := c.byte(); hold != noHold {
		d.Hold = time.Duration(hold) * time.Millisecond
	}
	d.Received, d.Shift, d.Newest = c.byte(), c.uint16(), c.tick(near)
	d.Position = At(d.Newest) + Position(c.offset())*positionUnit
	d.InputAck = d.Newest + c.offset()
	d.Agreed = d.Newest - c.distance()
	d.Fresh = int(c.byte())
	if flags&downResend != 0 {
		d.Resend = d.Newest - c.distance()
	}
	if flags&downSpeed != 0 {
		d.Speed = Speed(c.uint16())
		c.bad = c.bad || d.Speed < MinSpeed || d.Speed > MaxSpeed
	}
	return c.rest, !c.bad && flags%(1<<matchShift) <= downFlags && d.Newest >= int64(d.Fresh) && d.Resend >= 0
}
