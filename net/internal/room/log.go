package room

import (
	"time"

	"github.com/lockstep/lockstep/internal/match"
)

// entry is a confirmed tick and what is known of it.
type entry struct {
	tick     match.Tick
	record   []byte
	commands []*command
	beat     int64 // on which it was due
	at       time.Duration

	votes    []vote
	over     uint64 // the slots that say the game is over
	checksum uint64
	agreed   bool
}

func (r *Room) confirmed() int64 { return r.log.End - 1 }

// trim forgets the ticks that nobody needs. What a member needs counts only up
// to a limit; beyond it, the member gets a snapshot instead.
func (r *Room) trim() {
	oldest := func(delay int64) int64 { return r.confirmed() - r.ticks(r.config.History) - delay }
	keep := min(r.settled-1, r.last(), r.confirmed()-int64(r.rate))
	need := func(tick, delay int64) {
		if tick >= r.log.First {
			keep = min(keep, max(tick, oldest(delay)))
		}
	}
	for _, m := range r.members {
		if m.hasWorld {
			need(m.ack, m.delay)
			need(m.matched, m.delay)
		}
		if m.loading != nil {
			need(m.loading.tick, m.delay)
		}
	}
	for i := range r.seats {
		if s := &r.seats[i]; s.taken && s.member == nil {
			need(s.lastAck, 0)
		}
	}
	if r.supply.fetching || r.supply.newest != nil {
		need(r.supply.floor, 0)
	}
	for ; r.log.First < keep; r.log.First++ {
		e := r.log.At(r.log.First)
		if r.phase != ended {
			r.noteAgreed(e)
		}
		clear(e.commands)
		clear(e.tick.Commands)
	}
}
