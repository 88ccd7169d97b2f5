package main

import (
	"cmp"
	"fmt"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/net/server"
)

type webFlags struct {
	game    string
	listen  string
	offline bool
	link    linkFlags
	demo    webdemo.Config
}

func webCommand() *cobra.Command {
	f := webFlags{link: linkFlags{impair.Link{RTT: 150 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}}}
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Play arena or brawl in a browser, against bots and other tabs",
		Long: `Web compiles a game to WebAssembly, starts a server with bots, and prints the
address of the page. Each tab that opens it is one more player. They all reach
the server through a link that delays and loses packets. With --offline there is
no game server, and each tab has a match of its own.

Arena is a dogfight among asteroids. Brawl is a platform brawler for up to four,
with a lobby, in which each further player takes the place of a bot.

It needs the go command, and the source that this program was built from: a
checkout, or Go's module cache. Stop it with Ctrl-C. The exit status is 1 if the
players ever disagreed.`,
		Example: `  client web
  client web --game brawl
  client web --offline
  client web --rtt 300ms --loss 10% --bots 5
  client web --rtt 0 --jitter 0 --loss 0% --listen 127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.link.define(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.game, "game", "arena", "play the game of this `NAME`: arena or brawl")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:0", "serve the page on this loopback `ADDRESS`; port 0 picks a free one")
	flags.IntVar(&f.demo.Bots, "bots", 3, fmt.Sprintf("play against `N` bots, 1 to %d, or to %d in brawl", arena.MaxShips-1, brawl.Seats-1))
	flags.IntVar(&f.demo.Entities, "entities", 150, fmt.Sprintf("fill arena's field with dust up to `N` moving entities, at most %d", arena.MaxEntities))
	flags.StringVar(&f.demo.Record, "record", "", "put the replay and any desync report in `DIR`")
	flags.BoolVar(&f.offline, "offline", false, "run the bots in the page, with no game server")
	return cmd
}

func (f *webFlags) check(cmd *cobra.Command) error {
	var err error
	switch f.game {
	case "arena":
		err = cmp.Or(checkRange("bots", f.demo.Bots, 1, arena.MaxShips-1), checkRange("entities", f.demo.Entities, 0, arena.MaxEntities))
	case "brawl":
		err = cmp.Or(checkRange("bots", f.demo.Bots, 1, brawl.Seats-1), refuseFlags(cmd, "is only for arena", "entities"))
	default:
		err = fmt.Errorf("--game is %q, but must be arena or brawl", f.game)
	}
	if err == nil && f.offline {
		err = refuseFlags(cmd, "cannot go with --offline", "rtt", "jitter", "loss", "record")
	}
	return cmp.Or(f.link.check(), err)
}

func (f *webFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	listener, err := webdemo.Listen(f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	build, serve, other := webdemo.Build, f.serveArena, "This is arena. For a platform brawler, add --game brawl."
	query := fmt.Sprintf("bots=%d&entities=%d", f.demo.Bots, f.demo.Entities)
	if f.game == "brawl" {
		build, serve, other = webdemo.BuildBrawl, f.serveBrawl, "This is brawl. For a dogfight among asteroids, use --game arena."
		query = fmt.Sprintf("bots=%d", f.demo.Bots)
	}
	ctx, log := cmd.Context(), cmd.ErrOrStderr()
	fmt.Fprintln(log, "Building the page. The first time, that can take a minute.")
	page, err := build(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(log, other)
	if f.offline {
		return webdemo.ServeOffline(ctx, listener, page, query, func(url string) {
			fmt.Fprintln(log, "Ctrl-C stops. Open:")
			fmt.Fprintln(cmd.OutOrStdout(), url)
		})
	}
	return serve(cmd, listener, page)
}

func (f *webFlags) serveArena(cmd *cobra.Command, listener net.Listener, page webdemo.Page) error {
	f.demo.Link = f.link.Link
	demo, err := webdemo.Start(cmd.Context(), listener, page, f.demo)
	if err != nil {
		return err
	}
	f.announce(cmd, demo.URL())
	select {
	case <-cmd.Context().Done():
	case <-demo.Host.Done():
	}
	outcome, err := demo.Close()
	return cmp.Or(err, reportMatches(cmd, outcome.Match))
}

func (f *webFlags) serveBrawl(cmd *cobra.Command, listener net.Listener, page webdemo.Page) error {
	demo, err := webdemo.StartBrawl(listener, page, webdemo.BrawlConfig{
		Settings: brawl.Settings{Fighters: int8(1 + f.demo.Bots)}, Link: f.link.Link, Record: f.demo.Record,
	})
	if err != nil {
		return err
	}
	f.announce(cmd, demo.URL())
	<-cmd.Context().Done()
	err = demo.Close()
	return cmp.Or(err, reportMatches(cmd, demo.Results()...))
}

func (f *webFlags) announce(cmd *cobra.Command, url string) {
	fmt.Fprintf(cmd.ErrOrStderr(), "Bots: %d. Link: %v ± %v round trip, %.4g%% loss each way. Ctrl-C stops. Open:\n", f.demo.Bots, f.link.RTT, f.link.Jitter, f.link.Loss*100)
	fmt.Fprintln(cmd.OutOrStdout(), url)
}

// reportMatches names the replays, and returns the first desync as a finding.
func reportMatches(cmd *cobra.Command, results ...server.Result) (finding error) {
	for _, r := range results {
		if r.Replay != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "Replay:", r.Replay)
		}
		if finding == nil && len(r.Desyncs) > 0 {
			finding = cli.Findingf("the players disagreed, first on tick %d; the report is %s", r.Desyncs[0].Tick, cmp.Or(r.Desyncs[0].Report, "saved only with --record"))
		}
	}
	return finding
}
