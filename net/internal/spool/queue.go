package spool

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// entry is a line, or else a mark that Flush waits for.
type entry struct {
	target  func() slog.Handler
	record  slog.Record
	reached chan struct{}
}

type queue struct {
	root slog.Handler
	told int64 // lost lines that the log has owned up to; only drain uses it

	mu      sync.Mutex
	waiting []entry             // drain runs while there are any, and is busy with the first
	since   time.Time           // when it began on that one
	muted   map[slog.Level]bool // a line that the target would not show is no loss
	lost    int64
}

// Lost returns the number of lines that found the queue full, or whose writing failed.
func (q *queue) Lost() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lost
}

// Flush waits until the lines so far are written, but not for a log that has stalled.
func (q *queue) Flush() {
	q.mu.Lock()
	if len(q.waiting) == 0 || time.Since(q.since) >= patience {
		q.mu.Unlock()
		return
	}
	reached := make(chan struct{})
	q.waiting = append(q.waiting, entry{reached: reached})
	q.mu.Unlock()
	select {
	case <-reached:
	case <-time.After(patience):
	}
}

func (q *queue) add(e entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= capacity {
		if !q.muted[e.record.Level] {
			q.lost++
		}
		return
	}
	q.waiting = append(q.waiting, e)
	if len(q.waiting) == 1 {
		q.since = time.Now()
		go q.drain(e)
	}
}

func (q *queue) drain(e entry) {
	for more := true; more; e, more = q.next() {
		if e.reached != nil {
			close(e.reached)
			continue
		}
		switch write(e) {
		case failed:
			q.note(e.record.Level, false, 1)
		case muted:
			q.note(e.record.Level, true, 0)
		case written:
			q.note(e.record.Level, false, 0)
			q.ownUp()
		}
	}
}

// next drops the first entry, and returns the one after it.
func (q *queue) next() (e entry, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[0] = entry{}
	q.waiting, q.since = q.waiting[1:], time.Now()
	if len(q.waiting) == 0 {
		return entry{}, false
	}
	return q.waiting[0], true
}

func (q *queue) note(level slog.Level, muted bool, lost int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.muted[level] = muted
	q.lost += lost
}

// ownUp tells a log that works again how many lines it has missed.
func (q *queue) ownUp() {
	lost := q.Lost()
	if lost == q.told {
		return
	}
	r := slog.NewRecord(time.Now(), slog.LevelWarn, "log lines were lost", 0)
	r.AddAttrs(slog.Int64("lines", lost-q.told))
	if write(entry{target: func() slog.Handler { return q.root }, record: r}) != failed {
		q.told = lost
	}
}

type fate uint8

const (
	failed fate = iota
	muted
	written
)

// write hands over one line. A handler that panics loses it, and ends no match.
func write(e entry) fate {
	defer func() { _ = recover() }()
	ctx, h := context.Background(), e.target()
	switch {
	case !h.Enabled(ctx, e.record.Level):
		return muted
	case h.Handle(ctx, e.record) != nil:
		return failed
	}
	return written
}
