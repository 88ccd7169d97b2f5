package rollback

import (
	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Watcher follows the ticks of a [Session]. [Effects] and [Stopwatch] are such,
// and [OnConfirmed] makes another.
type Watcher[W any] interface {
	attach(s anySession) // it watches this session from now on
	beforeStep(w *W)
	afterStep(w *W, tick int64)
	verified(tick int64)
	skipTo(tick int64) // the ticks up to this one will not be verified
	rewind(tick int64) // the ticks after this one are undone, even if they were verified
}

// Mode says which events [Effects] tells of.
type Mode uint8

// The modes.
const (
	// All tells of each event as Predicted, and later as Confirmed or Cancelled.
	All Mode = iota
	// ConfirmedOnly tells of each event that really happened, as Confirmed.
	ConfirmedOnly
)

// Status is what is known of an event.
type Status uint8

// The statuses.
const (
	Predicted Status = iota + 1 // it was simulated for the first time: start the sound
	Confirmed                   // it happened on every peer
	Cancelled                   // it did not happen, or not on that tick: stop the sound
)

// String returns the status in lower case.
func (s Status) String() string {
	if s < Predicted || s > Cancelled {
		return "invalid status"
	}
	return [...]string{"predicted", "confirmed", "cancelled"}[s-Predicted]
}

// Effect is one piece of news about one event.
type Effect[E comparable] struct {
	Tick   int64
	Event  E
	Status Status
}

// Effects turns the events of a world, which a rollback sends again, into news
// that is told once. Events are the same if they are equal and on the same
// tick; two equal ones in one step count as two. So keep values that a small
// misprediction would change, such as positions, out of an event if you can.
// [Effects.Tolerate] lets the tick differ.
//
// An Effects watches one session, on that session's goroutine.
type Effects[W any, E comparable] struct {
	events func(*W) *ecs.Events[E]
	mode   Mode
	open   ring.Ring[openTick[E]] // the ticks that are not verified yet
	counts map[E]int              // empty between calls
	news   []Effect[E]
	told   []Effect[E]
	moved  *moved[E] // tells the news instead, if there is a tolerance
}

type openTick[E comparable] struct {
	latest []E // the events of its newest simulation
	shown  []E // those of all its simulations; in All mode without a tolerance only
}

// NewEffects returns the watcher of the events that the function picks from a world.
func NewEffects[W any, E comparable](events func(*W) *ecs.Events[E], mode Mode) *Effects[W, E] {
	return &Effects[W, E]{events: events, mode: mode, counts: map[E]int{}}
}

// Drain returns the news since the last call, oldest first. The slice is valid
// until the next call. Call it on every frame: news is kept until then.
func (e *Effects[W, E]) Drain() []Effect[E] {
	if e.moved != nil {
		e.tellMoved()
	}
	e.told, e.news = e.news, e.told[:0]
	return e.told
}

func (e *Effects[W, E]) tell(tick int64, event E, status Status) {
	e.news = append(e.news, Effect[E]{tick, event, status})
}

func (e *Effects[W, E]) beforeStep(w *W) { unwrap.Events(e.events(w)).Recent.V = 0 }

func (e *Effects[W, E]) afterStep(w *W, tick int64) {
	if tick < e.open.First {
		return // told already, before a repair went back past it
	}
	for e.open.End <= tick {
		t := e.open.Push()
		t.latest, t.shown = t.latest[:0], t.shown[:0]
	}
	t := e.open.At(tick)
	t.latest = unwrap.Events(e.events(w)).AppendRecent(t.latest[:0])
	if e.mode == ConfirmedOnly || e.moved != nil {
		return
	}
	e.pair(t.latest, t.shown, func(event E, shown bool) {
		if !shown {
			t.shown = append(t.shown, event)
			e.tell(tick, event, Predicted)
		}
	})
}

// An event is cancelled only now, since until now it could have come back.
func (e *Effects[W, E]) verified(tick int64) {
	if !e.open.Has(tick) {
		e.skipTo(tick)
		return
	}
	t := e.open.At(tick)
	e.open.First++
	if e.moved != nil {
		e.moved.add(tick, t.latest)
		return
	}
	e.pair(t.shown, t.latest, func(event E, happened bool) {
		if !happened {
			e.tell(tick, event, Cancelled)
		}
	})
	for _, event := range t.latest {
		e.tell(tick, event, Confirmed)
	}
}

func (e *Effects[W, E]) skipTo(tick int64) {
	for ; e.open.First <= min(tick, e.open.End-1); e.open.First++ {
		for _, event := range e.open.At(e.open.First).shown {
			e.tell(e.open.First, event, Cancelled)
		}
	}
	if e.open.First <= tick {
		e.open.Reset(tick + 1)
	}
}

func (e *Effects[W, E]) rewind(tick int64) {
	e.skipTo(e.open.End - 1)
	if e.moved != nil {
		e.cancelMoved()
	}
	e.open.Reset(tick + 1)
}

// pair visits each of events, and says whether it has a partner of its own in others.
func (e *Effects[W, E]) pair(events, others []E, visit func(event E, paired bool)) {
	for _, event := range others {
		e.counts[event]++
	}
	for _, event := range events {
		visit(event, e.counts[event] > 0)
		e.counts[event]--
	}
	clear(e.counts)
}
