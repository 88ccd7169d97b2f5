package wire

import (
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
	Seats    []SeatState // by slot
}

func (*Roster) head() head { return head{kindRoster, Control, 4} }

func (m *Roster) pack(w *pack.Writer) {
	w.Int(int(m.Phase))
	w.Int64(m.Tick)
	w.Uint64(m.Departed)
	w.Array(len(m.Seats))
	for _, s := range m.Seats {
		w.Int(int(s))
	}
}

func (m *Roster) unpack(r *pack.Reader) {
	m.Phase, m.Tick, m.Departed = Phase(r.Int("phase", 0, int(Ended))), tick(r), r.Uint64()
	for range r.Array("seats", match.MaxSlots) {
		m.Seats = append(m.Seats, SeatState(r.Int("state of a seat", 0, int(Away))))
	}
	if m.Departed>>len(m.Seats) != 0 {
		r.Failf("a slot beyond the %d seats has departed", len(m.Seats))
	}
}
