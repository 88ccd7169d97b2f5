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

// upload sends size bytes beside 60 datagrams a second, over real QUIC on a
// virtual network. It returns how long that took, and the datagrams' delays.
func upload(t *testing.T, size int64, loss float64, seed uint64, paced bool) (took time.Duration, delays []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		router := &simnet.PerfectRouter{}
		far := simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}, router)
		near := impair.Wrap(simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 2}, router), impair.Link{RTT: roundTrip, Loss: loss, Seed: seed})
		defer near.Close()
		certificates, _ := certs.SelfSigned("")
		r := &receiver{epoch: time.Now()}
		g, err := Listen(far, Config{
			Certificates: certificates, MaxConnections: 1, MaxPerAddress: 1,
			Serve: func(conn link.Conn, _ net.Addr, _ time.Time) {
				if pump, _, err := link.Accept(conn, 0); err == nil {
					pump.Run(r, wire.MaxFrame, func(link.End) {})
				}
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		pin, _ := certificates.Pins(time.Now())
		conn, err := (&quiclink.Dialer{URL: link.URL{Address: far.LocalAddr().String(), Pin: pin}, PacketConn: near}).Dial(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if !paced {
			conn = blind{conn}
		}
		pump, err := link.Open(t.Context(), conn)
		if err != nil {
			t.Fatal(err)
		}
		var wg sync.WaitGroup
		wg.Go(func() { pump.Run(nil, 0, func(link.End) {}) })
		pump.Send(wire.Control, nil)
		time.Sleep(time.Second)

		start := time.Now()
		pump.Send(wire.Bulk, make([]byte, size))
		for ; r.bytes.Load() < size && time.Since(start) < time.Minute; time.Sleep(time.Second / 60) {
			pump.Datagram(binary.BigEndian.AppendUint64(make([]byte, 0, 40), uint64(time.Since(r.epoch)))[:40])
		}
		took = time.Since(start)
		pump.Close(wire.Done, "")
		wg.Wait()
		g.Close()
		delays = r.delays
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
