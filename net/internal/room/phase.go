package room

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// nextPhases is the life of a room. Every phase has a bound.
//
//	┌─▶ lobby ─▶ countdown ─▶ running ◀─▶ paused
//	│     └──────────┴───────────┴──────────┴─▶ settling ─▶ ended ─┐
//	└──────────────────────────────────────────────────────────────┘
var nextPhases = [...][]wire.Phase{
	wire.Lobby: {
		wire.Countdown, // enough players are ready, or the host or the server says so
		wire.Settling,  // everyone left, StartTimeout passed, or the server stops
	},
	wire.Countdown: {
		wire.Running,  // tick 1 is confirmed
		wire.Settling, // everyone left, or the server stops
	},
	wire.Running: {
		wire.Paused,   // a tick has carried a request to pause, or has dropped a player
		wire.Settling, // the last tick is known, for any of the outcomes
	},
	wire.Paused: {
		wire.Running,  // a player asks, the time is up, or nobody is left to wait for
		wire.Settling, // as from running: checksums still come in
	},
	wire.Settling: {
		wire.Ended, // nothing more can be learnt, or settleLimit passed
	},
	// Without a rematch, the room is done once every machine has quit, or Hold has passed for it.
	wire.Ended: {
		wire.Lobby, // the players who are left want a rematch
	},
}

func (r *Room) enter(next wire.Phase) {
	if !slices.Contains(nextPhases[r.phase], next) {
		panic(fmt.Sprintf("room: the phase %v cannot follow %v", next, r.phase))
	}
	r.phase, r.phaseSince = next, r.awake
	r.roster.edition++
}

// underWay reports whether ticks are yet to come.
func (r *Room) underWay() bool { return r.phase > wire.Lobby && r.phase < wire.Settling }

// held reports whether the schedule stands still for an unknown time.
func (r *Room) held() bool { return r.phase == wire.Lobby || r.phase == wire.Paused }
