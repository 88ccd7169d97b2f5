package peer

import (
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Event is news for the player.
type Event struct {
	Kind EventKind
	Tick int64
	Slot int    // -1 if it concerns no slot
	Text string // of Refused and Message

	Asked wire.Want // of Refused
}

// EventKind is the kind of an Event.
type EventKind uint8

// The kinds.
const (
	Started EventKind = iota
	Joined
	Left
	Dropped
	Rejoined
	Paused
	Resumed
	Desynced
	Repaired
	Disconnected
	Reconnected
	Refused
	Message
	Lagging
	Recovered
)

// String returns one lower-case word.
func (k EventKind) String() string {
	return [...]string{"started", "joined", "left", "dropped", "rejoined", "paused", "resumed",
		"desynced", "repaired", "disconnected", "reconnected", "refused", "message", "lagging", "recovered"}[k]
}

// news is the events of the next frame. Those of the match come when their tick is
// verified. But in a pause, or after the last tick, none is coming, so the room's
// roster tells who has gone. Either way each change is told once, with the tick that
// will carry it.
type news struct {
	events, told []Event

	roster *wire.Roster // the newest, until its tick is verified
	// What has been told ahead of the next tick, by slot.
	left, dropped uint64
}

func (n *news) tell(kind EventKind, tick int64, slot int) {
	n.events = append(n.events, Event{Kind: kind, Tick: tick, Slot: slot})
}

func (n *news) tellEach(kind EventKind, tick int64, slots uint64) {
	for _, slot := range wire.Slots(slots) {
		n.tell(kind, tick, slot)
	}
}

// tellFirst puts an event before those that wait.
func (n *news) tellFirst(kind EventKind, tick int64, slot int) {
	n.events = slices.Insert(n.events, 0, Event{Kind: kind, Tick: tick, Slot: slot})
}

func (n *news) refuse(tick int64, slot int, asked wire.Want, reason string) {
	n.events = append(n.events, Event{Refused, tick, slot, reason, asked})
}

// maxUnread bounds the messages that wait for a game that stands still.
const maxUnread = 256

func (n *news) message(tick int64, m *wire.Said) {
	if len(n.events) < maxUnread {
		n.events = append(n.events, Event{Kind: Message, Tick: tick, Slot: m.Slot, Text: m.Text})
	}
}

// tick tells what happened on a verified tick. by asked for its pause or resume.
func (n *news) tick(t *match.Tick, by int) {
	n.tellEach(Joined, t.Number, t.Joined)
	n.tellEach(Left, t.Number, t.Left&^n.left)
	n.tellEach(Dropped, t.Number, t.Dropped&^n.dropped)
	n.tellEach(Rejoined, t.Number, t.Rejoined|n.dropped&t.Present)
	n.left, n.dropped = 0, 0
	if t.Resumed {
		n.tell(Resumed, t.Number, by)
	}
	if t.Paused {
		n.tell(Paused, t.Number, by)
	}
}

// foretell tells what the roster says has happened since t, the newest verified tick.
func (n *news) foretell(t *match.Tick) {
	r := n.roster
	if r == nil || r.Tick != t.Number {
		return
	}
	var playing uint64
	for slot, seat := range r.Seats {
		if seat.State == wire.Playing {
			playing |= 1 << slot
		}
	}
	dropped := t.Present &^ playing &^ r.Departed
	n.tellEach(Left, t.Number+1, r.Departed&^n.left)
	n.tellEach(Dropped, t.Number+1, dropped&^n.dropped)
	n.tellEach(Rejoined, t.Number+1, n.dropped&playing)
	n.roster, n.left, n.dropped = nil, r.Departed, dropped
}

// skip is for a client that jumps to a snapshot.
func (n *news) skip() { n.left, n.dropped = 0, 0 }

// take returns the events, which are valid until the next call.
func (n *news) take() []Event {
	n.told, n.events = n.events, n.told[:0]
	return n.told
}
