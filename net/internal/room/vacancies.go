package room

import (
	"math/bits"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// vacancies returns the seats that a newcomer gets, in order. A seat that was reserved in
// the lobby is one of them after another Timeout, if there is no other: the rest cannot
// start without somebody in it.
func (r *Room) vacancies(h *wire.Hello, a Admission) ([]*seat, *wire.Error) {
	ro, n := &r.roster, h.LocalPlayers()
	own := r.owned(a.Player) & ro.kept
	allowed := (1<<len(ro.seats) - 1) &^ r.barred(a.Player)
	switch {
	case a.FixedSlot && (a.Slot < 0 || a.Slot+n > len(ro.seats)):
		return nil, wire.Errorf(wire.Denied, "the ticket is for slot %d, and the room has %d", a.Slot+n-1, len(ro.seats))
	case a.FixedSlot:
		allowed = (1<<n - 1) << a.Slot
	case h.Insists && own == 0:
		allowed &= h.Wanted
	}
	late := r.phase != wire.Lobby && r.config.NoLateJoin
	if late {
		allowed &= ro.kept
	}
	var yielding uint64
	for i := range ro.seats {
		if s := &ro.seats[i]; s.state == wire.Reserved && r.awake-s.machine.heardAt > 2*r.config.Timeout {
			yielding |= s.bit()
		}
	}
	free := ro.in(wire.Free) & allowed
	for _, open := range [...]uint64{free, free | yielding&allowed} {
		if slots := wire.Pick(n, open, own&h.Wanted, own, h.Wanted&ro.kept, ro.kept); bits.OnesCount64(slots) == n {
			var seats []*seat
			for _, slot := range wire.Slots(slots) {
				seats = append(seats, &ro.seats[slot])
			}
			return seats, nil
		}
	}
	switch open := bits.OnesCount64(free | yielding&allowed); {
	case late:
		return nil, wire.Errorf(wire.Full, "the match has started, and takes no more players")
	case a.FixedSlot:
		return nil, wire.Errorf(wire.Full, "the ticket's slot %d is taken", a.Slot)
	case h.Insists:
		return nil, wire.Errorf(wire.Full, "the slots %v are not free for this player", wire.Slots(h.Wanted))
	case open > 0:
		return nil, wire.Errorf(wire.Full, "the room has %d free slots, and the client has %d players", open, n)
	case ro.in(wire.Free) != 0:
		return nil, wire.Errorf(wire.Full, "the room's free slots are kept for the players of its save")
	}
	return nil, wire.Errorf(wire.Full, "the room is full: all %d slots are taken", len(ro.seats))
}
