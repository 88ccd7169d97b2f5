package room

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// seatEvent is something that happens to a seat's player.
type seatEvent string

const (
	arrives     seatEvent = "arrives"      // it connects, for the first time or again, in the lobby
	arrivesLate seatEvent = "arrives late" // the same after the lobby
	starts      seatEvent = "starts"       // it is ready when the countdown begins
	missesStart seatEvent = "misses start" // it is not
	catchesUp   seatEvent = "catches up"   // its input for the next tick is in time
	fallsBehind seatEvent = "falls behind" // no input was in time for Timeout
	vanishes    seatEvent = "vanishes"     // nothing was heard of it for Timeout
	quits       seatEvent = "quits"        // it says goodbye, is thrown out, or stays away for Hold
	playsAgain  seatEvent = "plays again"  // it has asked for the rematch that begins
)

// seatLife is every transition of a seat. Each happens at once, in any phase.
// Losing a connection is none of them: a player who dials again within Timeout
// was never gone.
var seatLife = [...]map[seatEvent]wire.SeatState{
	wire.Free:     {arrives: wire.Waiting, arrivesLate: wire.Loading},
	wire.Waiting:  {starts: wire.Playing, missesStart: wire.Loading, vanishes: wire.Reserved, quits: wire.Free},
	wire.Reserved: {arrives: wire.Waiting, arrivesLate: wire.Loading, quits: wire.Free},
	wire.Loading:  {catchesUp: wire.Playing, vanishes: wire.Away, playsAgain: wire.Waiting, quits: wire.Free},
	wire.Playing:  {fallsBehind: wire.Loading, vanishes: wire.Away, playsAgain: wire.Waiting, quits: wire.Free},
	wire.Away:     {arrivesLate: wire.Loading, quits: wire.Free},
}

// When a player quits, its seat is free for another and the clients get the new
// roster, whatever the phase. Its commands that have no tick are withdrawn. The
// rest depends on the phase:
//
//	lobby      The game never knew of it, and the role of host passes on. A saved slot is
//	           kept again. An empty room ends, unless KeepEmpty (gather).
//	countdown  A starter still joins on the first tick, and has Left on the next (roster.stamp).
//	           If it was the last player, the match is abandoned with no tick (confirm).
//	running    It has Left on the next tick, unless it never joined (roster.stamp).
//	           If it was the last player, the match is abandoned after that (confirm).
//	paused     The same, on the tick that resumes. The pause lasts while anybody
//	           who has played holds a seat (endPause).
//	settling   No tick follows. Its checksums are no longer awaited (awaits).
//	ended      No tick follows. A rematch no longer waits for it (offerRematch). The
//	           room is freed once no machine is left, playing or watching (Done).

// seat is a slot and the player who holds it.
type seat struct {
	slot     int
	state    wire.SeatState
	machine  *machine // nil if it is free
	player   string
	profile  match.Profile
	tag      wire.Tag
	edition  int64          // of the roster, when either last changed
	platform match.Platform // of the latest holder, for reports
	since    int64          // the first tick that its machine played; 0 until then
	inputs   inputs
}

func (s *seat) bit() uint64 { return 1 << s.slot }

func (s *seat) fire(e seatEvent) {
	next, ok := seatLife[s.state][e]
	if !ok {
		panic(fmt.Sprintf("room: slot %d is %v, and its player %s", s.slot, s.state, e))
	}
	s.state = next
}
