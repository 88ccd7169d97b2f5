//go:build js

package weblink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"
	"syscall/js"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wslink"
)

// SocketDialer makes a client's connections over the browser's WebSocket.
//
// The library of native clients builds for browsers too. But there it links
// net/http, and it gives up a dial with a close code that browsers refuse.
type SocketDialer struct{ URL *url.URL }

// Dial connects. Browsers keep the cause of a failure from the page.
func (d SocketDialer) Dial(ctx context.Context) (link.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, wslink.DialTimeout)
	defer cancel()
	s := &socket{opened: make(chan struct{}), arrived: make(chan struct{}, 1), closed: make(chan struct{})}
	if err := try(func() { s.web = js.Global().Get("WebSocket").New(d.URL.String(), wslink.Subprotocol) }); err != nil {
		return nil, fmt.Errorf("the browser refuses to connect: %w", err)
	}
	s.listen()
	select {
	case <-s.opened:
		return wslink.New(s), nil
	case <-s.closed:
		return nil, errors.New("the server is unreachable, runs without --tcp, does not allow the page's origin, or has a certificate that the browser does not trust")
	case <-ctx.Done():
		s.Abort()
		return nil, fmt.Errorf("the server is unreachable: no answer: %w", ctx.Err())
	}
}

// socket is a wslink.Socket over a WebSocket object.
type socket struct {
	web                     js.Value
	opened, arrived, closed chan struct{}
	abort                   func()

	mu    sync.Mutex
	inbox [][]byte
}

func (s *socket) listen() {
	s.web.Set("binaryType", "arraybuffer")
	handlers := map[string]js.Func{}
	on := func(name string, f func(event js.Value)) {
		handlers[name] = js.FuncOf(func(_ js.Value, args []js.Value) any {
			f(args[0])
			return nil
		})
		s.web.Set(name, handlers[name])
	}
	on("onopen", func(js.Value) { close(s.opened) })
	on("onclose", func(js.Value) { s.Abort() })
	on("onmessage", func(event js.Value) {
		data := event.Get("data")
		if data.Type() != js.TypeObject || data.Get("byteLength").Int() > wslink.MaxMessage {
			s.Abort()
			return
		}
		s.mu.Lock()
		s.inbox = append(s.inbox, fromJS(uint8Array.New(data)))
		s.mu.Unlock()
		select {
		case s.arrived <- struct{}{}:
		default:
		}
	})
	s.abort = sync.OnceFunc(func() {
		for name, f := range handlers {
			s.web.Set(name, js.Null())
			f.Release()
		}
		s.web.Call("close") // the browser still sends what it has taken
		close(s.closed)
	})
}

func (s *socket) Read() ([]byte, error) {
	for open := true; ; {
		if message, ok := s.next(); ok {
			return message, nil
		} else if !open {
			return nil, io.EOF
		}
		select {
		case <-s.arrived:
		case <-s.closed:
			open = false
		}
	}
}

func (s *socket) next() (message []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.inbox) == 0 {
		return nil, false
	}
	message, s.inbox = s.inbox[0], s.inbox[1:]
	return message, true
}

func (s *socket) Write(message []byte) error {
	return try(func() { s.web.Call("send", toJS(message)) })
}

func (s *socket) Close() { s.abort() }

func (s *socket) Abort() { s.abort() }
