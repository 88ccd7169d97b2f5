package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

type urgencyKey struct{}

type urgency struct {
	second  context.Context
	watched atomic.Bool
}

// Urgent returns a context that the second signal cancels, for a command that
// winds down slowly after the first. Call it before the first can arrive. The
// third signal then ends the process, as the second does in other commands.
// If ctx does not come from [Main], the result is never cancelled.
func Urgent(ctx context.Context) context.Context {
	u, ok := ctx.Value(urgencyKey{}).(*urgency)
	if !ok {
		return context.WithoutCancel(ctx)
	}
	u.watched.Store(true)
	return u.second
}

func withSignals(parent context.Context) context.Context {
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return escalate(parent, signals, func() { os.Exit(StatusFailure) })
}

// escalate answers each signal more firmly than the last. Its goroutine ends
// with exit.
func escalate(parent context.Context, signals <-chan os.Signal, exit func()) context.Context {
	second, cancelSecond := context.WithCancel(parent)
	u := &urgency{second: second}
	first, cancelFirst := context.WithCancel(context.WithValue(parent, urgencyKey{}, u))
	go func() {
		<-signals
		cancelFirst()
		<-signals
		cancelSecond()
		if u.watched.Load() {
			<-signals
		}
		exit()
	}()
	return first
}
