// Package link moves the messages of package wire over a connection, whatever
// its transport. It links no transport itself, so that it builds for browsers.
package link

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Conn is an encrypted connection with streams and datagrams: raw QUIC, a
// WebTransport session or a WebSocket. Any method may block, and returns once Done is closed.
type Conn interface {
	// OpenStream is for clients and AcceptStream for servers.
	OpenStream(ctx context.Context) (io.ReadWriter, error)
	AcceptStream(ctx context.Context) (io.ReadWriter, error)

	// SendDatagram does not keep b.
	SendDatagram(b []byte) error
	ReceiveDatagram() ([]byte, error)

	// Capacity returns the bytes per second that congestion control allows just
	// now, or 0 if the transport does not tell.
	Capacity() float64

	// Close ends the connection, if it has not ended, and frees what it holds.
	Close(code wire.Code, reason string)
	// Done is closed when the connection has ended.
	Done() <-chan struct{}
	// Err says why it ended: a *wire.Error from [Closed] if the other side
	// called Close, and any other error if the connection was lost.
	Err() error
}

// ErrWrongPin is the error for a server whose key is not the pinned one.
var ErrWrongPin = errors.New("the server's certificate does not match the pin in the URL; a server without a key file has a new pin after each start")

// IdleTimeout is the silence after which a connection counts as lost. QUIC
// reads anything shorter as this.
const IdleTimeout = 5 * time.Second

// Closed returns the error for a connection that the other side closed. The
// reason is a stranger's text, and is made safe to print.
func Closed(code wire.Code, reason string) *wire.Error {
	return &wire.Error{Code: code, Reason: text.Line(text.Clip(reason, wire.MaxReason))}
}
