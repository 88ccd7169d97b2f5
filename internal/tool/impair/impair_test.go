package impair

import (
	"encoding/binary"
	"errors"
	"math"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
)

// mirror is a socket whose peer answers every packet at once with the same
// bytes. It makes no system call, so it works on synctest's exact clock.
type mirror struct {
	net.PacketConn
	packets chan []byte
	seen    int
}

func (m *mirror) WriteTo(b []byte, _ net.Addr) (int, error) {
	m.seen++
	m.packets <- b
	return len(b), nil
}

func (m *mirror) ReadFrom(b []byte) (int, net.Addr, error) {
	p, ok := <-m.packets
	if !ok {
		return 0, nil, net.ErrClosed
	}
	return copy(b, p), nil, nil
}

func (m *mirror) Close() error { close(m.packets); return nil }

func mirrored(link Link) (*Conn, *mirror) {
	m := &mirror{packets: make(chan []byte, queueSize)}
	return Wrap(m, link), m
}

// ping returns the round trip of a packet of 10 bytes, unless it was lost.
func ping(c *Conn) (time.Duration, bool) {
	start := time.Now()
	c.WriteTo(make([]byte, 10), nil)
	c.SetReadDeadline(start.Add(time.Second))
	_, _, err := c.ReadFrom(make([]byte, 10))
	return time.Since(start), err == nil
}

func TestDelayJitterAndLossInBothDirections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms, n = time.Millisecond, 2000
		c, peer := mirrored(Link{RTT: 100 * ms, Jitter: 20 * ms, Loss: 0.2, Seed: 1})
		least, most, back := time.Hour, time.Duration(0), 0
		for range n {
			if rtt, ok := ping(c); ok {
				least, most, back = min(least, rtt), max(most, rtt), back+1
			}
		}
		c.Close()
		if least < 80*ms || least > 85*ms || most < 115*ms || most > 120*ms {
			t.Errorf("round trips took %v to %v, want about 80ms to 120ms", least, most)
		}
		out, in := 1-float64(peer.seen)/n, 1-float64(back)/float64(peer.seen)
		if math.Abs(out-0.2) > 0.03 || math.Abs(in-0.2) > 0.03 {
			t.Errorf("lost %.3f outward and %.3f inward, want 0.2 of each", out, in)
		}
		if got, want := c.Traffic(), (Traffic{10 * n, 10 * int64(back)}); got != want {
			t.Errorf("counted %+v, want %+v", got, want)
		}
	})
}

func TestJitterKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := mirrored(Link{RTT: time.Second, Jitter: time.Second})
		defer c.Close()
		b := make([]byte, 2)
		for i := range uint16(100) {
			binary.BigEndian.PutUint16(b, i)
			c.WriteTo(b, nil)
		}
		for i := range uint16(100) {
			if c.ReadFrom(b); binary.BigEndian.Uint16(b) != i {
				t.Fatalf("packet %d holds %v", i, b)
			}
		}
	})
}

func TestOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, peer := mirrored(Link{})
		defer c.Close()
		c.SetDown(true)
		peer.packets <- []byte("inward")
		if _, ok := ping(c); ok || peer.seen != 0 {
			t.Errorf("in an outage a packet arrived: %v, and %d left", ok, peer.seen)
		}
		c.SetDown(false)
		if _, ok := ping(c); !ok {
			t.Error("no answer after the outage")
		}
	})
}

func TestCloseLetsTheLastPacketArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, peer := mirrored(Link{RTT: time.Second})
		c.WriteTo([]byte("bye"), nil)
		c.Close()
		if _, err := c.WriteTo(nil, nil); peer.seen != 1 || !errors.Is(err, net.ErrClosed) {
			t.Errorf("%d packets left, and a later write gave %v", peer.seen, err)
		}
	})
}

func TestDeadlineEndsAWaitingRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := mirrored(Link{})
		defer c.Close()
		time.AfterFunc(time.Second, func() { c.SetReadDeadline(time.Now()) })
		if _, _, err := c.ReadFrom(nil); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRealSocketIsDelayedAndHiddenFromQUIC(t *testing.T) {
	c, err := Listen(Link{RTT: 40 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if _, ok := net.PacketConn(c).(quic.OOBCapablePacketConn); ok {
		t.Error("quic-go can reach the socket directly")
	}
	start := time.Now()
	c.WriteTo([]byte("to myself"), c.LocalAddr())
	c.SetReadDeadline(start.Add(10 * time.Second))
	b := make([]byte, 20)
	n, _, err := c.ReadFrom(b)
	if took := time.Since(start); err != nil || string(b[:n]) != "to myself" || took < 40*time.Millisecond {
		t.Errorf("read %q, %v after %v", b[:n], err, took)
	}
}

func TestBadLinksAreRefused(t *testing.T) {
	for _, link := range []Link{{RTT: -1}, {RTT: time.Minute}, {Jitter: -1}, {Loss: 1}, {Loss: -0.1}, {Loss: math.NaN()}} {
		if _, err := Listen(link); err == nil {
			t.Errorf("%+v was accepted", link)
		}
	}
}
