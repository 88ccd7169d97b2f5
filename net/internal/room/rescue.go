package room

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// rescueLimit bounds the wait for a player who might have the anchor.
const rescueLimit = 20 * time.Second

// rescue is a rebuilt room's search for the world of its anchor. A referee goes on from that,
// and so takes only the very bytes that the last referee sealed. A replay begins with it.
type rescue struct {
	asked    []*Conn
	request  *request
	checking bool
	waited   time.Duration
}

func (r *Room) rescueAnchor(elapsed time.Duration) {
	s, a := r.term.rescue, r.term.anchor
	switch {
	case s == nil || s.checking || !r.term.quorum.established:
	case a.Tick < r.log.First || r.config.Referee == nil && r.config.Hooks.Record == nil:
		r.rescued(nil, false)
	case a.Tick == 0:
		r.rescued(nil, true) // Init makes it
	case s.request == nil:
		s.waited += elapsed
		m := r.roster.findMachine(func(m *machine) bool { return !m.watches && m.conn.canBeAsked() && !slices.Contains(s.asked, m.conn) })
		if m != nil {
			s.asked, s.request = append(s.asked, m.conn), m.conn.requests.add(r.awake, r.config.MaxSnapshot)
			m.conn.send(&wire.Request{ID: s.request.id, Tick: a.Tick})
		} else if s.waited > rescueLimit || r.roster.findMachine(func(m *machine) bool { return r.elects(m) && r.moves(m) && !slices.Contains(s.asked, m.conn) }) == nil {
			r.rescued(nil, false)
		}
	case !s.request.resolved(r.awake, transferLimit):
	case s.request.data == nil || s.request.checksum != a.Checksum:
		s.request = nil
	default:
		data, limit, refereed := s.request.data, r.config.MaxSnapshot, r.config.Referee != nil
		var world []byte
		s.request, s.checking = nil, true
		r.config.Go(func() {
			expanded, err := squeeze.Expand(nil, data, limit)
			if digest := sha256.Sum256(expanded); err == nil && (!refereed || bytes.Equal(digest[:], a.Digest)) {
				world = expanded
			}
		}, func() {
			if s.checking = false; world != nil && s == r.term.rescue && r.phase != wire.Ended {
				r.rescued(world, true)
			}
		})
	}
}

// rescued ends the search. A relay that has not found the world goes on without a replay.
func (r *Room) rescued(world []byte, found bool) {
	r.origin.world = world
	if found {
		r.beginRecord(r.term.anchor.Tick, world)
	}
	r.flushRecords()
	if !found && r.config.Referee != nil {
		r.loseReferee("the referee cannot be rebuilt: no player has supplied the world that the last one sealed")
	}
}

// flushRecords records the ticks that were settled during the search.
func (r *Room) flushRecords() {
	r.term.rescue = nil
	for tick := max(r.term.judged, r.log.First) + 1; tick <= r.tally.settled; tick++ {
		r.record(tick)
	}
}
