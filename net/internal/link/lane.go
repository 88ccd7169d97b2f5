package link

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// lane is one stream and the bytes that wait for it.
type lane struct {
	stream  io.ReadWriter
	backlog atomic.Int64
	pending chan struct{}

	mu    sync.Mutex
	queue []byte
	loan  loan
}

func (l *lane) push(add func(queue []byte) []byte) {
	l.mu.Lock()
	before := len(l.queue)
	l.queue = add(l.queue)
	l.backlog.Add(int64(len(l.queue) - before))
	l.mu.Unlock()
}

// maxPiggyback is the most that fits a packet beside a usual datagram.
const maxPiggyback = 800

// piggyback sends what waits in the queue along with the caller's datagram. Left
// to the lane's own goroutine, it would get a packet and an acknowledgement of its own.
func (l *lane) piggyback() (sent bool) {
	if l.backlog.Load() == 0 {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	n := len(l.queue)
	stream, ok := l.stream.(interface{ TryWriteAll([]byte) error })
	// Any backlog beyond the queue is being written, and must go first.
	if ok && n <= maxPiggyback && l.backlog.Load() == int64(n) && stream.TryWriteAll(l.queue) == nil {
		l.queue = l.queue[:0]
		l.backlog.Add(-int64(n))
		return true
	}
	if n > 0 {
		signal(l.pending)
	}
	return false
}

// write empties the queue into the stream until stop is closed.
func (l *lane) write(conn Conn, paced bool, stop <-chan struct{}) error {
	var taken []byte
	pace := pacer{share: 1}
	for {
		select {
		case <-stop:
			return nil
		case <-l.pending:
		}
		l.mu.Lock()
		if l.loan != notLent {
			l.mu.Unlock()
			continue // the feint signals when it is over
		}
		taken, l.queue = l.queue, recycle(taken)
		l.mu.Unlock()
		for rest := taken; len(rest) > 0; {
			n := len(rest)
			if paced {
				var wait time.Duration
				n, wait = pace.next(time.Now(), conn.Capacity(), n)
				if wait > 0 {
					select {
					case <-stop:
						return nil
					case <-time.After(wait):
					}
				}
			}
			start := time.Now()
			if _, err := l.stream.Write(rest[:n]); err != nil {
				return err
			}
			pace.wrote(time.Since(start))
			l.backlog.Add(-int64(n))
			rest = rest[n:]
		}
	}
}

// pacer spreads a transfer out so that it leaves room for inputs.
//
// Streams and datagrams share one congestion window. A stream that is written
// as fast as it accepts bytes keeps the window full, and then every input waits
// for an acknowledgement. The queue of datagrams cannot be seen, but a small
// write blocks for the same reason and just as long, so that is the signal.
type pacer struct {
	share float64   // of the capacity
	free  time.Time // when the pieces so far will have left
}

const (
	minPiece, maxPiece = 1 << 10, 32 << 10
	pieceTime          = 4 * time.Millisecond
	tolerableDelay     = time.Second / 60
	minShare           = 0.5
)

// next returns how many of the waiting bytes to write, and after what time.
func (p *pacer) next(now time.Time, capacity float64, waiting int) (n int, wait time.Duration) {
	if capacity <= 0 {
		return min(waiting, maxPiece), 0
	}
	rate := capacity * p.share
	n = min(waiting, int(min(max(rate*pieceTime.Seconds(), minPiece), maxPiece)))
	// A timer that fired late is made up for, but idle time is not saved up.
	if earliest := now.Add(-pieceTime); p.free.Before(earliest) {
		p.free = earliest
	}
	wait = p.free.Sub(now)
	p.free = p.free.Add(time.Duration(float64(n) / rate * float64(time.Second)))
	return n, wait
}

// wrote tells the pacer how long the transport took to accept a piece.
func (p *pacer) wrote(blocked time.Duration) {
	if blocked > tolerableDelay {
		p.share = max(minShare, p.share*0.75)
	} else {
		p.share = min(1, p.share+0.005)
	}
}
