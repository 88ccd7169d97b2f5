// Package servercmd is the whole server command: flags, logs, metrics, signals
// and Agones. A studio that wants its own game refereed builds it from a main of
// one line. A program that needs more control uses package server.
package servercmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/internal/spool"
	"github.com/lockstep/lockstep/net/server"
)

// Main runs the command with the process's arguments, and exits. With --referee
// it runs the given games; it relays any other.
func Main(referees ...server.Referee) {
	// With segmentation offload, QUIC holds 20 KB for each packet that waits to be
	// sent. Ours are small and single, so that is most of a busy server's heap.
	const noOffload = "QUIC_GO_DISABLE_GSO"
	if _, set := os.LookupEnv(noOffload); !set {
		os.Setenv(noOffload, "true")
	}
	outliveTheTerminal()
	cli.Main(command(referees))
}

func command(referees []server.Referee) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "server",
		Short: "Host rooms of any lockstep game",
		Long: `Host rooms of any lockstep game, for native clients and browsers, on one UDP port.

The first line on stdout is the URL that clients join with. Logs go to stderr.
SIGTERM or Ctrl-C lets running matches finish, or hands them to a --successor; a
second one stops them at once. Replays are closed whole either way.`,
		Example: `  server --record replays
  server --listen :4433 --token-key token.key --tls-key tls.key --metrics 127.0.0.1:9100`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(cmd.ErrOrStderr(), referees); err != nil {
				return err
			}
			return o.serve(cmd)
		},
	}
	o.define(cmd)
	cli.Env(cmd, "LOCKSTEP_")
	return cmd
}

func (o *options) serve(cmd *cobra.Command) error {
	// The command's own lines share the server's queue, or a stalled log would
	// keep a signal from starting the drain.
	spooled := spool.New(o.config.Logger)
	defer spooled.Flush()
	o.config.Logger = spooled.Logger
	urgent, log := cli.Urgent(cmd.Context()), spooled.Logger
	s, err := server.Listen(o.config)
	if err != nil {
		return err
	}
	defer s.Close()

	// Probes, metrics and health pings go on until the drain is over.
	var helpers sync.WaitGroup
	alive, stopHelpers := context.WithCancel(context.Background())
	defer helpers.Wait()
	defer stopHelpers()
	if o.metrics != "" {
		listener, err := net.Listen("tcp", o.metrics)
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		helpers.Go(func() { serveHTTP(alive, listener, s.Handler(), log) })
	}
	fmt.Fprintln(cmd.OutOrStdout(), s.URL())
	log.Info("listening", "address", s.Addr().String(), "version", cli.Version())
	if len(o.config.Origins) > 0 {
		log.Info("browsers may join", "url", s.BrowserURL())
	}

	serving, stop := context.WithCancelCause(cmd.Context())
	defer stop(nil)
	helpers.Go(func() { watchSocket(serving, s, stop) })
	if o.agones {
		leave := o.joinFleet(alive, serving, &helpers, s, func() { stop(nil) })
		defer leave(urgent)
	}
	<-serving.Done()

	log.Info("draining", "rooms", s.Stats().Rooms, "grace", o.grace.String())
	grace, cancel := context.WithTimeout(context.Background(), o.grace)
	defer cancel()
	defer context.AfterFunc(urgent, func() { s.Close() })()
	if s.Shutdown(grace) != nil {
		log.Warn("the grace time ran out; matches were stopped")
	}
	log.Info("stopped")
	if cause := context.Cause(serving); cause == errSocket {
		return cause
	}
	return nil
}

var errSocket = errors.New("the UDP socket failed")

// watchSocket ends a server that can no longer hear, so that it gets restarted.
// One stuck room is no reason to end the others.
func watchSocket(ctx context.Context, s *server.Server, stop context.CancelCauseFunc) {
	for stats := s.Stats(); stats.Healthy || stats.StuckRooms > 0; stats = s.Stats() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	stop(errSocket)
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) {
	web := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadTimeout: 5 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
	}
	defer context.AfterFunc(ctx, func() { web.Close() })()
	log.Info("serving metrics", "address", listener.Addr().String())
	if err := web.Serve(listener); err != http.ErrServerClosed {
		log.Error("metrics are no longer served", "error", err)
	}
}
