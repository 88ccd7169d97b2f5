package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/load"
	"github.com/lockstep/lockstep/net/server"
)

func loadCommand() *cobra.Command {
	var (
		c       load.Config
		keyFile string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "load URL",
		Short: "Fill your server with rooms of light bots, and report how it copes",
		Long: `Fill your server with rooms of light bots, and report how it copes.

Each bot is a real client with its own connection. It plays a trivial game with a
4-byte input that changes about every 8 ticks. The run ends at the first refusal.
Tick lateness is measured at the bots, so it includes the network's jitter and any
overload of this machine.`,
		Example: `  lockstep load "$URL" --rooms 50 --players 4 --duration 60s`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			c.URL = args[0]
			if keyFile != "" {
				if c.TokenKey, err = server.ReadKeyFile(keyFile); err != nil {
					return err
				}
			}
			r, err := load.Run(cmd.Context(), c)
			if err != nil && r.Inputs == 0 {
				return err
			}
			if err := printLoad(cmd.OutOrStdout(), r, asJSON); err != nil {
				return err
			}
			if r.Desyncs > 0 {
				return cli.Findingf("%d desyncs", r.Desyncs)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.IntVar(&c.Rooms, "rooms", 10, "number of rooms")
	f.IntVar(&c.Players, "players", 4, "players in each room")
	f.IntVar(&c.TickRate, "tick-rate", 60, "ticks per second")
	f.DurationVar(&c.Duration, "duration", 10*time.Second, "length of each match")
	f.StringVar(&keyFile, "token-key", "", "`file` of the server's token key, if it has one")
	f.StringVar(&c.TokenAudience, "token-audience", "", "the server's token audience, if it has one")
	f.BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func printLoad(w io.Writer, r load.Report, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(r)
	}
	_, err := fmt.Fprintf(w, `players          %d in %d rooms, %d finished
ticks            %d
tick lateness    %.1f ms median, %.1f ms p99, %.1f ms worst
replaced inputs  %d of %d (%.2f%%)
stalled ticks    %d
reconnects       %d
desyncs          %d
`, r.Players, r.Rooms, r.Finished, r.Ticks, r.LatenessMedian, r.LatenessP99, r.LatenessMax,
		r.ReplacedInputs, r.Inputs, 100*r.ReplacedShare, r.StalledTicks, r.Reconnects, r.Desyncs)
	return err
}
