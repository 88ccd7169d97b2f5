package room

import (
	"iter"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// roster is who is in the room now, and what the ticks have yet to tell of it.
// It changes between ticks, and in phases that have none.
//
// Its invariants:
//   - A seat is free if and only if it has no machine, and that machine lists it.
//   - present and departed are subsets of joined.
//   - The ticks tell each slot's story in order: Joined, then Dropped and Rejoined
//     in turn, then Left. A tick changes a slot at most once.
type roster struct {
	seats    []seat
	machines []*machine // in order of arrival; those that are gone leave on sweep
	edition  int64      // rises with every change that clients must hear of

	// What Step knows, by slot. In the countdown it is what tick 1 will say.
	players  []string // the one who joined last
	joined   uint64   // Joined, and not Left since
	present  uint64
	departed uint64 // has quit, and is yet to have Left
}

func newRoster(slots int) roster {
	ro := roster{seats: make([]seat, slots), players: make([]string, slots)}
	for slot := range ro.seats {
		ro.seats[slot].slot = slot
	}
	return ro
}

func (ro *roster) fire(s *seat, e seatEvent) {
	s.fire(e)
	ro.edition++
}

// add takes in a machine, with a seat unless it only watches. If another machine
// holds that seat, it is the same player's, and must have vanished.
func (ro *roster) add(m *machine, s *seat) {
	ro.machines = append(ro.machines, m)
	if s == nil {
		return
	}
	if old := s.machine; old != nil {
		old.seats, old.gone = nil, true
	}
	m.seats, s.machine, s.since = append(m.seats, s), m, 0
}

// greet says that a machine is here, which is news if it is new or had vanished.
func (ro *roster) greet(m *machine, phase wire.Phase) {
	m.vanished = false
	for _, s := range m.seats {
		switch {
		case s.state != wire.Free && s.state != wire.Reserved && s.state != wire.Away:
		case phase == wire.Lobby:
			ro.fire(s, arrives)
		default:
			ro.fire(s, arrivesLate)
		}
	}
}

func (ro *roster) vanish(m *machine) {
	if m.vanished {
		return
	}
	m.vanished = true
	for _, s := range m.seats {
		ro.fire(s, vanishes)
	}
}

// remove frees a machine's seats.
func (ro *roster) remove(m *machine) {
	for _, s := range m.seats {
		ro.fire(s, quits)
		ro.departed |= ro.joined & s.bit()
		*s = seat{slot: s.slot, platform: s.platform}
	}
	m.seats, m.gone = nil, true
}

func (ro *roster) sweep() {
	ro.machines = slices.DeleteFunc(ro.machines, func(m *machine) bool { return m.gone })
}

// start decides who is present on tick 1 for certain. Others may be, if they are in time.
func (ro *roster) start(ready func(*machine) bool) {
	for i := range ro.seats {
		switch s := &ro.seats[i]; {
		case s.state != wire.Waiting:
		case ready(s.machine):
			ro.fire(s, starts)
			ro.players[i] = s.player
		default:
			ro.fire(s, missesStart)
		}
	}
	ro.present = ro.in(wire.Playing)
	ro.joined = ro.present
}

// stamp writes into the next tick who is present, and what has changed.
func (ro *roster) stamp(t *match.Tick) {
	playing := ro.in(wire.Playing)
	if t.Number == 1 {
		// A game has been promised its starters. One that has gone goes on tick 2.
		t.Present = playing | ro.present
		t.Joined = t.Present
	} else {
		t.Present, t.Left, ro.departed = playing, ro.departed, 0
		t.Dropped = ro.present &^ playing &^ t.Left
		t.Joined = playing &^ ro.joined
		t.Rejoined = playing & ro.joined &^ ro.present
	}
	ro.present, ro.joined = t.Present, ro.joined&^t.Left|t.Joined
	for i := range ro.seats {
		if s := &ro.seats[i]; s.state == wire.Playing && s.since == 0 {
			s.since, ro.players[i] = t.Number, s.player
		}
	}
}

// in returns the slots whose seats are in a state.
func (ro *roster) in(state wire.SeatState) (slots uint64) {
	for i := range ro.seats {
		if ro.seats[i].state == state {
			slots |= ro.seats[i].bit()
		}
	}
	return slots
}

// findSeat returns the first seat that passes a test, or nil.
func (ro *roster) findSeat(is func(*seat) bool) *seat {
	for i := range ro.seats {
		if is(&ro.seats[i]) {
			return &ro.seats[i]
		}
	}
	return nil
}

// findMachine returns the first machine that is not gone and passes a test, or nil.
func (ro *roster) findMachine(is func(*machine) bool) *machine {
	for _, m := range ro.machines {
		if !m.gone && is(m) {
			return m
		}
	}
	return nil
}

func (ro *roster) occupied() bool {
	return ro.findSeat(func(s *seat) bool { return s.state != wire.Free }) != nil
}

// conns yields the open connections.
func (ro *roster) conns() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, m := range ro.machines {
			if m.conn != nil && !yield(m.conn) {
				return
			}
		}
	}
}

// census counts those who are connected.
func (ro *roster) census() (players, spectators int) {
	for c := range ro.conns() {
		if c.machine.watches {
			spectators++
		}
		players += len(c.machine.seats)
	}
	return players, spectators
}

func (ro *roster) message(phase wire.Phase, tick int64) *wire.Roster {
	m := &wire.Roster{Phase: phase, Tick: tick, Departed: ro.departed}
	for i := range ro.seats {
		m.Seats = append(m.Seats, ro.seats[i].state)
	}
	return m
}
