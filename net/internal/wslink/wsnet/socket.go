// Package wsnet is package wslink over the network of a native program: the dialer
// of clients, and the upgrade of servers. It is apart so that pages do not link net/http.
package wsnet

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/coder/websocket"

	"github.com/lockstep/lockstep/net/internal/wslink"
)

// socket is a wslink.Socket over a TCP connection of our own.
type socket struct {
	web *websocket.Conn
	tcp io.Closer // below TLS, whose own Close may wait
}

func newConn(web *websocket.Conn, tcp io.Closer) (*wslink.Conn, error) {
	if web.Subprotocol() != wslink.Subprotocol {
		tcp.Close()
		web.CloseNow()
		return nil, errors.New("the other side does not speak " + wslink.Subprotocol)
	}
	web.SetReadLimit(wslink.MaxMessage)
	return wslink.New(socket{web, tcp}), nil
}

// Accept upgrades a request that came over tcp, or answers it with an error. The
// origin is for the caller to check.
func Accept(w http.ResponseWriter, r *http.Request, tcp io.Closer) (*wslink.Conn, error) {
	web, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{wslink.Subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	return newConn(web, tcp)
}

func (s socket) Read() ([]byte, error) {
	_, message, err := s.web.Read(context.Background())
	return message, err
}

func (s socket) Write(message []byte) error {
	return s.web.Write(context.Background(), websocket.MessageBinary, message)
}

func (s socket) Close() { s.web.Close(websocket.StatusNormalClosure, "") }

func (s socket) Abort() { s.tcp.Close() }

// Meter counts the TCP payload of connections.
type Meter struct{ sent, received atomic.Int64 }

// Traffic returns the bytes so far.
func (m *Meter) Traffic() (sent, received int64) { return m.sent.Load(), m.received.Load() }

// Count returns c with its bytes counted.
func (m *Meter) Count(c net.Conn) net.Conn { return counted{c, m} }

type counted struct {
	net.Conn
	meter *Meter
}

func (c counted) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.meter.received.Add(int64(n))
	return n, err
}

func (c counted) Write(b []byte) (int, error) {
	n, err := c.Conn.Write(b)
	c.meter.sent.Add(int64(n))
	return n, err
}
