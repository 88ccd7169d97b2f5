package client

import (
	"context"
	"errors"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// way leads to one server. A match that can move has several. It is guarded by the driver's lock.
type way struct {
	url, address string
	dialer       dialer

	busy         bool // with a dial
	tries        int  // since the match was last heard of
	triedAt, due time.Duration
}

const (
	// lastChance is how long before the machine gives up there is one more dial,
	// however long the platform would wait.
	lastChance = 1500 * time.Millisecond
	// askAgain is the time between two calls of Config.NextServer.
	askAgain = 2 * time.Second
)

// wayTo returns the way to a server, which it makes if need be.
func (d *driver) wayTo(url string) (*way, error) {
	if w := d.ways[url]; w != nil {
		return w, nil
	}
	u, err := link.ParseURL(url)
	if err != nil {
		return nil, err
	}
	w := &way{url: url, address: u.Address}
	if w.dialer, err = newDialer(u, d.config, d.first); err != nil {
		return nil, err
	}
	if d.ways[url] = w; d.first == nil {
		d.first = w.dialer
	}
	return w, nil
}

// keepLinked dials whichever servers the machine wants, until that has closed. It is
// the machine that decides when to give up.
func (d *driver) keepLinked() {
	for {
		select {
		case <-d.closed.Done():
			return
		case <-d.wanted:
		}
		d.do(func() {
			for _, url := range d.machine.Servers() {
				if !d.machine.Wants(url) {
					continue
				}
				if w, err := d.wayTo(url); err != nil {
					d.machine.Refused(url, wire.Errorf(wire.Protocol, "%v", err))
				} else if d.isDue(w) {
					d.loops.Go(func() { d.redial(w) })
				}
			}
			d.askForServer()
		})
		// The machine repeats its wish on every call, and one look at it a poll will do.
		select {
		case <-d.closed.Done():
		case <-time.After(pollInterval / 2):
		}
	}
}

// isDue reports whether to dial now, and if so books that.
func (d *driver) isDue(w *way) bool {
	// In a hand-over the old server is heard all along, which says nothing of the next.
	if d.heard > w.triedAt && (w == d.way || d.heard-w.triedAt > d.timeout) {
		w.tries, w.due = 0, 0
	}
	if last := d.heard + d.timeout - lastChance; w.triedAt < last {
		w.due = min(w.due, last)
	}
	if w.busy || d.now() < w.due || offline(w.address) {
		return false
	}
	w.busy, w.tries, w.triedAt = true, w.tries+1, d.now()
	w.due = w.triedAt + redialAfter(w.tries)
	return true
}

func (d *driver) redial(w *way) {
	defer d.do(func() { w.busy = false })
	conn, err := w.dialer.Dial(d.closed)
	if err == nil {
		var pump *link.Pump
		if pump, err = open(d.closed, conn); err == nil {
			var grace time.Duration
			d.do(func() { grace = d.machine.Grace() })
			select {
			case <-d.closed.Done():
			case <-time.After(grace):
			}
			d.attach(w, pump, false)
			return
		}
	}
	d.log.Debug("cannot resume yet", "address", w.address, "error", err)
	if errors.Is(err, link.ErrWrongPin) {
		d.do(func() {
			why := wire.Errorf(wire.Gone, "lost the server: another one now answers at its address")
			if w != d.way {
				why = wire.Errorf(wire.Gone, "the server at %s has another TLS key, or another fleet key", w.address)
			}
			d.machine.Refused(w.url, why)
		})
	}
}

// askForServer calls Config.NextServer, if the machine is at a loss.
func (d *driver) askForServer() {
	term, lost := d.machine.Seeks()
	if !lost || d.config.NextServer == nil || d.asking || d.now() < d.askAt {
		return
	}
	d.asking = true
	d.loops.Go(func() {
		ctx, cancel := context.WithTimeout(d.closed, d.timeout)
		defer cancel()
		url, err := d.config.NextServer(ctx, term.Match, term.Number)
		d.do(func() {
			if d.asking, d.askAt = false, d.now()+askAgain; err == nil {
				_, err = d.wayTo(url)
			}
			if err != nil {
				d.log.Warn("the game knows of no next server", "error", err)
				return
			}
			d.machine.Suggest(url)
		})
	})
}

// traffic returns the bytes of all connections, if the platform can count them.
func (d *driver) traffic() (sent, received int64, known bool) {
	for _, w := range d.ways {
		if m, ok := w.dialer.(meter); ok {
			out, in := m.Traffic()
			sent, received, known = sent+out, received+in, true
		}
	}
	return sent, received, known
}
