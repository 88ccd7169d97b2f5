package gate

import (
	"context"
	"io"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// plain hides what its streams can do beyond reading and writing, which turns feints off.
type plain struct{ link.Conn }

func (c plain) OpenStream(ctx context.Context) (io.ReadWriter, error) {
	s, err := c.Conn.OpenStream(ctx)
	return struct{ io.ReadWriter }{s}, err
}

func (c plain) AcceptStream(ctx context.Context) (io.ReadWriter, error) {
	s, err := c.Conn.AcceptStream(ctx)
	return struct{ io.ReadWriter }{s}, err
}

func asItIs(conn link.Conn) link.Conn        { return conn }
func withoutFeints(conn link.Conn) link.Conn { return plain{conn} }

// tick sends a datagram each way, in the time of one tick.
func (p *pair) tick(size int) {
	p.client.Datagram(p.atServer.stamp(size))
	time.Sleep(time.Second / 120)
	p.server.Datagram(p.atClient.stamp(size))
	time.Sleep(time.Second / 120)
}

func TestAcknowledgementsTakeNoPacketsOfTheirOwn(t *testing.T) {
	// On several threads QUIC now and then makes the packet before the feint has come.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const ticks = 300
	packetsPerDatagram := func(wrap func(link.Conn) link.Conn) (ratio float64) {
		synctest.Test(t, func(t *testing.T) {
			p := connect(t, 0, 0, wrap)
			defer p.close()
			before := p.packets.Load()
			for range ticks {
				p.tick(40)
			}
			ratio = float64(p.packets.Load()-before) / (2 * ticks)
		})
		return ratio
	}
	if got := packetsPerDatagram(asItIs); got > 1.1 {
		t.Errorf("a datagram takes %.2f packets", got)
	}
	if got := packetsPerDatagram(withoutFeints); got < 1.4 {
		t.Errorf("without feints a datagram takes only %.2f packets: if QUIC no longer needs them, remove them", got)
	}
}

func TestFeintsHoldNothingUpWhileTheWindowIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t, 0, 0, asItIs)
		// Large datagrams overrun a window that has yet to grow, though not QUIC's queue.
		const count, message = 40, 100
		for i := range count {
			p.client.Datagram(p.atServer.stamp(1000))
			synctest.Wait()
			if i == count-5 {
				p.client.Send(wire.Bulk, make([]byte, message))
				synctest.Wait()
			}
		}
		time.Sleep(time.Second)
		for range 10 {
			p.tick(40)
		}
		p.client.Send(wire.Bulk, make([]byte, message))
		time.Sleep(time.Second)
		p.close()
		delays := p.atServer.delays
		if len(delays) != count+10 || slices.Max(delays) < roundTrip/2 {
			t.Errorf("want %d datagrams, some of which have waited for the window, but their delays were %v", count+10, delays)
		}
		if got := p.atServer.bytes.Load(); got != 2*message {
			t.Errorf("%d bytes of messages came, want %d", got, 2*message)
		}
	})
}
