package room

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// shelfLife is how long a snapshot is kept, and so is the news that there can be none.
	shelfLife = 10 * time.Second
	// A donor that will need longer than slowDonor gets a rival.
	slowDonor = 8 * time.Second
	// maxMuteRounds is how often all donors must decline before that is final, if
	// they give no cause. Protocol 1 cannot tell a world that is too large from one that is gone.
	maxMuteRounds = 3
)

// snapshot is a compressed world that is said to have an agreed checksum. Only
// the one who loads it can tell.
type snapshot struct {
	tick     int64
	checksum uint64
	data     []byte
	at       time.Duration
}

// donor is a connection whose world is good as far as the room knows.
type donor struct {
	slot     int
	requests *requests
	send     func(wire.Message)
	floor    int64 // its world is no older than this tick
	ready    bool  // it can be asked now
}

// supply gets snapshots for joins and repairs. One serves all who want one at
// about the same time, so that joins cannot keep a donor busy.
//
// Its invariants:
//   - There is at most one search, and it asks no donor twice.
//   - At most two transfers are kept at once: the most promising and the newest.
//   - No tick from floor on may be forgotten, or a snapshot would come in vain.
//   - A search is refused only if every donor has declined, so one liar cannot do it.
type supply struct {
	limit int // bytes of a world
	stock *snapshot

	searching bool
	began     time.Duration // of the latest search
	from      int64         // its snapshot is no older
	asks      []ask         // in flight
	asked     uint64        // by slot
	declined  uint64
	oversize  int64 // what a donor gave as its cause
	turn      int   // the slot that was asked last

	failures  int // searches in a row that found nothing
	refusal   string
	refusedAt time.Duration
}

type ask struct {
	*request
	slot int
}

// floor returns the oldest tick that a snapshot at hand or on its way can have.
func (s *supply) floor() int64 {
	tick := int64(math.MaxInt64)
	if s.stock != nil {
		tick = s.stock.tick
	}
	if s.searching {
		tick = min(tick, s.from)
	}
	return tick
}

func (s *supply) expire(now time.Duration) {
	if s.stock != nil && now-s.stock.at > shelfLife {
		s.stock = nil
	}
	if now-s.refusedAt > shelfLife {
		s.refusal = ""
	}
}

// want begins a search, unless one is on or the last began less than pause ago.
// The pause doubles with each failure, since every try may cost a donor a hitch.
func (s *supply) want(now, pause time.Duration, settled int64) {
	if !s.searching && (s.began == 0 || now-s.began >= min(pause<<min(s.failures, 8), shelfLife/2)) {
		s.searching, s.began, s.from = true, now, settled
		s.asked, s.declined, s.oversize = 0, 0, 0
	}
}

// found ends the search well.
func (s *supply) found(n *snapshot) {
	s.stop()
	s.stock, s.failures = n, 0
}

// tooLarge ends the search for a world of so many bytes.
func (s *supply) tooLarge(now time.Duration, size int64) {
	s.refuse(now, oversize(size, s.limit).Error())
}

func oversize(size int64, limit int) error {
	return fmt.Errorf("the world has %d bytes, over the server's limit of %d for a snapshot", size, limit)
}

func (s *supply) refuse(now time.Duration, why string) {
	s.stop()
	s.refusal, s.refusedAt, s.failures = why, now, 0
}

func (s *supply) stop() {
	for _, a := range s.asks {
		a.cancel()
	}
	s.searching, s.asks = false, nil
}

// finding is what the room makes of a donor's answer.
type finding uint8

const (
	unsettled finding = iota // its tick has no checksum yet
	good
	bad
)

// canvass carries a search on among the donors, which are in the order of their
// slots. judge may correct the tick of an answer.
func (s *supply) canvass(now time.Duration, donors []donor, judge func(*request) finding) {
	var best *snapshot
	s.asks = slices.DeleteFunc(s.asks, func(a ask) bool {
		switch {
		case !a.resolved(now, transferLimit):
			return false
		case a.declined:
			s.declined, s.oversize = s.declined|1<<a.slot, max(s.oversize, a.oversize)
			return true
		case a.data == nil:
			return true
		}
		f := judge(a.request)
		if f == good {
			best = &snapshot{a.tick, a.checksum, a.data, now}
		}
		return f != unsettled
	})
	switch {
	case best != nil:
		s.found(best)
	case len(s.asks) > 0 && (now-s.asks[len(s.asks)-1].askedAt < requestSilence || s.leader(now).remaining(now) < slowDonor):
	case s.askNext(now, donors), len(s.asks) > 0:
	default:
		s.giveUp(now, donors)
	}
}

// leader returns the transfer that will be over first. There must be one.
func (s *supply) leader(now time.Duration) ask {
	return slices.MinFunc(s.asks, func(a, b ask) int { return int(min(max(a.remaining(now)-b.remaining(now), -1), 1)) })
}

// askNext asks the next donor in turn, and reports whether there was one.
func (s *supply) askNext(now time.Duration, donors []donor) bool {
	after := max(slices.IndexFunc(donors, func(d donor) bool { return d.slot > s.turn }), 0)
	for i := range donors {
		d := donors[(after+i)%len(donors)]
		if !d.ready || s.asked&(1<<d.slot) != 0 {
			continue
		}
		if len(s.asks) > 1 {
			leader := s.leader(now)
			for _, a := range s.asks {
				if a != leader {
					a.cancel()
				}
			}
			s.asks = []ask{leader}
		}
		q := d.requests.add(now, s.limit)
		d.send(&wire.Request{ID: q.id, Tick: wire.Newest})
		s.asks, s.asked, s.turn, s.from = append(s.asks, ask{q, d.slot}), s.asked|1<<d.slot, d.slot, min(s.from, d.floor)
		return true
	}
	return false
}

// giveUp ends a search that has nobody left to ask.
func (s *supply) giveUp(now time.Duration, donors []donor) {
	s.stop()
	if s.asked == 0 {
		return
	}
	s.failures++
	switch unanimous := s.declined != 0 && !slices.ContainsFunc(donors, func(d donor) bool { return s.declined&(1<<d.slot) == 0 }); {
	case unanimous && s.oversize > 0:
		s.tooLarge(now, s.oversize)
	case unanimous && s.failures >= maxMuteRounds:
		s.refuse(now, fmt.Sprintf("no player will supply the world; it may be over the server's limit of %d bytes for a snapshot", s.limit))
	}
}

// progress returns how much has come of the most promising transfer.
func (s *supply) progress(now time.Duration) wire.Fetching {
	if len(s.asks) == 0 {
		return wire.Fetching{}
	}
	q := s.leader(now)
	return wire.Fetching{Done: q.done, Size: q.size}
}
