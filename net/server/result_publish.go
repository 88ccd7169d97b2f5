package server

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/lockstep/lockstep/net/internal/archive"
)

// publish hands the result of a match whose files are closed to all who want it.
// It waits for the disk and for OnResult, so it must not be called under a room's
// lock. The caller is one that s.hosts counts, or Close could miss the result.
func (s *Server) publish(r Result) {
	log := s.log.With("room", r.Room)
	s.metrics.matches.WithLabelValues(string(r.Outcome)).Inc()
	log.Info("match ended", "outcome", string(r.Outcome), "reason", r.Reason, "ticks", r.Ticks,
		"agreed", r.Agreed, "checksum", fmt.Sprintf("%016x", r.Checksum), "desyncs", len(r.Desyncs), "replay", r.Replay,
		"match", r.Match, "basis", string(r.Basis))
	file := s.export(&r, log.With("match", r.Match))
	defer s.pruner.Release(file)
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

// export saves the result and then has it posted. Neither needs the other. It
// returns the file, if there is one, which the pruner holds.
func (s *Server) export(r *Result, log *slog.Logger) (file string) {
	if s.config.Record == "" && s.results == nil {
		return ""
	}
	body, err := r.encode()
	if err != nil {
		// Only the world can fail, and who played is worth having without it.
		log.Error("the result's world is not JSON, and is left out", "error", err)
		r.World, r.Basis, r.Witnesses = nil, BasisNone, 0
		body, _ = r.encode()
	}
	if s.config.Record != "" {
		if file, err = archive.SaveResult(s.config.Record, r.Replay, r.Match, body); err == nil {
			s.pruner.Hold(file)
			log = log.With("file", file)
		} else {
			log.Error("the result was not saved", "error", err)
			if r.RecordError == nil { // a match is counted once
				r.RecordError = err
				s.metrics.recordErrors.Inc()
			}
		}
	}
	if s.results != nil {
		s.results.Send(body, log)
	}
	return file
}
