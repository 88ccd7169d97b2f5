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
//     in turn, then Left. A tick changes a slot at most once. The story of a saved
//     player goes on where the save left it, whoever takes the slot.
type roster struct {
	seats    []seat
	machines []*machine // in order of arrival; those that are gone leave on sweep
	edition  int64      // rises with every change that clients must hear of

	stints []*Stint // of this match, in order

	// What Step knows, by slot. In the countdown it is what the first tick will say.
	cast     []*Stint // the one who joined last
	joined   uint64   // Joined, and not Left since
	present  uint64
	departed uint64 // has quit, and is yet to have Left

	saved wire.Saved
	kept  uint64 // the saved slots that a newcomer takes over, where it would otherwise join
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
		ro.kept &^= ro.departed
		ro.identify(s, match.Profile{}, ro.savedTag(s))
		*s = seat{slot: s.slot, tag: s.tag, platform: s.platform, edition: s.edition}
	}
	m.seats, m.gone = nil, true
}

// unclaimed returns the saved slots for which nobody has come.
func (ro *roster) unclaimed() uint64 { return ro.kept & ro.in(wire.Free) }

// savedTag returns the tag of a seat while it is free.
func (ro *roster) savedTag(s *seat) wire.Tag {
	if ro.kept&s.bit() == 0 {
		return wire.Tag{}
	}
	return ro.saved.Tags[s.slot]
}

// release lets the saved players who have not come leave.
func (ro *roster) release() {
	for _, slot := range wire.Slots(ro.unclaimed()) {
		ro.departed |= 1 << slot
		ro.identify(&ro.seats[slot], match.Profile{}, wire.Tag{})
	}
	ro.kept = 0
	ro.edition++
}

func (ro *roster) sweep() {
	ro.machines = slices.DeleteFunc(ro.machines, func(m *machine) bool { return m.gone })
}

// start decides who is present on the first tick for certain. Others may be, if they are in time.
func (ro *roster) start(ready func(*machine) bool) {
	for _, slot := range wire.Slots(ro.kept) {
		ro.cast[slot] = &Stint{Slot: slot} // of nobody, until somebody plays
	}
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
	ro.joined = ro.present | ro.kept
}

// stamp writes into the next tick who is present, and what has changed. It returns the
// slots whose players play for the first time, as one from a save does without having Joined.
func (ro *roster) stamp(t *match.Tick) (came uint64) {
	playing, starters := ro.in(wire.Playing), uint64(0)
	if saved := &ro.saved; t.Number == saved.Tick+1 {
		// A game has been promised its starters. One that has gone goes on the next tick.
		starters = ro.present
		t.Present = playing | starters
		t.Joined, t.Rejoined, t.Dropped = t.Present&^saved.Held, t.Present&saved.Held&^saved.Present, saved.Present&^t.Present
	} else {
		t.Present, t.Left, ro.departed = playing, ro.departed, 0
		t.Dropped = ro.present &^ playing &^ t.Left
		t.Joined = playing &^ ro.joined
		t.Rejoined = playing & ro.joined &^ ro.present
	}
	ro.present, ro.joined = t.Present, ro.joined&^t.Left|t.Joined
	arrived := starters
	for i := range ro.seats {
		if s := &ro.seats[i]; s.state == wire.Playing && s.since == 0 {
			if starters&s.bit() == 0 && (t.Joined&s.bit() != 0 || ro.cast[i].machine == nil) {
				ro.enlist(s)
			}
			s.since, ro.cast[i].machine, arrived = t.Number, s.machine, arrived|s.bit()
		}
	}
	for _, slot := range wire.Slots(arrived) {
		if ro.cast[slot].Joined == 0 {
			ro.cast[slot].Joined, came = t.Number, came|1<<slot
		}
	}
	for _, slot := range wire.Slots(t.Dropped) {
		ro.cast[slot].Dropped = t.Number
	}
	for _, slot := range wire.Slots(t.Left) {
		ro.cast[slot].Left = t.Number
	}
	return came
}

// maxStints bounds the players of one match that are remembered for its result.
const maxStints = 4096

// enlist notes that a seat's player joins the match.
func (ro *roster) enlist(s *seat) {
	if len(ro.stints) == maxStints {
		i := slices.IndexFunc(ro.stints, func(s *Stint) bool { return s.Left > 0 })
		ro.stints = slices.Delete(ro.stints, i, i+1)
	}
	ro.cast[s.slot] = &Stint{Slot: s.slot, Player: s.player, profile: s.profile, machine: s.machine}
	ro.stints = append(ro.stints, ro.cast[s.slot])
}

// clear takes everyone to the lobby of a match.
func (ro *roster) clear(from wire.Saved) {
	ro.joined, ro.present, ro.departed, ro.stints = 0, 0, 0, nil
	ro.saved, ro.kept = from, from.Held
	for i := range ro.seats {
		if s := &ro.seats[i]; s.state != wire.Free {
			ro.fire(s, playsAgain)
			s.since = 0
		} else {
			ro.identify(s, match.Profile{}, ro.savedTag(s))
		}
	}
}

// identify sets what the clients are told of a seat's player.
func (ro *roster) identify(s *seat, p match.Profile, tag wire.Tag) {
	if p != s.profile || tag != s.tag {
		ro.edition++
		s.profile, s.tag, s.edition = p, tag, ro.edition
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
