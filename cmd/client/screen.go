package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/client/internal/terminal"
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/client"
)

// onTerminal calls run with the terminal, and with a context that also ends on
// the signals that would otherwise kill the process with the screen in raw mode.
func onTerminal(cmd *cobra.Command, run func(context.Context, *terminal.Terminal) error) error {
	t, err := terminal.Find()
	if err != nil {
		return err
	}
	cli.Urgent(cmd.Context()) // a signal that comes twice must not cut the restoring short
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	if err = run(ctx, t); errors.Is(err, context.Canceled) {
		return errors.New("interrupted while joining")
	}
	return err
}

// showMatch joins a match, shows it until the user leaves, and sums it up. Without a URL the
// match is local. It is saved if there is a path for that.
func showMatch(ctx context.Context, cmd *cobra.Command, t *terminal.Terminal, url string, cfg client.Config, savePath string) (err error) {
	var c *terminal.Client
	newScene := terminal.NewLive
	if url == "" {
		c, err = client.Local(arena.Game, cfg)
		newScene = terminal.NewTraining
	} else {
		c, err = client.Dial(ctx, url, arena.Game, cfg)
	}
	if err != nil {
		return err
	}
	defer c.Close() // after a panic
	scene := newScene(c)
	err = t.Show(ctx, scene)
	stats := c.Stats()
	err = cmp.Or(err, c.Close())
	result := c.Result()

	out := cmd.OutOrStdout()
	if savePath != "" && stats.Verified > 0 {
		saveErr := c.SaveFile(savePath)
		if err = cmp.Or(err, saveErr); saveErr == nil {
			fmt.Fprintf(out, "Saved on tick %d. To go on, add: --load %s\n", stats.Verified, text.Line(shellWord(savePath)))
		}
	}
	if stats.Verified > 0 && !cfg.Spectate && url != "" {
		fmt.Fprintf(out, "Played to tick %d. Round trip: %d ms. Rollbacks: %d, of mean depth %.1f.\n",
			stats.Verified, stats.RoundTrip.Milliseconds(), stats.Rollbacks, stats.MeanRollbackDepth)
	}
	if result.Replay != "" {
		fmt.Fprintf(out, "To watch the replay: %s watch %s\n", cmd.Root().Name(), text.Line(shellWord(result.Replay)))
	}
	return verdict(result, scene.Desync(), err)
}

// verdict returns the command's error. desync is the tick of one that was told
// during the match, for a user who left before the result.
func verdict(result client.Result, desync int64, err error) error {
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case refused && refusal.Code == client.Diverged:
		return cli.Findingf("%w", err)
	case len(result.Desyncs) > 0:
		return cli.Findingf("desync %v", desyncSummary{Tick: result.Desyncs[0].Tick, Slots: result.Desyncs[0].Slots})
	case desync != 0:
		return cli.Findingf("desync at tick %d", desync)
	case err == nil && (result.Outcome == client.Stopped || result.Outcome == client.Crashed || result.Outcome == client.Undecided):
		return incomplete(result)
	}
	return err
}

// incomplete returns the error for a match that had no desync, and yet no proper end.
func incomplete(r client.Result) error {
	how := "early"
	if r.Outcome == client.Undecided {
		how = "undecided"
	}
	return fmt.Errorf("the match ended %s, after %d ticks: %s", how, r.Ticks, terminal.Ending(r))
}
