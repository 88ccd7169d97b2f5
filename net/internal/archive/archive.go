// Package archive saves the replays and desync reports of one match, for a
// server or a client, without ever making the match wait for the disk. It also
// keeps a server's folder of them within limits.
package archive

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

const (
	// maxEarly is how many ticks may wait while their file is being made.
	maxEarly = 4096
	// maxReports bounds what a client that diverges on purpose can put on disk.
	maxReports = 16
)

// Archive is the files of one match. It is safe for concurrent use. A nil
// Archive saves nothing.
type Archive struct {
	dir, label string
	log        *slog.Logger
	onFailure  func()
	pruner     *Pruner
	work       sync.WaitGroup

	mu      sync.Mutex
	current *recording
	closed  bool
	saving  int
	replay  string
	reports map[int64]string
	made    []string // for the pruner
	err     error
}

// recording is one replay, which is being made until recorder is set.
type recording struct {
	recorder *replayfile.Recorder
	early    []func(*replayfile.Recorder)
	ended    bool // takes no more ticks
}

// New returns an archive in dir, or nil if dir is empty. File names resemble label.
func New(dir, label string, log *slog.Logger) *Archive {
	if dir == "" {
		return nil
	}
	return &Archive{dir: dir, label: label, log: log, onFailure: func() {}, reports: map[int64]string{}}
}

// OnFailure has f called as soon as the first file fails. It must come before
// any other call.
func (a *Archive) OnFailure(f func()) {
	if a != nil {
		a.onFailure = f
	}
}

// PrunedBy has p hold each file until Release. It must come before Begin and Report.
func (a *Archive) PrunedBy(p *Pruner) {
	if a != nil {
		a.pruner = p
	}
}

func (a *Archive) hold(path string) {
	if a.pruner == nil {
		return
	}
	a.pruner.Hold(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.made = append(a.made, path)
}

// Release closes the archive, and lets its pruner remove the files.
func (a *Archive) Release() {
	if a == nil {
		return
	}
	_ = a.Close() // its error has been logged
	for _, path := range a.made {
		a.pruner.Release(path)
	}
}

// Begin ends the current replay and starts one whose first world is that of
// tick: the snapshot, which Begin keeps, or the game's own for tick 0. builds
// are those that compute the checksums.
func (a *Archive) Begin(game match.Game, setup match.Setup, tick int64, snapshot []byte, builds ...match.Platform) {
	if a == nil {
		return
	}
	r := &recording{}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	a.end()
	a.current = r
	a.work.Go(func() {
		recorder, err := replayfile.Create(a.dir, replayfile.Header{Game: game, Setup: setup, Label: a.label, FirstTick: tick, Builds: builds}, a.fail)
		if err != nil {
			a.fail(err)
		} else if len(snapshot) > 0 {
			recorder.Keyframe(tick, snapshot)
		}
		a.opened(r, recorder)
		if err == nil {
			a.hold(recorder.Path())
		}
	})
}

func (a *Archive) opened(r *recording, recorder *replayfile.Recorder) {
	a.mu.Lock()
	defer a.mu.Unlock()
	early := r.early
	r.early = nil
	if recorder == nil {
		r.ended = true
		return
	}
	for _, add := range early {
		add(recorder)
	}
	r.recorder = recorder
	if r == a.current || a.replay == "" {
		a.replay = recorder.Path()
	}
	if r.ended {
		a.finish(recorder)
	}
}

// end lets go of the current replay, which is closed once it is open.
func (a *Archive) end() {
	if r := a.current; r != nil && !r.ended {
		r.ended = true
		if r.recorder != nil {
			a.finish(r.recorder)
		}
	}
}

func (a *Archive) finish(recorder *replayfile.Recorder) {
	a.work.Go(func() {
		if err := recorder.Close(); err != nil {
			a.fail(err)
		}
	})
}

// Tick records a confirmed tick.
func (a *Archive) Tick(t *match.Tick, checksum uint64, agreed bool) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch r := a.current; {
	case r == nil || r.ended:
	case r.recorder != nil:
		r.recorder.Tick(t, checksum, agreed)
	case len(r.early) >= maxEarly:
		r.ended = true
		a.work.Go(func() { a.fail(errors.New("the disk is too slow to make the replay's file")) })
	default:
		kept := new(match.Tick)
		kept.Set(t)
		r.early = append(r.early, func(rec *replayfile.Recorder) { rec.Tick(kept, checksum, agreed) })
	}
}

// Keyframe records the snapshot of an agreed world, and keeps the slice.
func (a *Archive) Keyframe(tick int64, snapshot []byte) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch r := a.current; {
	case r == nil || r.ended:
	case r.recorder != nil:
		r.recorder.Keyframe(tick, snapshot)
	default:
		r.early = append(r.early, func(rec *replayfile.Recorder) { rec.Keyframe(tick, snapshot) })
	}
}

// Report saves a report, and keeps it.
func (a *Archive) Report(r *match.Report) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.saving++
	if a.saving > maxReports || a.closed {
		return
	}
	reports := a.reports // of this match
	a.work.Go(func() {
		path, err := replayfile.SaveReport(a.dir, a.label, r)
		if err != nil {
			a.fail(err)
			return
		}
		a.hold(path)
		a.log.Warn("desync report saved", "tick", r.Tick, "file", path)
		a.mu.Lock()
		defer a.mu.Unlock()
		reports[r.Tick] = path
	})
}

// NextMatch ends the replay and forgets the files so far, for a client that plays a rematch.
func (a *Archive) NextMatch() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.end()
	a.saving, a.replay, a.reports = 0, "", map[int64]string{}
}

func (a *Archive) fail(err error) {
	a.mu.Lock()
	first := a.err == nil
	if first {
		a.err = fmt.Errorf("recording: %w", err)
	}
	a.mu.Unlock()
	if first {
		a.onFailure()
		a.log.Error("recording failed; the match goes on", "error", err)
	}
}

// Replay returns the path of the newest replay, or "".
func (a *Archive) Replay() string {
	if a == nil {
		return ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.replay
}

// ReportOf returns the path of the saved report of a tick, or "".
func (a *Archive) ReportOf(tick int64) string {
	if a == nil {
		return ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reports[tick]
}

// Close waits until every file is whole, and returns the first error of any.
// Nothing is saved after that.
func (a *Archive) Close() error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	a.end()
	a.closed = true
	a.mu.Unlock()
	a.work.Wait()
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.err
}
