package wire

import (
	"math"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

const (
	// MaxAsks is how many of a client's requests may be unanswered.
	MaxAsks = 32
	// MaxSay is the bytes of a message between players.
	MaxSay = 1 << 10
)

// Ask is a client's request, for anything that is not part of a tick. It needs the
// feature Answers. The client repeats it on every connection until it is answered,
// and the room acts on it once.
type Ask struct {
	Serial int64 // rises from 1
	For    Want
	Number uint64
	Text   string
}

// Want is what a client asks for.
type Want uint8

// The wants, with the meanings of Number and Text.
const (
	ToPause Want = iota
	ToResume
	ToBeReady // the edition of the settings that it is ready for, or 0 for not ready
	ToStart
	ForProfile   // the local player; its profile
	ForSetup     // -; the settings
	ForSpeed     // the speed
	ToSay        // the slots, or 0 for everyone; the message
	ForRematch   // the match that has ended
	NoMoreResult // the match whose result it has

	wants
)

func (*Ask) head() head { return head{kindAsk, Control, 4} }

func (m *Ask) pack(w *pack.Writer) {
	w.Int64(m.Serial)
	w.Int(int(m.For))
	w.Uint64(m.Number)
	w.Bytes([]byte(m.Text))
}

func (m *Ask) unpack(r *pack.Reader) {
	*m = Ask{count(r), Want(r.Int("request", 0, int(wants)-1)), r.Uint64(), string(r.Bytes("text", match.MaxSettingsSize))}
}

// Answer says what became of an Ask, and that all earlier ones have been answered.
type Answer struct {
	Serial  int64
	Refusal string // empty if it was granted
}

func (*Answer) head() head            { return head{kindAnswer, Control, 2} }
func (m *Answer) pack(w *pack.Writer) { w.Int64(m.Serial); w.String(Reason(m.Refusal)) }

func (m *Answer) unpack(r *pack.Reader) {
	m.Serial, m.Refusal = count(r), Reason(r.String("refusal", MaxReason))
}

// Said is a player's message to other clients. It needs the feature Messages.
type Said struct {
	Slot int
	Text string
}

func (*Said) head() head            { return head{kindSaid, Control, 2} }
func (m *Said) pack(w *pack.Writer) { w.Int(m.Slot); w.Bytes([]byte(m.Text)) }

func (m *Said) unpack(r *pack.Reader) {
	m.Slot, m.Text = r.Int("slot", 0, match.MaxSlots-1), string(r.Bytes("message", MaxSay))
}

// Ping is a client's round trip, for the roster. It is optional.
type Ping struct{ Milliseconds int }

func (*Ping) head() head              { return head{kindPing, Control, 1} }
func (m *Ping) pack(w *pack.Writer)   { w.Int(m.Milliseconds) }
func (m *Ping) unpack(r *pack.Reader) { m.Milliseconds = ping(r) }

func ping(r *pack.Reader) int { return r.Int("round trip", 0, math.MaxUint16) }

// Fence says that what follows on its lane is of a later match of the room. It needs
// the feature Rematches. The lanes keep no order between them, so each gets its own.
type Fence struct {
	Lane  Lane // not sent: it is the one that it travels on
	Match int64
}

func (m *Fence) head() head            { return head{kindFence, m.Lane, 1} }
func (m *Fence) pack(w *pack.Writer)   { w.Int64(m.Match) }
func (m *Fence) unpack(r *pack.Reader) { m.Match = count(r) }
