package replaycli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"
)

// What a tick costs is up to the game and to the settings in the file, so no
// limit of the format can bound it. By default a file gets time by its size. A
// real recording stores at least 8 bytes for a tick, and so gets 7.8 ms for it.
const (
	baseTime   = 30 * time.Second
	timePerKiB = time.Second
)

// timeout is the flag that bounds the simulation of one file.
type timeout struct {
	limit time.Duration
	set   bool
}

func (t *timeout) addTo(flags *pflag.FlagSet) {
	flags.Func("timeout", "simulate a file for at most this `duration`; 0 for no limit (default 30s, and 1s more for each KiB of the file)", func(s string) (err error) {
		if t.limit, err = time.ParseDuration(s); err != nil || t.limit < 0 {
			return errors.New("use a duration such as 90s or 10m, or 0")
		}
		t.set = true
		return nil
	})
}

// start begins the time of the file at path. When it is up, the context's
// cause says so.
func (t *timeout) start(ctx context.Context, path string) (context.Context, context.CancelFunc) {
	limit := t.limit
	if !t.set {
		limit = baseTime
		if stat, err := os.Stat(path); err == nil {
			limit += time.Duration(min(stat.Size()>>10, 1<<30)) * timePerKiB
		}
	}
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the simulation took more than %v; if you trust the file, raise --timeout", limit))
}

// stoppedAt replaces the bare error of a time that is up.
func stoppedAt(ctx context.Context, tick int64, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("stopped at tick %d: %w", tick, context.Cause(ctx))
	}
	return err
}
