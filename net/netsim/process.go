package netsim

import "time"

// socketBuffer is how many datagrams wait for a process that is not running.
const socketBuffer = 256

// process is a client's or the server's one thread. What arrives while it is
// blocked waits for it, in order.
type process struct {
	clock   *clock
	until   time.Duration
	waiting []func()
}

func (p *process) blocked() bool { return p.clock.now < p.until || len(p.waiting) > 0 }

func (p *process) block(d time.Duration) { p.until = max(p.until, p.clock.now+d) }

// do runs f now, or as soon as the process can.
func (p *process) do(f func()) {
	if !p.blocked() {
		f()
		return
	}
	p.waiting = append(p.waiting, f)
	if len(p.waiting) == 1 {
		p.clock.after(p.until-p.clock.now, p.wake)
	}
}

// offer is do for a datagram.
func (p *process) offer(f func()) {
	if len(p.waiting) < socketBuffer {
		p.do(f)
	}
}

func (p *process) wake() {
	waiting := p.waiting
	p.waiting = nil
	for _, f := range waiting {
		p.do(f) // one of them may block it again
	}
}
