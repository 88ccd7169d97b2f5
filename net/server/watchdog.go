package server

import (
	"sync"
	"time"
)

const (
	watchInterval = 250 * time.Millisecond
	// A room is stuck once this many looks in a row find it in the same turn.
	// Counting looks, not time, keeps a process that was stopped from blaming
	// its rooms when it wakes.
	stuckLooks = 20
	// A look that is this late means that the whole process stood still.
	minStall = time.Second
)

// watchdog notices what a room cannot report itself: that it is stuck, or that
// the process did not run. It never takes a room's lock.
type watchdog struct {
	mu       sync.Mutex
	lookedAt time.Duration
	wokeAt   time.Duration // from the last stall; 0 if there was none
	busy     map[*host]turn
	stuck    int
}

// turn is one hold of a room's lock, and how many looks have seen it.
type turn struct {
	number uint64
	looks  int
}

func (s *Server) watch() {
	for {
		select {
		case <-s.closed.Done():
			return
		case <-time.After(watchInterval):
			s.look(s.now())
		}
	}
}

func (s *Server) look(now time.Duration) {
	w, hosts := &s.watchdog, s.allHosts()
	w.mu.Lock()
	defer w.mu.Unlock()
	if late := w.lateness(now); late >= minStall {
		w.wokeAt = now
		s.log.Warn("the server stood still: its process was stopped, or had no CPU", "duration", late.Round(time.Millisecond).String())
	}
	before := w.busy
	w.lookedAt, w.busy, w.stuck = now, map[*host]turn{}, 0
	for _, h := range hosts {
		t := turn{number: h.turns.Load(), looks: 1}
		if t.number%2 == 0 {
			continue
		}
		if before[h].number == t.number {
			t.looks += before[h].looks
		}
		w.busy[h] = t
		if t.looks == stuckLooks {
			h.log.Error("the room is stuck")
		}
		if t.looks >= stuckLooks {
			w.stuck++
		}
	}
}

func (w *watchdog) lateness(now time.Duration) time.Duration { return now - w.lookedAt - watchInterval }

func (w *watchdog) stuckRooms() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stuck
}

// stoodStill reports whether the process stalled within the last span. That may
// be asked on waking, before the next look has seen it.
func (w *watchdog) stoodStill(now, span time.Duration) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lateness(now) >= minStall || w.wokeAt > 0 && now-w.wokeAt < span
}
