package rollback

import (
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
)

// Progress is what one call of [Session.Advance] did.
type Progress struct {
	// Depth is the number of ticks that were rolled back, or 0.
	Depth int
	// Stepped is the number of ticks by which the session moved on.
	Stepped int
	// Stalled reports that it stopped short of the target to wait for
	// confirmed ticks. The wait for the very first one is not a stall.
	Stalled bool
	// Checksums belong to the newly verified ticks, from tick First on. They
	// are valid until the next call.
	First     int64
	Checksums []uint64
}

// Advance corrects wrong predictions, and then simulates up to the target tick
// or the end of the window. The caller bounds the work through the target.
//
// A panic on a predicted tick, or in the game's Predict, only ends the
// prediction there. One on a confirmed tick is returned as a *sim.PanicError,
// along with the progress before it. A write that escaped change tracking is an
// error too. After an error, the session stands still until it is loaded.
func (s *Session[W, I]) Advance(target int64) (Progress, error) {
	s.shown.Recall()
	p := Progress{First: s.verified + 1}
	if s.err != nil {
		return p, s.err
	}
	s.checksums = s.checksums[:0]
	before, begun := s.Tick(), s.clocks.now()
	wrong := s.firstWrong()
	p.Depth = int(before - wrong + 1)
	if from := s.planGap(wrong); from <= before {
		s.history.rollBack(from)
		s.restore()
		s.blocked = s.blocked && p.Depth == 0
		if s.clocks != nil {
			s.clocks.restore.Add(time.Since(begun), from)
		}
	}
	limit := s.Confirmed()
	if s.inputs.canPredict() && !s.blocked {
		limit += int64(s.config.Window)
	}
	s.verify()
	if s.resimulate(before) {
		s.run(min(target, limit), false)
	}
	s.closeGap()
	p.Stepped = int(max(s.Tick()-before, 0))
	p.Stalled = s.Tick() < target && s.inputs.canPredict()
	p.Checksums = s.checksums
	if s.clocks != nil && p.Depth+p.Stepped+len(p.Checksums) > 0 {
		s.clocks.advance.Add(time.Since(begun), s.Tick())
	}
	return p, s.err
}

// resimulate has a name so that a CPU profile shows this work apart.
func (s *Session[W, I]) resimulate(last int64) bool { return s.run(last, true) }

// run simulates up to a tick, and reports whether it got there.
func (s *Session[W, I]) run(last int64, again bool) bool {
	var clock *stepClocks
	if s.clocks != nil && again {
		clock = &s.clocks.again
	} else if s.clocks != nil {
		clock = &s.clocks.first
	}
	for s.Tick() < last && s.err == nil && s.step(clock) {
		s.verify()
	}
	return s.Tick() >= last
}

// firstWrong returns the first tick that would now be simulated with other
// inputs than it was, or the tick after the newest.
func (s *Session[W, I]) firstWrong() int64 {
	if s.recheck {
		s.recheck = false
		for tick := s.verified + 1; tick <= s.Tick(); tick++ {
			if !s.inputs.fill(&s.scratch, tick) || !sameTick(&s.scratch, &s.history.At(tick).used) {
				return tick
			}
		}
	}
	return s.Tick() + 1
}

func (s *Session[W, I]) restore() { s.plan.Copy(s.live, s.history.At(s.Tick()).world) }

// step simulates and snapshots the next tick, and reports whether it could. clock may be nil.
func (s *Session[W, I]) step(clock *stepClocks) bool {
	tick, over := s.Tick()+1, s.history.At(s.Tick()).over
	f := s.history.Push()
	if !s.inputs.fill(&f.used, tick) {
		s.history.dropFrom(tick)
		s.blocked = true
		return false
	}
	for _, w := range s.watchers {
		w.beforeStep(s.live)
	}
	if !over {
		copyTick(&s.scratch, &f.used) // the game may write to its tick
		s.scratch.Data = s.data
		if clock != nil {
			s.scratch.AfterSystem = clock.Begin()
		}
		var err error
		if over, err = bind.Step(&s.game, s.live, &s.scratch); err != nil {
			s.history.dropFrom(tick)
			if s.history.At(tick-1).world != nil { // or else closeGap restores
				s.restore()
			}
			s.blocked = tick > s.Confirmed()
			if !s.blocked {
				s.err = err
			}
			return false
		}
		if clock != nil {
			clock.End(tick)
		}
	}
	f.over = over
	if !s.inGap(tick) {
		begun := s.clocks.now()
		s.history.keep(s.live)
		if clock != nil {
			clock.snapshot.Add(time.Since(begun), tick)
		}
	}
	s.history.noteStep(tick)
	for _, w := range s.watchers {
		w.afterStep(s.live, tick)
	}
	return true
}

// verify hashes the ticks that are both simulated and confirmed.
func (s *Session[W, I]) verify() {
	h, from := &s.history, s.verified
	for s.err == nil && s.verified < min(s.Confirmed(), s.Tick()) {
		s.verified++
		s.inputs.confirmed.First++
		w, begun := h.At(s.verified).world, s.clocks.now()
		s.checksums = append(s.checksums, s.plan.Checksum(w, h.At(s.verified-1).world))
		s.err = s.plan.Audit(s.live, w, s.verified)
		if s.clocks != nil {
			s.clocks.checksum.Add(time.Since(begun), s.verified)
		}
		for _, watcher := range s.watchers {
			watcher.verified(s.verified)
		}
	}
	if s.verified > from {
		affordable := int64(s.config.KeepBytes) / (s.plan.Bytes(s.live) + frameOverhead)
		h.dropBefore(min(s.verified-affordable+1, s.verified, s.Tick()-1))
	}
}
