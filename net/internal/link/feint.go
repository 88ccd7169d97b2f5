package link

import "time"

// quic-go puts an acknowledgement into a datagram's packet only if a stream has something
// to say too. Otherwise it sends one alone for every second packet that it gets, and those
// are a third of a match's packets, in both directions.
//
// A feint is a write of which no byte is let out. It makes a stream count as having something
// to say for one packet, and the other side sees nothing of it but the acknowledgement.

// limitedWriter is a stream of raw QUIC.
type limitedWriter interface {
	WriteWithLimit(b []byte, limit func(offered int) int) (int, error)
	SetWriteDeadline(time.Time) error
}

// loan says whether a feint has a lane's stream, which takes one write at a time.
type loan uint8

const (
	notLent loan = iota
	lent
	recalled // the stream has a deadline, which has passed
)

var neverSent = []byte{0}

// feint follows a datagram that was just queued. It returns when their packet is made,
// or on recall. It is left out if the lane is in use, or if the next datagram waits.
func (l *lane) feint(next <-chan struct{}) {
	stream, ok := l.stream.(limitedWriter)
	if !ok {
		return
	}
	l.mu.Lock()
	if l.backlog.Load() > 0 || len(next) > 0 {
		l.mu.Unlock()
		return
	}
	l.loan = lent
	l.mu.Unlock()

	// Any error but the limit or the deadline is the connection's end, which Run hears of anyway.
	_, _ = stream.WriteWithLimit(neverSent, func(int) int { return 0 })

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loan == recalled {
		_ = stream.SetWriteDeadline(time.Time{})
	}
	l.loan = notLent
	if len(l.queue) > 0 {
		signal(l.pending)
	}
}

// recall ends a feint that waits for the congestion window, so that it holds up no datagram.
func (l *lane) recall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loan == lent {
		l.loan = recalled
		_ = l.stream.(limitedWriter).SetWriteDeadline(time.Now())
	}
}
