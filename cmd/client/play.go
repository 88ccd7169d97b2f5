package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/client/internal/terminal"
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
)

type playFlags struct {
	join    botFlags
	link    linkFlags
	offline bool
}

func playCommand() *cobra.Command {
	f := playFlags{
		join: joinFlags(4),
		link: linkFlags{impair.Link{RTT: 150 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}},
	}
	cmd := &cobra.Command{
		Use:   "play [URL]",
		Short: "Play arena in the terminal, against bots or on a server",
		Long: `Without a URL, play starts a server in this process and lets you fight bots
through a link that delays and loses packets. With one, it joins that server,
and --players is 2 unless you say otherwise. With --offline there is no server
at all, and you can slow time, step it and take it back.

Tap an arrow key or w, a, s, d and the ship flies that way until the next key;
two at once fly diagonally, and x stops. The gun aims and fires by itself.
Space dashes, p pauses, ? lists the keys and q quits.`,
		Example: `  client play
  client play --offline --save practice.save
  client play --rtt 300ms --loss 10% --players 8 --record matches
  client play "$(head -1 url)" --room friday`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.offline && len(args) > 0:
				return errors.New("--offline cannot go with a URL")
			case f.offline:
				return f.alone(cmd)
			case len(args) == 0:
				return f.againstBots(cmd)
			case args[0] == "":
				return errors.New("the URL is empty")
			}
			return f.onServer(cmd, args[0])
		},
	}
	f.join.match.define(cmd)
	f.link.define(cmd)
	f.join.defineRoom(cmd)
	f.join.defineSaves(cmd)
	cmd.Flags().BoolVar(&f.offline, "offline", false, "play against bots with no server and no lag")
	cmd.Flags().IntVar(&f.join.slots, "slots", 0, "with a URL, make room for `N` players (default: --players)")
	return cmd
}

func (f *playFlags) onServer(cmd *cobra.Command, url string) error {
	if !cmd.Flags().Changed("players") {
		f.join.match.players = 2
	}
	cfg, err := f.join.config(cmd)
	if err = cmp.Or(refuseFlags(cmd, "is for the embedded server, so it cannot go with a URL", "rtt", "jitter", "loss"), err); err != nil {
		return err
	}
	return onTerminal(cmd, func(ctx context.Context, t *terminal.Terminal) error {
		return showMatch(ctx, cmd, t, url, cfg, f.join.save)
	})
}

func (f *playFlags) alone(cmd *cobra.Command) error {
	cfg, err := f.join.config(cmd)
	if err = cmp.Or(refuseFlags(cmd, "cannot go with --offline", "rtt", "jitter", "loss", "room", "token-file", "slots"), err); err != nil {
		return err
	}
	cfg.LocalPlayers = cfg.Players
	if cfg.Players == 0 {
		if cfg.LocalPlayers, err = savedSlots(f.join.load); err != nil {
			return err
		}
	}
	return onTerminal(cmd, func(ctx context.Context, t *terminal.Terminal) error {
		return showMatch(ctx, cmd, t, "", cfg, f.join.save)
	})
}

func savedSlots(path string) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	save, err := replays.ReadSaveInfo(file)
	if err != nil {
		return 0, fmt.Errorf("load: %w", err)
	}
	return save.Match.Slots, nil
}

func (f *playFlags) againstBots(cmd *cobra.Command) error {
	m := f.join.match
	if err := cmp.Or(refuseFlags(cmd, "needs the URL of a server", "room", "token-file", "slots"), refuseFlags(cmd, "needs --offline or the URL of a server", "load"),
		m.check(), f.link.check(), f.join.checkSave()); err != nil {
		return err
	}
	return onTerminal(cmd, func(ctx context.Context, t *terminal.Terminal) error {
		link := f.link.Link
		link.Seed = cmp.Or(m.seed, rand.Uint64())
		fmt.Fprintf(cmd.OutOrStdout(), "Starting a server, with a round trip of %v to every player.\n", link.RTT)
		host, err := bots.Start(ctx, bots.Config{
			Server: server.Config{Room: server.RoomConfig{
				Players: m.players, Ticks: m.ticks, Seed: m.seed, Settings: arena.Settings(m.entities), RepairByMajority: true,
			}},
			Bots: m.players - 1, Link: link,
		})
		if err != nil {
			return err
		}
		link.Seed += uint64(m.players) // the bots have those below
		socket, err := impair.Listen(link)
		if err == nil {
			err = showMatch(ctx, cmd, t, host.Server.URL(), client.Config{PacketConn: socket, Record: f.join.record}, f.join.save)
			err = errors.Join(err, socket.Close())
		}
		_, hostErr := host.Close()
		return cmp.Or(err, hostErr)
	})
}

// defineRoom adds the flags that play and watch have for a room on a server.
func (f *botFlags) defineRoom(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.room, "room", "", "with a URL, the room's `NAME` (default: the token's room, or \"default\")")
	flags.StringVar(&f.tokenFile, "token-file", "", "with a URL, read a join token from `FILE`")
	flags.StringVar(&f.record, "record", "", "put a replay of the match in `DIR`")
}

// refuseFlags names the first of the flags that was given, and says why it cannot be.
func refuseFlags(cmd *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, why)
		}
	}
	return nil
}
