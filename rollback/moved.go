package rollback

import "fmt"

const maxTolerance = 64

// Tolerate makes an event the same as an equal one that was told of as Predicted,
// and that a rollback has taken away, at most this many ticks earlier or later. So a
// shot that was only late is heard once. All news of it has the Tick that was told
// first, and a Cancelled comes that many ticks later than it otherwise would.
//
// The default is 0, and it makes no difference to [ConfirmedOnly]. Tolerate panics
// unless ticks is from 0 to 64, or if a session has begun to show e its ticks.
func (e *Effects[W, E]) Tolerate(ticks int) {
	switch {
	case ticks < 0 || ticks > maxTolerance:
		panic(fmt.Sprintf("rollback: a tolerance of %d ticks; use 0 to %d", ticks, maxTolerance))
	case e.open.First > 0:
		panic("rollback: Effects.Tolerate was called after Watch; call it before")
	}
	e.moved = nil
	if ticks > 0 && e.mode == All {
		e.moved = &moved[E]{tolerance: int64(ticks), free: map[timed[E]]int{}}
	}
}

type timed[E comparable] struct {
	tick  int64
	event E
}

// moved pairs events with what was told of them on nearby ticks. It cannot do so
// while they are simulated: an event that comes early looks like a new one until
// the tick that it came from has been simulated again too. So it waits for Drain.
type moved[E comparable] struct {
	tolerance int64
	shown     []timed[E] // told as Predicted, and no more yet
	events    []timed[E] // those verified since the last Drain

	// These are empty between calls.
	free  map[timed[E]]int // how many of shown have no event
	exact []bool           // by event: it is on the tick that was told
	next  []timed[E]
}

func (m *moved[E]) add(tick int64, events []E) {
	for _, event := range events {
		m.events = append(m.events, timed[E]{tick, event})
	}
}

func (m *moved[E]) take(t timed[E]) bool {
	if m.free[t] == 0 {
		return false
	}
	m.free[t]--
	return true
}

// takeNear takes the oldest, so that a burst of equal events keeps its order.
func (m *moved[E]) takeNear(t timed[E]) (timed[E], bool) {
	for tick := t.tick - m.tolerance; tick <= t.tick+m.tolerance; tick++ {
		if near := (timed[E]{tick, t.event}); m.take(near) {
			return near, true
		}
	}
	return t, false
}

// tellMoved tells the news since its last call.
func (e *Effects[W, E]) tellMoved() {
	m, verified := e.moved, e.open.First-1
	for tick := e.open.First; tick < e.open.End; tick++ {
		m.add(tick, e.open.At(tick).latest)
	}
	for _, t := range m.shown {
		m.free[t]++
	}
	for _, t := range m.events {
		m.exact = append(m.exact, m.take(t))
	}
	for i, t := range m.events {
		told, known := t, m.exact[i]
		if !known {
			told, known = m.takeNear(t)
		}
		if !known {
			e.tell(told.tick, told.event, Predicted)
		}
		if t.tick <= verified {
			e.tell(told.tick, told.event, Confirmed)
		} else {
			m.next = append(m.next, told)
		}
	}
	for _, t := range m.shown {
		switch {
		case !m.take(t):
		case t.tick+m.tolerance <= verified:
			e.tell(t.tick, t.event, Cancelled)
		default:
			m.next = append(m.next, t) // it may yet come
		}
	}
	clear(m.free)
	m.shown, m.next, m.events, m.exact = m.next, m.shown[:0], m.events[:0], m.exact[:0]
}

// cancelMoved gives up on the events that may yet have come.
func (e *Effects[W, E]) cancelMoved() {
	e.tellMoved()
	for _, t := range e.moved.shown {
		e.tell(t.tick, t.event, Cancelled)
	}
	e.moved.shown = e.moved.shown[:0]
}
