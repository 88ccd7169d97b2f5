package wire

import (
	"math"
	"strings"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/text"
)

// Message is anything that travels on a lane: an array of a kind and fields.
type Message interface {
	head() head
	pack(w *pack.Writer)
	unpack(r *pack.Reader)
}

type head struct {
	kind   int
	lane   Lane
	fields int // that every sender writes
}

// grown is a message that has gained fields since it was first released. They
// follow the others, in the order of their coming.
type grown interface {
	gained() int
	packGained(w *pack.Writer)
	// unpackGained gets the number of them that the sender wrote: those of some release.
	unpackGained(r *pack.Reader, fields int)
}

const (
	kindHello = iota
	kindWelcome
	kindChecksums
	kindTicks
	kindPause
	kindRequest
	kindLoaded
	kindDesync
	kindEnd
	kindGoodbye
	kindSubmit
	kindCommand
	kindHave
	kindApplied
	kindWithdraw
	kindReset
	kindOffer
	kindChunk

	// These are sent only where their feature was agreed on.
	kindRoster
	kindAnswer
	kindAsk
	kindSaid
	kindSettings
	kindPrepared
	kindSeated
	kindStart
	kindFence
	kindCharter
	kindPass
	kindHolds
	kindMuster

	kindsV1 = kindChunk + 1
)

// From this kind on, a message is optional: a reader that does not know it skips it.
const optional = 64

const (
	kindFetching = optional + iota
	kindPing
)

// Unknown is an optional message of a later release.
type Unknown struct{}

func (*Unknown) head() head          { return head{math.MaxInt8, Control, 0} }
func (*Unknown) pack(*pack.Writer)   {}
func (*Unknown) unpack(*pack.Reader) {}

func blank[T any, P interface {
	*T
	Message
}]() Message {
	return P(new(T))
}

var blanks = map[int]func() Message{
	kindContacts: blank[Contacts],

	kindHello: blank[Hello], kindWelcome: blank[Welcome], kindChecksums: blank[Checksums],
	kindTicks: blank[Ticks], kindPause: blank[Pause], kindRequest: blank[Request],
	kindLoaded: blank[Loaded], kindDesync: blank[Desync], kindEnd: blank[Result],
	kindGoodbye: blank[Goodbye], kindSubmit: blank[Submit], kindCommand: blank[Command],
	kindHave: blank[Have], kindApplied: blank[Applied], kindWithdraw: blank[Withdraw],
	kindReset: blank[Reset], kindOffer: blank[Offer], kindChunk: blank[Chunk],
	kindRoster: blank[Roster], kindAnswer: blank[Answer], kindAsk: blank[Ask],
	kindSaid: blank[Said], kindSettings: blank[Settings], kindPrepared: blank[Prepared],
	kindSeated: blank[Seated], kindStart: blank[Start], kindFence: blank[Fence],
	kindCharter: blank[Charter], kindPass: blank[Pass], kindHolds: blank[Holds], kindMuster: blank[Muster],
	kindFetching: blank[Fetching], kindPing: blank[Ping],
}

// Codec encodes and decodes messages. Checksums, the only message of routine
// play, costs no allocation. The zero value speaks version 2.
type Codec struct {
	// V1 makes it speak version 1, in which nothing may be added to a message.
	V1 bool

	w         pack.Writer
	r         pack.Reader
	checksums Checksums
}

// Encode returns the bytes of m, which are valid until the next call.
func (c *Codec) Encode(m Message) []byte {
	h := m.head()
	c.w.Reset(c.w.Data()[:0])
	g, grew := m.(grown)
	grew = grew && !c.V1
	if grew {
		h.fields += g.gained()
	}
	c.w.Array(1 + h.fields)
	c.w.Int(h.kind)
	if h.kind == kindHello {
		c.w.Int(c.version())
	}
	m.pack(&c.w)
	if grew {
		g.packGained(&c.w)
	}
	return c.w.Data()
}

func (c *Codec) version() int {
	if c.V1 {
		return 1
	}
	return 2
}

// Send queues m on its lane, and returns the size of its frame. In version 1 it
// leaves out an optional message.
func (c *Codec) Send(link Link, m Message) int {
	if c.V1 && m.head().kind >= optional {
		return 0
	}
	b := c.Encode(m)
	link.Send(m.head().lane, b)
	if len(b) > 4*FrameSlack {
		c.w.Reset(nil) // large messages are rare
	}
	return 4 + len(b)
}

// Decode returns the message that came on a lane. It is valid until the next
// call, and its payload is part of b.
func (c *Codec) Decode(lane Lane, b []byte) (Message, *Error) {
	r, v1 := &c.r, c.V1
	r.Reset(b)
	fields := r.Array("message", MaxFrame) - 1
	kind := r.Int("kind of message", 0, math.MaxInt32)
	var m Message
	switch blank, known := blanks[kind]; {
	case r.Err() != nil:
		return nil, Errorf(Protocol, "bad message: %v", r.Err())
	case kind == kindChecksums:
		m = &c.checksums
	case kind == kindHello:
		// The version comes first, because another one may have other fields.
		v := r.Uint64()
		if r.Err() == nil && v != 1 && v != 2 {
			return nil, Errorf(BadVersion, "the client speaks version %d of the protocol, and the server versions 1 and 2", v)
		}
		v1 = v == 1
		m = &Hello{V1: v1}
	case known && (!v1 || kind < kindsV1):
		m = blank()
	case !v1 && kind >= optional:
		return &Unknown{}, nil
	default:
		return nil, Errorf(Protocol, "bad message: there is no kind %d", kind)
	}

	if fence, ok := m.(*Fence); ok {
		fence.Lane = lane
	}
	h := m.head()
	more := fields - h.fields
	if more < 0 || more > 0 && v1 || lane != h.lane {
		r.Failf("kind %d has %d fields on lane %d, not %d on lane %d", kind, h.fields, h.lane, fields, lane)
	}
	m.unpack(r)
	if g, grew := m.(grown); grew && more > 0 {
		g.unpackGained(r, more)
		more -= g.gained()
	}
	// The frame ends where the message does, so unknown fields need no parsing.
	err := r.Err()
	if more <= 0 {
		err = r.End()
	}
	if err != nil {
		return nil, Errorf(Protocol, "bad message: %v", err)
	}
	return m, nil
}

// Reason returns the first line of s, printable and short enough to send.
func Reason(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return text.Clip(text.Line(line), MaxReason)
}
