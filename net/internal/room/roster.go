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

	stints []*Stint // of this match, in order

	// What Step knows, by slot. In the countdown it is what tick 1 will say.
	cast     []*Stint // the one who joined last
	joined   uint64   // Joined, and not Left since
	present  uint64
	departed uint64 // has quit, and is yet to have Left
}

func newRoster(slots int) roster {
	ro := roster{seats: make([]seat, slots), cast: make([]*Stint, slots)}
	for slot := range ro.seats {
		ro.seats[slot].slot = slot
	}
	return ro
}

func (ro *roster) fire(s *seat, e seatEvent) {
	s.fire(e)
	ro.edition++
}

// add takes in a machine with its seats. If another machine holds those, it is the
// same player's, and must have vanished.
func (ro *roster) add(m *machine, seats ...*seat) {
	ro.machines, m.seats = append(ro.machines, m), seats
	for _, s := range seats {
		if old := s.machine; old != nil {
			old.seats, old.gone = nil, true
		}
		s.machine, s.since = m, 0
	}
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
func (ro *roster) remove(m *machine, reason string) {
	for _, s := range m.seats {
		ro.fire(s, quits)
		if ro.joined&^ro.departed&s.bit() != 0 {
			ro.departed, ro.cast[s.slot].Reason = ro.departed|s.bit(), reason
		}
		ro.setProfile(s, match.Profile{})
		*s = seat{slot: s.slot, platform: s.platform, edition: s.edition}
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
			ro.enlist(s)
		default:
			ro.fire(s, missesStart)
		}
	}
	ro.present = ro.in(wire.Playing)
	ro.joined = ro.present
}

// stamp writes into the next tick who is present, and what has changed.
func (ro *roster) stamp(t *match.Tick) {
	playing, starters := ro.in(wire.Playing), uint64(0)
	if t.Number == 1 {
		// A game has been promised its starters. One that has gone goes on tick 2.
		starters = ro.present
		t.Present = playing | starters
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
			if starters&s.bit() == 0 && t.Joined&s.bit() != 0 {
				ro.enlist(s)
			}
			s.since, ro.cast[i].machine = t.Number, s.machine
		}
	}
	for _, slot := range wire.Slots(t.Joined) {
		ro.cast[slot].Joined = t.Number
	}
	for _, slot := range wire.Slots(t.Dropped) {
		ro.cast[slot].dropped = t.Number
	}
	for _, slot := range wire.Slots(t.Left) {
		ro.cast[slot].Left = t.Number
	}
}

// maxStints bounds the players of one match that are remembered for its result.
const maxStints = 4096

// enlist notes that a seat's player joins the match.
func (ro *roster) enlist(s *seat) {
	if len(ro.stints) == maxStints {
		i := slices.IndexFunc(ro.stints, func(s *Stint) bool { return s.Left > 0 })
		ro.stints = slices.Delete(ro.stints, i, i+1)
	}
	ro.cast[s.slot] = &Stint{Slot: s.slot, Player: s.player, machine: s.machine}
	ro.stints = append(ro.stints, ro.cast[s.slot])
}

// clear takes everyone back to the lobby.
func (ro *roster) clear() {
	ro.joined, ro.present, ro.departed, ro.stints = 0, 0, 0, nil
	for i := range ro.seats {
		if s := &ro.seats[i]; s.state != wire.Free {
			ro.fire(s, playsAgain)
			s.since = 0
		}
	}
}

func (ro *roster) setProfile(s *seat, p match.Profile) {
	if p != s.profile {
		ro.edition++
		s.profile, s.edition = p, ro.edition
	}
}

// profiles returns those of some slots, by slot, or nil if none of them has one.
func (ro *roster) profiles(slots uint64) (profiles []match.Profile) {
	for _, slot := range wire.Slots(slots) {
		if p := ro.seats[slot].profile; p != (match.Profile{}) {
			if profiles == nil {
				profiles = make([]match.Profile, len(ro.seats))
			}
			profiles[slot] = p
		}
	}
	return profiles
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
		if c.machine.watches && !c.machine.looks {
			spectators++
		}
		players += len(c.machine.seats)
	}
	return players, spectators
}
