package wire

import (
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
	fields int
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
	kinds
)

func blank[T any, P interface {
	*T
	Message
}]() Message {
	return P(new(T))
}

var blanks = [kinds]func() Message{
	kindHello: blank[Hello], kindWelcome: blank[Welcome], kindChecksums: blank[Checksums],
	kindTicks: blank[Ticks], kindPause: blank[Pause], kindRequest: blank[Request],
	kindLoaded: blank[Loaded], kindDesync: blank[Desync], kindEnd: blank[Result],
	kindGoodbye: blank[Goodbye], kindSubmit: blank[Submit], kindCommand: blank[Command],
	kindHave: blank[Have], kindApplied: blank[Applied], kindWithdraw: blank[Withdraw],
	kindReset: blank[Reset], kindOffer: blank[Offer], kindChunk: blank[Chunk],
}

// Codec encodes and decodes messages. Checksums, the only message of routine
// play, costs no allocation. The zero value is ready.
type Codec struct {
	w         pack.Writer
	r         pack.Reader
	checksums Checksums
}

// Encode returns the bytes of m, which are valid until the next call.
func (c *Codec) Encode(m Message) []byte {
	h := m.head()
	c.w.Reset(c.w.Data()[:0])
	c.w.Array(1 + h.fields)
	c.w.Int(h.kind)
	m.pack(&c.w)
	return c.w.Data()
}

// Send queues m on its lane, and returns the size of its frame.
func (c *Codec) Send(link Link, m Message) int {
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
	r := &c.r
	r.Reset(b)
	fields := r.Array("message", 64) - 1
	kind := r.Int("kind of message", 0, kinds-1)
	var m Message = &c.checksums
	if kind != kindChecksums {
		m = blanks[kind]()
	}
	if kind == kindHello {
		// The version comes first, because another one may have other fields.
		if v := r.Uint64(); r.Err() == nil && v != Version {
			return nil, Errorf(BadVersion, "the client speaks version %d of the protocol, and the server version %d", v, Version)
		}
	}
	if h := m.head(); fields != h.fields || lane != h.lane {
		r.Failf("kind %d has %d fields on lane %d, not %d on lane %d", kind, h.fields, h.lane, fields, lane)
	}
	m.unpack(r)
	if err := r.End(); err != nil {
		return nil, Errorf(Protocol, "bad message: %v", err)
	}
	return m, nil
}

// Reason returns the first line of s, printable and short enough to send.
func Reason(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return text.Clip(text.Line(line), MaxReason)
}
