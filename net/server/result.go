package server

import (
	"fmt"
	"runtime/debug"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Result is how a match ended.
type Result struct {
	// Room is the name of its room.
	Room string
	// Outcome says why it ended, and Reason may add to that.
	Outcome Outcome
	Reason  string
	// Ticks is its last tick.
	Ticks int64
	// Agreed is the newest tick whose checksum was agreed, and Checksum is that
	// one. It is Ticks, unless nobody was left to vouch for the last ones.
	Agreed   int64
	Checksum uint64
	// Desyncs lists the disagreements, repaired or not, in order.
	Desyncs []Desync
	// Replay is the path of its replay, if the server records.
	Replay string
	// RecordError is the first failure to write a replay or a report.
	RecordError error
}

// Desync is one disagreement about the world.
type Desync struct {
	// Tick is the first tick whose checksums differed.
	Tick int64
	// Slots are the players who were outvoted, or all who voted if no side was
	// the largest.
	Slots []int
	// Report is the path of the saved report. A room saves its first 16.
	Report string
}

// Outcome says why a match ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed" // the game was over, or its ticks were played
	Undecided Outcome = "undecided" // nothing could settle a desync
	Abandoned Outcome = "abandoned" // no player was left
	Stopped   Outcome = "stopped"   // the server shut down
	Crashed   Outcome = "crashed"   // the referee panicked or hangs, or the room panicked
)

// conclude reports the result of a room whose files are closed.
func (h *host) conclude(end wire.Result, recordError error) {
	if !h.started {
		return
	}
	r := Result{
		Room: h.name, Outcome: Outcome(end.Outcome.String()), Reason: end.Reason,
		Ticks: end.Tick, Agreed: end.Agreed, Checksum: end.Checksum,
		Replay: h.files.Replay(), RecordError: recordError,
	}
	for _, d := range end.Desyncs {
		r.Desyncs = append(r.Desyncs, Desync{Tick: d.Tick, Slots: d.Slots, Report: h.files.ReportOf(d.Tick)})
	}
	h.server.metrics.matches.WithLabelValues(string(r.Outcome)).Inc()
	h.log.Info("match ended", "outcome", string(r.Outcome), "reason", r.Reason, "ticks", r.Ticks,
		"agreed", r.Agreed, "checksum", fmt.Sprintf("%016x", r.Checksum), "desyncs", len(r.Desyncs), "replay", r.Replay)
	if h.server.config.OnResult == nil {
		return
	}
	defer func() {
		if v := recover(); v != nil {
			h.log.Error("OnResult panicked", "panic", v, "stack", string(debug.Stack()))
		}
	}()
	h.server.log.Flush() // the program may exit there
	h.server.config.OnResult(r)
}
