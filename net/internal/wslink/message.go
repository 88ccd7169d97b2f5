package wslink

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// A message is a row of pieces. Each has a kind of one byte and a count of two.
// The first kinds are the channels, whose count is of the bytes that follow.
const (
	datagrams = wire.Lanes // the channel after the lanes
	channels  = datagrams + 1

	kindReceipt = channels // plus the channel; the count is of its bytes, and nothing follows
	kindClose   = kindReceipt + channels

	headSize = 3
	maxPiece = 4 << 10
	// MaxMessage is the size of the largest message.
	MaxMessage = 16 << 10
	// promptReceipt is how many bytes of a lane get a receipt at once. Fewer wait for
	// a message that goes anyway.
	promptReceipt = 2 << 10
)

func appendHead(message []byte, kind, count int) []byte {
	return binary.BigEndian.AppendUint16(append(message, byte(kind)), uint16(count))
}

func appendClose(message []byte, f farewell) []byte {
	message = appendHead(message, kindClose, 4+len(f.reason))
	return append(binary.BigEndian.AppendUint32(message, uint32(f.code)), f.reason...)
}

// compose appends what may be sent now, which can be nothing.
func (c *Conn) compose(message []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	put := func(channel int, b []byte) {
		message = append(appendHead(message, channel, len(b)), b...)
		c.path.sent(now, channel, len(b))
	}
	if len(c.datagram) > 0 && !c.path.stalled(now) {
		put(datagrams, c.datagram)
		c.datagram = c.datagram[:0]
	}
	prompt := false
	for i := range c.lanes {
		l := &c.lanes[i]
		if len(l.out) > 0 && c.path.fits(i, len(l.out)) {
			put(i, l.out)
			l.out = l.out[:0]
			signal(l.left)
		}
		prompt = prompt || c.owed[i] >= promptReceipt
	}

	quiet := now.Sub(c.sentAt)
	if len(message) > 0 || prompt || quiet >= beat/2 {
		for channel, owed := range c.owed {
			if n := min(owed, math.MaxUint16); n > 0 {
				message = appendHead(message, kindReceipt+channel, n)
				c.owed[channel] -= n
			}
		}
	}
	if len(message) == 0 && quiet >= keepAlive {
		message = appendHead(message, kindReceipt, 0)
	}
	if len(message) > 0 {
		c.sentAt = now
	}
	return message
}

// take handles a message. An error is the end of the connection.
func (c *Conn) take(message []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.silence = 0
	for len(message) > 0 {
		if len(message) < headSize {
			return farewell{wire.Protocol, "a piece of a WebSocket message is cut"}
		}
		kind, count := int(message[0]), int(binary.BigEndian.Uint16(message[1:]))
		message = message[headSize:]
		if channel := kind - kindReceipt; channel >= 0 && channel < channels {
			if !c.path.receipt(time.Now(), channel, count) {
				return farewell{wire.Protocol, "a receipt for more than was sent"}
			}
			if channel == datagrams && len(c.datagram) > 0 || channel != datagrams && len(c.lanes[channel].out) > 0 {
				signal(c.due)
			}
			continue
		}
		if count > len(message) {
			return farewell{wire.Protocol, "a piece of a WebSocket message is cut"}
		}
		if err := c.takePiece(kind, message[:count:count]); err != nil {
			return err
		}
		message = message[count:]
	}
	return nil
}

func (c *Conn) takePiece(kind int, b []byte) error {
	switch {
	case kind < datagrams:
		l := &c.lanes[kind]
		if l.in.Len()+len(b) > maxWindow {
			return farewell{wire.Limit, "a lane has gone past its window"}
		}
		l.in.Write(b)
		signal(l.arrived)
	case kind == datagrams && len(b) <= wire.MaxDatagram:
		c.owed[datagrams] += len(b)
		if len(c.datagrams) == maxDatagrams {
			select {
			case <-c.datagrams:
			default:
			}
		}
		c.datagrams <- b // nobody else sends, so there is room
	case kind == kindClose && len(b) >= 4:
		return link.Closed(wire.Code(binary.BigEndian.Uint32(b)), string(b[4:]))
	default:
		return farewell{wire.Protocol, "a bad piece in a WebSocket message"}
	}
	return nil
}
