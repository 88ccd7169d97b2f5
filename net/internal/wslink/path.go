package wslink

import "time"

const (
	// A lane's window is the bytes that may be without a receipt. The largest is a
	// rule of the format, and bounds what the other side can make us hold.
	minWindow, maxWindow = 16 << 10, 256 << 10
	// tolerableQueue is how much longer than the shortest round trip a lane's receipt
	// may take while its window grows. Inputs wait in that same queue.
	tolerableQueue = 25 * time.Millisecond

	// overdue is how much longer than usual a datagram's receipt may take. A quiet
	// receiver sits on one for up to a beat and a half.
	overdue      = 250 * time.Millisecond
	maxRoundTrip = 2 * time.Second
)

// path is what a sender knows of the way to the other side, from its receipts.
type path struct {
	flights         [channels]flight
	usual, shortest time.Duration // round trips
}

// flight is the pieces of one channel that have no receipt yet, oldest first.
type flight struct {
	pieces        []piece
	bytes, window int
}

type piece struct {
	bytes  int
	sentAt time.Time
}

func newPath() path {
	p := path{shortest: maxRoundTrip}
	for i := range p.flights {
		p.flights[i].window = minWindow
	}
	return p
}

func (p *path) sent(now time.Time, channel, bytes int) {
	f := &p.flights[channel]
	f.pieces, f.bytes = append(f.pieces, piece{bytes, now}), f.bytes+bytes
}

// fits reports whether a lane's window has room for so many more bytes.
func (p *path) fits(lane, bytes int) bool {
	return p.flights[lane].bytes+bytes <= p.flights[lane].window
}

// stalled reports whether a datagram would only join others that are stuck.
func (p *path) stalled(now time.Time) bool {
	waiting := p.flights[datagrams].pieces
	return len(waiting) > 0 && now.Sub(waiting[0].sentAt) > p.usual+overdue
}

// receipt takes bytes off a channel's flight, and reports whether it had so many.
func (p *path) receipt(now time.Time, channel, bytes int) bool {
	f := &p.flights[channel]
	if bytes == 0 || bytes > f.bytes {
		return bytes == 0
	}
	f.bytes -= bytes
	var took time.Duration
	for rest := bytes; rest > 0; {
		first := &f.pieces[0]
		n := min(rest, first.bytes)
		took, rest, first.bytes = min(now.Sub(first.sentAt), maxRoundTrip), rest-n, first.bytes-n
		if first.bytes == 0 {
			f.pieces = f.pieces[1:]
		}
	}
	p.shortest = min(p.shortest, took)
	p.usual = max(p.usual+(took-p.usual)/8, p.shortest)
	// Over a round trip, the window grows by half or shrinks by half.
	if took > p.shortest+tolerableQueue {
		f.window = max(f.window-bytes/2, minWindow)
	} else if f.bytes+bytes > f.window/2 { // one that is not in use proves nothing
		f.window = min(f.window+bytes/2, maxWindow)
	}
	return true
}
