package spool

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

// writer is an io.Writer made of a function.
type writer func(line string) error

func (w writer) Write(b []byte) (int, error) { return len(b), w(string(b)) }

func logTo(w writer) Log { return New(slog.New(slog.NewTextHandler(w, nil))) }

func TestLinesArriveInOrderWithTheirAttributes(t *testing.T) {
	var lines []string
	log := logTo(func(line string) error { lines = append(lines, line); return nil })
	log.With("room", "r").WithGroup("g").Info("first", "n", 1)
	log.Debug("hidden")
	New(log.Logger).Warn("second")
	log.Flush()
	if len(lines) != 2 || !strings.HasSuffix(lines[0], "msg=first room=r g.n=1\n") || !strings.HasSuffix(lines[1], "msg=second\n") {
		t.Errorf("got %q", lines)
	}
}

func TestStalledReaderLosesLinesAndIsToldHowMany(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		stall := make(chan struct{})
		log := logTo(func(line string) error { <-stall; text.WriteString(line); return nil })
		log.Debug("hidden")
		log.Flush()
		for range capacity + 7 {
			log.Info("line")
		}
		log.Debug("hidden")
		log.Flush()
		if n := log.Lost(); n != 7 {
			t.Errorf("%d lines are lost, want 7", n)
		}
		close(stall)
		synctest.Wait()
		if got := text.String(); strings.Count(got, "msg=line") != capacity || strings.Count(got, "lost") != 1 || !strings.Contains(got, `"log lines were lost" lines=7`) {
			t.Errorf("got %.300s", got)
		}
	})
}

func TestFailingOrPanickingWriterLosesTheLine(t *testing.T) {
	for _, w := range []writer{func(string) error { return io.ErrClosedPipe }, func(string) error { panic("broken") }} {
		log := logTo(w)
		log.Info("one")
		log.Info("two")
		log.Flush()
		if n := log.Lost(); n != 2 {
			t.Errorf("%d lines are lost, want 2", n)
		}
	}
}

// locked is a handler whose every method waits, as for a lock that a write holds.
type locked chan struct{}

func (l locked) Enabled(context.Context, slog.Level) bool  { <-l; return true }
func (l locked) Handle(context.Context, slog.Record) error { <-l; return nil }
func (l locked) WithAttrs([]slog.Attr) slog.Handler        { <-l; return l }
func (l locked) WithGroup(string) slog.Handler             { <-l; return l }

func TestNoMethodOfTheTargetHoldsUpTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lock, returned := make(locked), false
		defer close(lock)
		go func() {
			New(slog.New(lock)).With("room", "r").WithGroup("g").Info("line")
			returned = true
		}()
		synctest.Wait()
		if !returned {
			t.Error("the caller waits")
		}
	})
}
