//go:build js

package weblink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall/js"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// The browser's queues of datagrams may hold just one by default. The incoming
// one must last while the page draws a frame. A datagram counts against the outgoing
// one until the page hears from the browser's network process, which on a slow page
// is several frames after it has left. While that queue is full, inputs are held up,
// and the pump drops all but the last, which then count as lost.
var queueLimits = map[string]int{"incoming": 128, "outgoing": 128}

// conn is a link.Conn over a WebTransport object.
type conn struct {
	session   js.Value
	datagrams pipe
	life      context.Context // its cause is why the session ended
	end       context.CancelCauseFunc
}

func newConn(session js.Value) *conn {
	c := &conn{session: session}
	c.life, c.end = context.WithCancelCause(context.Background())
	closed := settled(session.Get("closed"))
	stopListening := onFreeze(func() { c.Close(wire.Timeout, "the page was frozen") })
	go func() {
		defer stopListening()
		select {
		case o := <-closed:
			c.end(whyClosed(o))
		case <-c.Done():
		}
	}()
	return c
}

// onFreeze calls f just before the browser freezes the page. Chromium then closes
// the session with code 0, which to the server is a player who has left for good.
func onFreeze(f func()) (stop func()) {
	document := js.Global().Get("document")
	if !document.Truthy() {
		return func() {} // a worker
	}
	listener := js.FuncOf(func(js.Value, []js.Value) any {
		f()
		return nil
	})
	document.Call("addEventListener", "freeze", listener)
	return func() {
		document.Call("removeEventListener", "freeze", listener)
		listener.Release()
	}
}

func whyClosed(o outcome) error {
	if o.err != nil {
		return fmt.Errorf("the connection was lost: %w", o.err)
	}
	code, reason := o.value.Get("closeCode"), o.value.Get("reason")
	if code.Type() != js.TypeNumber || reason.Type() != js.TypeString {
		return errors.New("the connection ended without a reason")
	}
	return link.Closed(wire.Code(code.Float()), reason.String())
}

func (c *conn) openDatagrams() {
	// The standard has renamed the limits, and replaced the stream by a method.
	// Browsers have either form.
	d := c.session.Get("datagrams")
	for direction, n := range queueLimits {
		limit := direction + "MaxBufferedDatagrams"
		if d.Get(limit).IsUndefined() {
			limit = direction + "HighWaterMark"
		}
		d.Set(limit, n)
	}
	writable := d.Get("writable")
	if writable.IsUndefined() {
		writable = d.Call("createWritable")
	}
	c.datagrams = c.newPipe(d.Get("readable"), writable)
}

func (c *conn) OpenStream(ctx context.Context) (io.ReadWriter, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	s, err := await(c.session.Call("createBidirectionalStream"), ctx.Done())
	if err != nil {
		return nil, err
	}
	return &stream{pipe: c.newPipe(s.Get("readable"), s.Get("writable"))}, nil
}

func (c *conn) AcceptStream(context.Context) (io.ReadWriter, error) {
	return nil, errors.ErrUnsupported // a page is never a server
}

func (c *conn) SendDatagram(b []byte) error { return c.datagrams.send(b) }

func (c *conn) ReceiveDatagram() ([]byte, error) { return c.datagrams.receive() }

func (c *conn) Capacity() float64 { return 0 }

func (c *conn) Close(code wire.Code, reason string) {
	c.end(errAbandoned)
	// Some browsers throw if the session has already ended.
	_ = try(func() { c.session.Call("close", map[string]any{"closeCode": uint32(code), "reason": reason}) })
}

func (c *conn) Done() <-chan struct{} { return c.life.Done() }

func (c *conn) Err() error { return context.Cause(c.life) }

// pipe is a ReadableStream and a WritableStream of byte arrays.
type pipe struct {
	reader, writer js.Value
	stop           <-chan struct{}
}

func (c *conn) newPipe(readable, writable js.Value) pipe {
	return pipe{readable.Call("getReader"), writable.Call("getWriter"), c.Done()}
}

// send returns when the browser has taken b.
func (p *pipe) send(b []byte) error {
	_, err := await(p.writer.Call("write", toJS(b)), p.stop)
	return err
}

func (p *pipe) receive() ([]byte, error) {
	next, err := await(p.reader.Call("read"), p.stop)
	if err != nil {
		return nil, err
	}
	if next.Get("done").Truthy() {
		return nil, io.EOF
	}
	return fromJS(next.Get("value")), nil
}

// stream is a pipe whose pieces have no meaning.
type stream struct {
	pipe
	unread []byte
}

func (s *stream) Read(b []byte) (n int, err error) {
	for len(s.unread) == 0 && len(b) > 0 && err == nil {
		s.unread, err = s.receive()
	}
	n = copy(b, s.unread)
	s.unread = s.unread[n:]
	return n, err
}

func (s *stream) Write(b []byte) (int, error) {
	if err := s.send(b); err != nil {
		return 0, err
	}
	return len(b), nil
}
