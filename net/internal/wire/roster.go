package wire

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Phase is where a room is in its life. Package room has the transitions.
type Phase uint8

// The phases.
const (
	Lobby     Phase = iota // waiting for enough players to be ready
	Countdown              // the starters are known, and tick 1 is about to be due
	Running                // ticks are confirmed as they fall due
	Paused                 // the newest tick began a pause
	Settling               // the last tick is known; checksums, evidence and repairs are awaited
	Ended                  // the result is being handed out
)

// String returns one lower-case word.
func (p Phase) String() string {
	return [...]string{"lobby", "countdown", "running", "paused", "settling", "ended"}[p]
}

// SeatState is where a slot's player is in its life. Package room has the transitions.
type SeatState uint8

// The states.
const (
	Free     SeatState = iota // nobody holds the slot
	Reserved                  // its player fell silent in the lobby, and may come back
	Waiting                   // its player is in the lobby
	Loading                   // its player is connected, but has yet to catch up with the match
	Playing                   // its player takes part in the next tick
	Away                      // its player fell silent after the start, and may come back
)

// String returns one lower-case word.
func (s SeatState) String() string {
	return [...]string{"free", "reserved", "waiting", "loading", "playing", "away"}[s]
}

// Roster is the room as it is now, which the ticks will show only from the next
// one on, if there is one. It needs the feature Rosters.
type Roster struct {
	Phase Phase
	Tick  int64 // the newest confirmed one
	// Departed are the slots whose players have quit since Tick. Others may hold them already.
	Departed uint64
	Host     int // -1 for none
	Speed    Speed
	Seats    []Seat // by slot
	Rematch  bool   // another match can follow this one
}

// Seat is what everyone may know of a slot.
type Seat struct {
	State   SeatState
	Ready   bool // in a lobby, to start; after the end, for a rematch
	Lagging bool
	Ping    int // milliseconds, as its client says
}

func (*Roster) head() head { return head{kindRoster, Control, 7} }

func (m *Roster) pack(w *pack.Writer) {
	w.Int(int(m.Phase))
	w.Int64(m.Tick)
	w.Uint64(m.Departed)
	w.Int(m.Host)
	w.Int(int(m.Speed))
	w.Array(len(m.Seats))
	for _, s := range m.Seats {
		w.Array(4)
		w.Int(int(s.State))
		w.Bool(s.Ready)
		w.Bool(s.Lagging)
		w.Int(s.Ping)
	}
	w.Bool(m.Rematch)
}

func (m *Roster) unpack(r *pack.Reader) {
	m.Phase, m.Tick, m.Departed = Phase(r.Int("phase", 0, int(Ended))), tick(r), r.Uint64()
	m.Host, m.Speed = r.Int("host", -1, match.MaxSlots-1), Speed(r.Int("speed", int(MinSpeed), int(MaxSpeed)))
	for range r.Array("seats", match.MaxSlots) {
		r.Fields("seat", 4)
		m.Seats = append(m.Seats, Seat{SeatState(r.Int("state of a seat", 0, int(Away))), r.Bool(), r.Bool(), ping(r)})
	}
	m.Rematch = r.Bool()
	if m.Departed>>len(m.Seats) != 0 {
		r.Failf("a slot beyond the %d seats has departed", len(m.Seats))
	}
}

// Slots returns those of a mask, in order.
func Slots(mask uint64) (slots []int) {
	for ; mask != 0; mask &= mask - 1 {
		slots = append(slots, bits.TrailingZeros64(mask))
	}
	return slots
}

// Mask is the reverse of Slots, for a match of so many.
func Mask(slots []int, of int) (mask uint64, err error) {
	for _, slot := range slots {
		if err := Within("the slot", slot, 0, of-1); err != nil {
			return 0, err
		}
		mask |= 1 << slot
	}
	return mask, nil
}

// Pick returns up to n of the open slots: the lowest of the first choice, then of the
// next, and at last of the rest.
func Pick(n int, open uint64, choices ...uint64) (slots uint64) {
	for _, choice := range append(choices, open) {
		for rest := choice & open &^ slots; rest != 0 && bits.OnesCount64(slots) < n; rest &= rest - 1 {
			slots |= rest & -rest
		}
	}
	return slots
}
