package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/client/internal/terminal"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/replays"
)

func watchCommand() *cobra.Command {
	f := joinFlags(1) // unused: a spectator makes no room
	cmd := &cobra.Command{
		Use:   "watch URL|FILE",
		Short: "Watch a match of arena in the terminal, live or from a replay",
		Long: `Given a server's URL, watch joins a room as a spectator. A player must be there
already. Given a replay, it plays the file and compares the checksums of the ticks
that it shows.

Space pauses, comma and full stop step, - and + change the speed, the left and
right arrows seek, ? lists the keys and q quits. A live match goes on meanwhile,
and End returns to it.`,
		Example: `  client watch "$(head -1 url)" --room friday
  client demo --record matches && client watch matches/*.replay`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("watch takes one URL or one replay file, but got %d arguments", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.Contains(args[0], "://") {
				return watchReplay(cmd, args[0])
			}
			cfg, err := f.config(cmd)
			if err != nil {
				return err
			}
			cfg.Spectate = true
			return onTerminal(cmd, func(ctx context.Context, t *terminal.Terminal) error {
				return showMatch(ctx, cmd, t, args[0], cfg, "")
			})
		},
	}
	f.defineRoom(cmd)
	return cmd
}

func watchReplay(cmd *cobra.Command, path string) error {
	if err := refuseFlags(cmd, "is for a live match, not for a replay", "room", "token-file", "record"); err != nil {
		return err
	}
	file, err := replays.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	scene, err := terminal.NewReplay(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	err = onTerminal(cmd, func(ctx context.Context, t *terminal.Terminal) error { return t.Show(ctx, scene) })
	if err != nil {
		return err
	}
	if info := file.Info(); info.Cut {
		fmt.Fprintf(cmd.OutOrStdout(), "%s is cut short. It plays up to tick %d.\n", text.Line(path), info.LastTick)
	}
	err = scene.Err()
	if _, ok := errors.AsType[*replays.MismatchError](err); ok {
		return cli.Findingf("%s: %w", path, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
