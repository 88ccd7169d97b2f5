// Package udp opens a server's socket. On 64-bit Linux that is one which costs a busy
// server far fewer wake-ups than package net's, and elsewhere it is package net's.
package udp

import "time"

const (
	// nap is how long a busy socket lets packets gather. It is the shortest wait
	// that Go's timers keep, and is within the margin by which inputs come early.
	nap = time.Millisecond
	// A socket is busy while a nap gathers so many packets, which about 50 players send.
	busyAt = 3
	window = 100 * nap
)

// gauge tells whether packets come fast enough for a nap to be worth its delay.
type gauge struct {
	since   time.Time
	packets int64
	busy    bool
}

func (g *gauge) add(now time.Time, packets int) {
	g.packets += int64(packets)
	if passed := now.Sub(g.since); passed >= window {
		*g = gauge{since: now, busy: g.packets >= busyAt*int64(passed/nap)}
	}
}
