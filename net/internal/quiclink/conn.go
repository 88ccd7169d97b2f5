// Package quiclink is link.Conn over raw QUIC, and the dialer of native clients.
// From the socket of a connection, those can also have direct paths to each other.
package quiclink

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Config returns the settings that clients and servers share. The windows bound
// what a peer can make us hold, and still carry a snapshot at 10 MB/s over 100 ms.
func Config() *quic.Config {
	return &quic.Config{
		EnableDatagrams:                true,
		HandshakeIdleTimeout:           4 * time.Second,
		MaxIdleTimeout:                 link.IdleTimeout,
		KeepAlivePeriod:                time.Second,
		InitialStreamReceiveWindow:     256 << 10,
		MaxStreamReceiveWindow:         1 << 20,
		InitialConnectionReceiveWindow: 512 << 10,
		MaxConnectionReceiveWindow:     2 << 20,
		MaxIncomingStreams:             -1,
		MaxIncomingUniStreams:          -1,
		// The smallest size passes through every tunnel, and probes for a larger
		// one would only cost inputs their share of the window.
		InitialPacketSize:       1200,
		DisablePathMTUDiscovery: true,
	}
}

// Conn is a link.Conn over a QUIC connection.
type Conn struct{ QUIC *quic.Conn }

var _ link.Conn = Conn{}

// OpenStream opens a stream.
func (c Conn) OpenStream(ctx context.Context) (io.ReadWriter, error) {
	return c.QUIC.OpenStreamSync(ctx)
}

// AcceptStream accepts a stream. Its credit is never released: the protocol has
// no use for more streams than a connection starts with.
func (c Conn) AcceptStream(ctx context.Context) (io.ReadWriter, error) {
	return c.QUIC.AcceptStream(ctx)
}

// SendDatagram blocks while QUIC's queue of datagrams is full.
func (c Conn) SendDatagram(b []byte) error { return c.QUIC.SendDatagram(b) }

// ReceiveDatagram waits for a datagram.
func (c Conn) ReceiveDatagram() ([]byte, error) {
	return c.QUIC.ReceiveDatagram(context.Background())
}

// Capacity returns one congestion window per round trip.
func (c Conn) Capacity() float64 {
	s := c.QUIC.ConnectionStats()
	return float64(s.CongestionWindow) / max(s.SmoothedRTT, time.Millisecond).Seconds()
}

// Close ends the connection, discarding whatever is not sent yet.
func (c Conn) Close(code wire.Code, reason string) {
	c.QUIC.CloseWithError(quic.ApplicationErrorCode(code), reason)
}

// Done is closed when the connection has ended.
func (c Conn) Done() <-chan struct{} { return c.QUIC.Context().Done() }

// Err says why the connection ended.
func (c Conn) Err() error {
	err := context.Cause(c.QUIC.Context())
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.Remote {
		return link.Closed(wire.Code(min(closed.ErrorCode, 1<<32-1)), closed.ErrorMessage)
	}
	return err
}
