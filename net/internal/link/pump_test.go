package link

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// stuck is a connection that sends only what the test takes from it.
type stuck struct {
	Conn
	capacity  float64
	datagrams chan string
	far       []net.Conn
	done      chan struct{}
	once      sync.Once
}

func (c *stuck) OpenStream(context.Context) (io.ReadWriter, error) {
	near, far := net.Pipe()
	c.far = append(c.far, far)
	return near, nil
}

func (c *stuck) SendDatagram(b []byte) error {
	select {
	case c.datagrams <- string(b):
	case <-c.done:
	}
	return nil
}

func (c *stuck) ReceiveDatagram() ([]byte, error) { <-c.done; return nil, io.EOF }
func (c *stuck) Capacity() float64                { return c.capacity }
func (c *stuck) Done() <-chan struct{}            { return c.done }

func (c *stuck) Close(wire.Code, string) {
	c.once.Do(func() { close(c.done) })
	for _, far := range c.far {
		far.Close()
	}
}

func runStuck(t *testing.T, capacity float64) (*stuck, *Pump, <-chan End) {
	conn := &stuck{capacity: capacity, datagrams: make(chan string), done: make(chan struct{})}
	p, err := Open(t.Context(), conn)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan End, 1)
	go p.Run(nil, 100, func(e End) { ended <- e })
	t.Cleanup(func() { p.Close(wire.Done, "") })
	return conn, p, ended
}

func TestBlockedConnectionBlocksNoCallerAndKeepsTheLatestDatagram(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, p, ended := runStuck(t, 0)
		for _, b := range []string{"first", "stale", "staler", "latest"} {
			p.Datagram([]byte(b))
			p.Send(wire.Commands, []byte("123456"))
			synctest.Wait()
		}
		if got := []string{<-conn.datagrams, <-conn.datagrams}; !slices.Equal(got, []string{"first", "latest"}) {
			t.Errorf("sent %q", got)
		}
		if got, want := p.Backlog(wire.Commands), 1+4*(4+6); got != want {
			t.Errorf("the backlog is %d, want %d", got, want)
		}
		p.Close(wire.Limit, "first reason")
		p.Close(wire.Failed, "second reason")
		end := <-ended
		if e, _ := errors.AsType[*wire.Error](end.Err); end.Violation || *e != (wire.Error{Code: wire.Limit, Reason: "first reason"}) {
			t.Errorf("ended with %+v", end)
		}
	})
}

func TestTransfersArePacedAndBackOff(t *testing.T) {
	const size, capacity = 100_000, 100_000
	// A transport that takes this long over every fifth write.
	transfer := func(hesitation time.Duration) (took time.Duration) {
		synctest.Test(t, func(t *testing.T) {
			conn, p, _ := runStuck(t, capacity)
			p.Send(wire.Bulk, make([]byte, size))
			start := time.Now()
			for got, reads := 0, 0; got < size; reads++ {
				if reads%5 == 0 {
					time.Sleep(hesitation)
				}
				n, err := conn.far[wire.Bulk].Read(make([]byte, size))
				got += n
				if err != nil || n > minPiece {
					t.Fatalf("read %d bytes, %v", n, err)
				}
			}
			took = time.Since(start)
		})
		return took
	}
	if took := transfer(0); took < 950*time.Millisecond || took > 1050*time.Millisecond {
		t.Errorf("a second's worth took %v", took)
	}
	if took := transfer(40 * time.Millisecond); took < 1800*time.Millisecond {
		t.Errorf("with a full window, a second's worth took only %v", took)
	}
}

func TestReasonsAreSafeToPrint(t *testing.T) {
	if got := Closed(wire.Denied, "a\n\x1b[2J"+strings.Repeat("x", 5000)).Reason; !strings.HasPrefix(got, `a\n\x1b[2J`) || len(got) > 2*wire.MaxReason {
		t.Errorf("got %q", got)
	}
}
