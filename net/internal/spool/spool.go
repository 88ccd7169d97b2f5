// Package spool puts a bounded queue in front of a log, so that whoever logs
// never waits for the log's reader. Rooms log under their locks, and one full
// pipe would otherwise freeze them all.
package spool

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	// capacity is how many lines may wait. Later ones are lost.
	capacity = 4096
	// patience is the longest that Flush waits.
	patience = time.Second
)

// Log is a logger whose lines reach another logger in order, and a moment later.
// It needs no closing: its goroutine runs only while lines wait.
type Log struct {
	*slog.Logger
	*queue
}

// New returns a spool in front of target. If target is a spool already, the two
// share one queue and one count of lost lines.
func New(target *slog.Logger) Log {
	if h, ok := target.Handler().(handler); ok {
		return Log{target, h.queue}
	}
	q := &queue{root: target.Handler(), muted: map[slog.Level]bool{}}
	return Log{slog.New(handler{q, target.Handler}), q}
}

// handler calls no method of its target on the caller's goroutine: any of them
// may take a lock that a stalled write holds.
type handler struct {
	queue  *queue
	target func() slog.Handler
}

func (handler) Enabled(context.Context, slog.Level) bool { return true }

func (h handler) Handle(_ context.Context, r slog.Record) error {
	h.queue.add(entry{target: h.target, record: r.Clone()})
	return nil
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.queue, sync.OnceValue(func() slog.Handler { return h.target().WithAttrs(attrs) })}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.queue, sync.OnceValue(func() slog.Handler { return h.target().WithGroup(name) })}
}
