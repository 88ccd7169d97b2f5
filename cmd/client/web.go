package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

type webFlags struct {
	listen  string
	offline bool
	link    linkFlags
	demo    webdemo.Config
}

func webCommand() *cobra.Command {
	f := webFlags{link: linkFlags{impair.Link{RTT: 150 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}}}
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Play against bots in a browser",
		Long: `Web compiles arena to WebAssembly, starts a server with bots, and prints the
address of the page. Each tab that opens it is one more player. They all reach
the server through a link that delays and loses packets. With --offline there is
no game server, and each tab has a match of its own.

It needs the go command, and the source that this program was built from: a
checkout, or Go's module cache. Stop it with Ctrl-C. The exit status is 1 if the
players ever disagreed.`,
		Example: `  client web
  client web --offline
  client web --rtt 300ms --loss 10% --bots 5
  client web --rtt 0 --jitter 0 --loss 0% --listen 127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.link.define(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:0", "serve the page on this loopback `ADDRESS`; port 0 picks a free one")
	flags.IntVar(&f.demo.Bots, "bots", 3, fmt.Sprintf("play against `N` bots, 1 to %d", arena.MaxShips-1))
	flags.IntVar(&f.demo.Entities, "entities", 150, fmt.Sprintf("fill the field with dust up to `N` moving entities, at most %d", arena.MaxEntities))
	flags.StringVar(&f.demo.Record, "record", "", "put the replay and any desync report in `DIR`")
	flags.BoolVar(&f.offline, "offline", false, "run the bots in the page, with no game server")
	return cmd
}

func (f *webFlags) run(cmd *cobra.Command) error {
	if err := cmp.Or(f.link.check(), checkRange("bots", f.demo.Bots, 1, arena.MaxShips-1), checkRange("entities", f.demo.Entities, 0, arena.MaxEntities)); err != nil {
		return err
	}
	if f.offline {
		if err := refuseFlags(cmd, "cannot go with --offline", "rtt", "jitter", "loss", "record"); err != nil {
			return err
		}
	}
	listener, err := webdemo.Listen(f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	ctx, log := cmd.Context(), cmd.ErrOrStderr()
	fmt.Fprintln(log, "Building the page. The first time, that can take a minute.")
	page, err := webdemo.Build(ctx)
	if err != nil {
		return err
	}
	if f.offline {
		return webdemo.ServeOffline(ctx, listener, page, f.demo, func(url string) {
			fmt.Fprintln(log, "Ctrl-C stops. Open:")
			fmt.Fprintln(cmd.OutOrStdout(), url)
		})
	}
	f.demo.Link = f.link.Link
	demo, err := webdemo.Start(ctx, listener, page, f.demo)
	if err != nil {
		return err
	}
	fmt.Fprintf(log, "Bots: %d. Link: %v ± %v round trip, %.4g%% loss each way. Ctrl-C stops. Open:\n", f.demo.Bots, f.link.RTT, f.link.Jitter, f.link.Loss*100)
	fmt.Fprintln(cmd.OutOrStdout(), demo.URL())

	select {
	case <-ctx.Done():
	case <-demo.Host.Done():
	}
	outcome, err := demo.Close()
	if replay := outcome.Match.Replay; replay != "" {
		fmt.Fprintln(log, "Replay:", replay)
	}
	if desyncs := outcome.Match.Desyncs; err == nil && len(desyncs) > 0 {
		return cli.Findingf("the players disagreed, first on tick %d; the report is %s", desyncs[0].Tick, cmp.Or(desyncs[0].Report, "saved only with --record"))
	}
	return err
}
