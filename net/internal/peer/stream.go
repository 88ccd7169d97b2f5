package peer

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// maxBacklog bounds the confirmed ticks that wait for a game that is not
// calling Update. The room keeps the later ones, or sends a snapshot.
const maxBacklog = 10 * time.Second

// stream puts the room's records in order and turns them into ticks. No tick
// is skipped or repeated, except by restart.
type stream struct {
	shape   wire.Shape
	flowing bool       // records follow tick; otherwise a snapshot must come first
	tick    match.Tick // the newest confirmed one
	newest  int64      // the newest that the room has told of

	early   ring.Ring[[]byte]     // records after tick; empty for those that are lacking
	queue   ring.Ring[match.Tick] // ticks that wait for Update, or to be verified
	given   int64                 // the newest that the session has
	journal wire.Journal          // for another server, in a match that can move
	scratch match.Tick
	notes   wire.Notes
	pausers map[int64]int // by tick in the queue: 1 plus the slot that paused or resumed
}

func newStream(shape wire.Shape) stream {
	s := stream{shape: shape, scratch: shape.Zero(), pausers: map[int64]int{}}
	s.restart(shape.Zero())
	return s
}

func (s *stream) restart(base match.Tick) {
	s.tick, s.given = base, base.Number
	s.newest = max(s.newest, base.Number)
	s.early.Reset(base.Number + 1)
	s.queue.Reset(base.Number + 1)
	clear(s.pausers)
}

func (s *stream) reconnect(newest int64, flowing bool) {
	s.newest, s.flowing = max(newest, s.tick.Number), flowing
}

// store keeps up to count records that start b, and returns the rest.
func (s *stream) store(first int64, count int, b []byte) (rest []byte, ok bool) {
	for tick := first; tick < first+int64(count) && len(b) > 0; tick++ {
		n := s.shape.Apply(&s.scratch, &s.notes, b)
		if n == 0 {
			return nil, false
		}
		if s.flowing && tick > s.tick.Number && tick <= s.tick.Number+wire.TickWindow {
			for s.early.End <= tick {
				record := s.early.Push()
				*record = slices.Grow((*record)[:0], wire.UsualRecord)
			}
			*s.early.At(tick) = append((*s.early.At(tick))[:0], b[:n]...)
		}
		b = b[n:]
	}
	return b, true
}

// findGap returns the newest tick that the room has told of and that is lacking.
func (s *stream) findGap() int64 {
	tick := s.newest
	for s.early.Has(tick) && len(*s.early.At(tick)) > 0 {
		tick--
	}
	return tick
}

// confirm turns records into ticks for as long as their commands are at hand, and
// fewer than backlog ticks wait for the game.
func (s *stream) confirm(commands *commands, backlog int64) *wire.Error {
	for s.early.First < s.early.End && s.queue.End-s.queue.First < backlog {
		record := *s.early.At(s.early.First)
		if len(record) == 0 {
			break
		}
		s.shape.Apply(&s.scratch, &s.notes, record)
		if !commands.hasAll(s.notes.IDs) {
			break
		}
		t := &s.tick
		s.shape.Apply(t, &s.notes, record)
		if s.notes.By > 0 && s.notes.By <= s.shape.Slots {
			s.pausers[t.Number] = s.notes.By
		}
		if err := cmp.Or(commands.take(t, s.notes.IDs, s.shape.Slots), t.CheckEvents(s.shape.Slots)); err != nil {
			return wire.Errorf(wire.Protocol, "bad tick %d: %v", t.Number, err)
		}
		s.early.First++
		s.journal.Add(t)
		s.newest = max(s.newest, t.Number)
		s.queue.Push().Set(t)
	}
	return nil
}

// pauser returns the slot that asked for a tick's pause or resume, or -1, once.
func (s *stream) pauser(tick int64) int {
	defer delete(s.pausers, tick)
	return s.pausers[tick] - 1
}

// base returns the tick from which the records after a snapshot count.
func (s *stream) base(offer *wire.Offer) (match.Tick, error) {
	t := s.shape.Zero()
	n := s.shape.Apply(&t, &s.notes, offer.Base)
	t.Number = offer.Tick
	if n == 0 || n != len(offer.Base) {
		return t, errors.New("a snapshot came with a bad record")
	}
	return t, nil
}
