package server

import (
	"fmt"
	"runtime/debug"
)

// publish hands the result of a match whose files are closed to all who want it.
// It blocks, so it must not be called under a room's lock.
func (s *Server) publish(r Result) {
	log := s.log.With("room", r.Room)
	s.metrics.matches.WithLabelValues(string(r.Outcome)).Inc()
	log.Info("match ended", "outcome", string(r.Outcome), "reason", r.Reason, "ticks", r.Ticks,
		"agreed", r.Agreed, "checksum", fmt.Sprintf("%016x", r.Checksum), "desyncs", len(r.Desyncs), "replay", r.Replay,
		"match", r.Match, "basis", string(r.Basis))
	if s.config.OnResult == nil {
		return
	}
	defer func() {
		if v := recover(); v != nil {
			log.Error("OnResult panicked", "panic", v, "stack", string(debug.Stack()))
		}
	}()
	s.log.Flush() // the program may exit there
	s.config.OnResult(r)
}
