package gate

import (
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/internal/certs"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const roundTrip = 100 * time.Millisecond

// receiver notes how long each datagram was held up, and counts other bytes.
type receiver struct {
	epoch  time.Time
	delays []time.Duration
	bytes  atomic.Int64
}

func (r *receiver) Datagram(b []byte) {
	r.delays = append(r.delays, time.Since(r.epoch)-time.Duration(binary.BigEndian.Uint64(b))-roundTrip/2)
}

func (r *receiver) Message(_ wire.Lane, message []byte) { r.bytes.Add(int64(len(message))) }

// blind hides the congestion window, which turns pacing off.
type blind struct{ link.Conn }

func (blind) Capacity() float64 { return 0 }

// pair is the two ends of a connection over real QUIC on a virtual network.
type pair struct {
	client, server     *link.Pump
	atClient, atServer *receiver
	packets            atomic.Int64 // in both directions
	// close ends it, after which the receivers' delays may be read.
	close func()
}

// counter counts the packets that a socket sends.
type counter struct {
	net.PacketConn
	packets *atomic.Int64
}

func (c counter) WriteTo(b []byte, to net.Addr) (int, error) {
	c.packets.Add(1)
	return c.PacketConn.WriteTo(b, to)
}

// connect makes a pair, each of whose ends goes through wrap.
func connect(t *testing.T, loss float64, seed uint64, wrap func(link.Conn) link.Conn) *pair {
	router := &simnet.PerfectRouter{}
	far := simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}, router)
	near := impair.Wrap(simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 2}, router), impair.Link{RTT: roundTrip, Loss: loss, Seed: seed})
	certificates, _ := certs.SelfSigned("")
	p := &pair{atClient: &receiver{epoch: time.Now()}, atServer: &receiver{epoch: time.Now()}}
	accepted := make(chan *link.Pump, 1)
	g, err := Listen(counter{far, &p.packets}, Config{
		Certificates: certificates, MaxConnections: 1, MaxPerAddress: 1,
		Serve: func(conn link.Conn, _ net.Addr, _ time.Time) {
			if pump, _, err := link.Accept(wrap(conn), 0); err == nil {
				accepted <- pump
				pump.Run(p.atServer, wire.MaxFrame, func(link.End) {})
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	pin, _ := certificates.Pins(time.Now())
	conn, err := (&quiclink.Dialer{URL: link.URL{Address: far.LocalAddr().String(), Pin: pin}, PacketConn: counter{near, &p.packets}}).Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if p.client, err = link.Open(t.Context(), wrap(conn)); err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	wg.Go(func() { p.client.Run(p.atClient, wire.MaxFrame, func(link.End) {}) })
	p.client.Send(wire.Control, nil)
	time.Sleep(time.Second)
	p.server = <-accepted
	p.close = func() {
		p.client.Close(wire.Done, "")
		wg.Wait()
		g.Close()
		near.Close()
	}
	return p
}

// stamp returns a datagram from which r can tell its delay.
func (r *receiver) stamp(size int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, size), uint64(time.Since(r.epoch)))[:size]
}

// upload sends size bytes beside 60 datagrams a second. It returns how long that
// took, and the datagrams' delays.
func upload(t *testing.T, size int64, loss float64, seed uint64, paced bool) (took time.Duration, delays []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t, loss, seed, func(conn link.Conn) link.Conn {
			if paced {
				return conn
			}
			return blind{conn}
		})
		start := time.Now()
		p.client.Send(wire.Bulk, make([]byte, size))
		for ; p.atServer.bytes.Load() < size && time.Since(start) < time.Minute; time.Sleep(time.Second / 60) {
			p.client.Datagram(p.atServer.stamp(40))
		}
		took = time.Since(start)
		p.close()
		delays = p.atServer.delays
	})
	return took, delays
}

func TestSnapshotLeavesRoomForInputs(t *testing.T) {
	for _, c := range []struct {
		size int64
		loss float64
	}{{800 << 10, 0}, {300 << 10, 0.05}} {
		// The share of datagrams that waited for longer than a tick.
		measure := func(paced bool) (total time.Duration, late float64) {
			var delays []time.Duration
			for seed := range uint64(2) {
				took, d := upload(t, c.size, c.loss, seed, paced)
				total, delays = total+took, append(delays, d...)
			}
			slices.Sort(delays)
			prompt, _ := slices.BinarySearch(delays, time.Second/60)
			return total, 1 - float64(prompt)/float64(len(delays))
		}
		greedyTime, greedyLate := measure(false)
		pacedTime, pacedLate := measure(true)
		if !(pacedLate < greedyLate/2) || pacedTime > 3*greedyTime {
			t.Errorf("at %v loss: paced, %.2f were late in %v; unpaced, %.2f in %v", c.loss, pacedLate, pacedTime, greedyLate, greedyTime)
		}
	}
}
