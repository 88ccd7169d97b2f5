package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/client"
)

type botFlags struct {
	match                   matchFlags
	direct                  bool
	slots, locals, matches  int
	room, tokenFile, record string
	save, load              string
	transport, webSocket    string
	json                    bool
}

// joinFlags returns the defaults, which stay where a command does not offer the flag.
func joinFlags(players int) botFlags {
	return botFlags{match: matchFlags{players: players}, locals: 1, matches: 1}
}

func botCommand() *cobra.Command {
	f := joinFlags(2)
	cmd := &cobra.Command{
		Use:   "bot URL",
		Short: "Join a running server and play arena",
		Long: `Bot joins the server at URL, which is the first line that the server printed.

Whoever enters a room first makes it. Only that client's --players, --slots,
--ticks, --entities and --seed count, and the server's own settings come first.

Local players share one connection and one world. Each has an entry in clients,
with the figures of that machine. Each match has a result of its own.

` + summaryHelp,
		Example: `  client bot lockstep://127.0.0.1:4433/pin=HEX --players 2 --ticks 600
  client bot lockstep://play.example.com:4433 --token-file token --json
  client bot "$(head -1 url)" --load monday.save --ticks 1200 --save tuesday.save`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("bot takes one URL, the first line that the server printed, but got %d arguments", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.match.define(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.slots, "slots", 0, "make room for `N` players, so that some can join late (default: --players)")
	flags.IntVar(&f.locals, "local-players", 1, "play `N` slots on one connection")
	flags.IntVar(&f.matches, "matches", 1, "play `N` matches in a room that allows rematches; --json then prints one object a line")
	flags.BoolVar(&f.direct, "direct", false, "send inputs straight to other players, if the server allows it; they learn this machine's address")
	flags.StringVar(&f.room, "room", "", "join the room with this `NAME` (default: the token's room, or \"default\")")
	flags.StringVar(&f.tokenFile, "token-file", "", "read a join token from `FILE`")
	flags.StringVar(&f.record, "record", "", "put this client's replay and any desync report in `DIR`")
	flags.StringVar(&f.transport, "transport", "auto", "connect over quic or tcp; auto starts tcp if quic is slow to answer")
	flags.StringVar(&f.webSocket, "websocket-url", "", "use this wss:// `URL` for tcp, such as a proxy's (default: the server's host and port)")
	f.defineSaves(cmd)
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object, and nothing else")
	return cmd
}

func (f *botFlags) defineSaves(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.save, "save", "", "save the match to `FILE` when it ends or is left")
	cmd.Flags().StringVar(&f.load, "load", "", "go on with the match saved in `FILE`; --ticks is still the last tick")
}

// checkSave finds a --save that cannot be written before the match, not after it.
func (f *botFlags) checkSave() error {
	if f.save == "" {
		return nil
	}
	if info, err := os.Stat(f.save); err == nil && info.IsDir() {
		return fmt.Errorf("--save %s is a folder; name a file", text.Line(f.save))
	}
	return replayfile.CheckDir(filepath.Dir(f.save))
}

func (f *botFlags) config(cmd *cobra.Command) (cfg client.Config, err error) {
	cfg = client.Config{
		Room: f.room, Record: f.record, LocalPlayers: f.locals,
		Transport: client.Transport(f.transport), WebSocketURL: f.webSocket,
		Players: f.match.players, Slots: f.slots, Ticks: f.match.ticks,
		Seed: f.match.seed, Settings: arena.Settings(f.match.entities), Direct: f.direct,
	}
	err = cmp.Or(f.match.check(), checkRange("local-players", f.locals, 1, arena.MaxShips))
	switch {
	case err != nil:
	case f.matches < 1:
		err = fmt.Errorf("--matches is %d, but must be 1 or more", f.matches)
	case f.slots != 0:
		err = checkRange("slots", f.slots, max(f.match.players, f.locals), arena.MaxShips)
	case f.locals > f.match.players:
		cfg.Slots = f.locals // or the room that it makes would be too small for it
	}
	if err == nil && f.tokenFile != "" {
		cfg.Token, err = client.ReadTokenFile(f.tokenFile)
	}
	if err = cmp.Or(err, f.checkSave()); err != nil || f.load == "" {
		return cfg, err
	}
	if !cmd.Flags().Changed("players") {
		cfg.Players = 0 // as many as were saved
	}
	save, err := os.ReadFile(f.load)
	cfg.Load = bytes.NewReader(save)
	return cfg, cmp.Or(refuseFlags(cmd, "cannot go with --load: the save has its own", "slots", "entities", "seed"), err)
}

func (f *botFlags) run(cmd *cobra.Command, url string) error {
	cfg, err := f.config(cmd)
	if err != nil {
		return err
	}
	bot, err := bots.Join(cmd.Context(), url, cfg, nil)
	if err != nil {
		return err
	}
	defer bot.Close()
	if !f.json {
		fmt.Fprintf(cmd.OutOrStdout(), "Joined in %s.\n", slotList(bot.Slots()))
	}
	for played := 1; ; played++ {
		if err := f.play(cmd, bot, played == f.matches); err != nil || played == f.matches {
			return err
		}
		if cmd.Context().Err() != nil {
			return fmt.Errorf("interrupted in match %d of %d", played, f.matches)
		}
		if err := bot.Rematch(); err != nil {
			return fmt.Errorf("after match %d of %d: %w", played, f.matches, err)
		}
	}
}

// play plays one match and prints its summary.
func (f *botFlags) play(cmd *cobra.Command, bot *bots.Bot, last bool) (err error) {
	var result bots.Result
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = bot.PlayMatch(cmd.Context(), last)
	}()
	if !f.json {
		showProgress(cmd.OutOrStdout(), done, bot, 0)
	}
	<-done
	if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.Diverged {
		return cli.Findingf("%v", err)
	} else if err != nil {
		return err
	}
	if f.save != "" {
		if err := bot.SaveFile(f.save); err != nil {
			return err
		}
	}
	s := newSummary(result.Stats.Verified, result.Match.Replay, []bots.Result{result})
	s.oneLine = cmd.Flags().Changed("matches")
	s.undecided = result.Match.Outcome == client.Undecided
	for _, d := range result.Match.Desyncs {
		s.addDesync(d.Tick, d.Slots, d.Report)
	}
	if err := s.conclude(cmd, f.json, f.match.ticks); err != nil {
		return err
	}
	if m := result.Match; m.Outcome != "" && m.Outcome != client.Completed {
		return incomplete(m)
	}
	return nil
}
