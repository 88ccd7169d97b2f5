package impair

import (
	"bytes"
	"math/rand/v2"
	"net"
	"sync"
	"time"
)

// queueSize is how many packets one direction holds. More are dropped.
const queueSize = 4096

type packet struct {
	data []byte
	addr net.Addr
	due  time.Time
}

// A lane is one direction of a link.
type lane struct {
	link  Link
	queue chan packet
	ended chan struct{}

	mu     sync.Mutex
	rand   *rand.Rand
	closed bool
}

func newLane(link Link, direction uint64, deliver func(packet)) *lane {
	l := &lane{
		link:  link,
		queue: make(chan packet, queueSize),
		ended: make(chan struct{}),
		rand:  rand.New(rand.NewPCG(link.Seed, direction)),
	}
	go func() {
		defer close(l.ended)
		for p := range l.queue {
			time.Sleep(time.Until(p.due))
			deliver(p)
		}
	}()
	return l
}

// oneWay returns the time that a packet takes.
func (l Link) oneWay(r *rand.Rand) time.Duration {
	return (l.RTT + time.Duration((2*r.Float64()-1)*float64(l.Jitter))) / 2
}

// enter loses a packet or queues a copy of it.
func (l *lane) enter(data []byte, addr net.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.rand.Float64() < l.link.Loss {
		return
	}
	select {
	case l.queue <- packet{bytes.Clone(data), addr, time.Now().Add(l.link.oneWay(l.rand))}:
	default:
	}
}

// close returns when the queued packets have been delivered.
func (l *lane) close() {
	l.mu.Lock()
	l.closed = true
	close(l.queue)
	l.mu.Unlock()
	<-l.ended
}
