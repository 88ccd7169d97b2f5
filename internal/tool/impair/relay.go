package impair

import (
	"bytes"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Relay passes TCP connections on to a target, over a [Link]. TCP loses nothing, so
// what would be lost comes a round trip late, and holds up all that follows. Like
// a proxy, it takes whatever it is sent, however long that has to wait.
type Relay struct {
	listener net.Listener
	target   string
	link     Link
	down     atomic.Bool
	closed   atomic.Bool
	work     sync.WaitGroup
}

// NewRelay listens on a free port of the loopback address.
func NewRelay(target string, link Link) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener, target: target, link: link}
	r.work.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			r.work.Go(func() { r.serve(near) })
		}
	})
	return r, nil
}

// URL returns the address of a WebSocket with TLS through the relay.
func (r *Relay) URL() string { return "wss://" + r.listener.Addr().String() }

// SetDown begins or ends a stall, in which nothing gets through.
func (r *Relay) SetDown(down bool) { r.down.Store(down) }

// Close waits for the connections, which one of their ends must have closed.
func (r *Relay) Close() error {
	r.closed.Store(true)
	err := r.listener.Close()
	r.work.Wait()
	return err
}

func (r *Relay) serve(near net.Conn) {
	time.Sleep(r.link.RTT) // TCP's own handshake
	far, err := net.Dial("tcp", r.target)
	if err != nil {
		near.Close()
		return
	}
	r.work.Go(func() { r.carry(near, far, 0) })
	r.carry(far, near, 1)
}

func (r *Relay) carry(from, to net.Conn, direction uint64) {
	queue := make(chan packet, queueSize)
	r.work.Go(func() {
		defer to.Close()
		for p := range queue {
			time.Sleep(time.Until(p.due))
			for r.down.Load() && !r.closed.Load() {
				time.Sleep(5 * time.Millisecond)
			}
			_, _ = to.Write(p.data) // the other direction sees the end
		}
	})
	defer close(queue)
	random := rand.New(rand.NewPCG(r.link.Seed, direction))
	buf := make([]byte, 16<<10)
	for {
		n, err := from.Read(buf)
		if err != nil {
			return
		}
		delay := r.link.oneWay(random)
		if random.Float64() < r.link.Loss {
			delay += r.link.RTT
		}
		queue <- packet{data: bytes.Clone(buf[:n]), due: time.Now().Add(delay)}
	}
}
