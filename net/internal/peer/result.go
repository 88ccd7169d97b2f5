package peer

import (
	"fmt"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Result returns what the room has said of the end, and whether this client has
// reached it. Only then does the outcome hold for this client.
func (p *Peer[W, I]) Result() (r wire.Result, over bool) {
	if p.result == nil {
		return wire.Result{}, false
	}
	return *p.result, p.over
}

func (p *Peer[W, I]) takeResult(r *wire.Result) {
	if p.result == nil { // one that stays is told again on each link
		p.result = r
	}
	if p.welcome.Linger {
		p.asks.add(wire.Ask{For: wire.NoMoreResult, Number: uint64(p.welcome.Match)})
	} else {
		p.Leave(p.line.now)
	}
}

// conclude holds the room's result against this client's own world, once that has
// come as far as it can. The room's checksum is other machines' word, and it stops
// waiting for a slow one at some point, so the last comparison is made here.
func (p *Peer[W, I]) conclude() error {
	r, verified := p.result, p.stats.Verified
	// The room has sent all the ticks that it will.
	if r == nil || p.over || p.hasWorld && verified < min(r.Tick, p.stream.tick.Number) {
		return nil
	}
	own, known := p.checksums.of(r.Agreed)
	switch short := !p.hasWorld || verified < r.Tick; {
	case r.Outcome == wire.Undecided || r.Outcome == wire.Crashed:
	case r.Agreed > 0 && known && own != r.Checksum:
		return wire.Errorf(wire.Diverged, "the client's world has checksum %016x on tick %d, and the match ended with %016x", own, r.Agreed, r.Checksum)
	case !known && p.checksums.lost:
		return wire.Errorf(wire.Diverged, "the match ended before the client's world could be repaired")
	case r.Outcome != wire.Completed:
	case short:
		return wire.Errorf(wire.Gone, "the match ended on tick %d, before this client could get there", r.Tick)
	case r.Tick != p.welcome.Ticks && !p.overBy(r.Tick):
		r.Outcome, r.Reason = wire.Undecided, fmt.Sprintf("other players ended the match on tick %d, on which the game is not over", r.Tick)
	case r.Agreed < r.Tick:
		r.Outcome, r.Reason = wire.Undecided, fmt.Sprintf("nobody vouched for the ticks after %d in time", r.Agreed)
	}
	p.over = true
	return nil
}

// overBy reports whether the game is over on a verified tick.
func (p *Peer[W, I]) overBy(tick int64) bool {
	return p.session.Over() && (p.loadedAt >= tick || p.checksums.over > 0 && p.checksums.over <= tick)
}
