package servercmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/net/internal/secret"
	"github.com/lockstep/lockstep/net/server"
)

type options struct {
	config server.Config

	tokenKeyFile, resultKeyFile string
	policy, metrics             string
	logFormat, logLevel         string
	referee                     bool
	fleetKeyFile                string
	grace                       time.Duration

	agones                       bool
	agonesPort                   int
	agonesPatience, agonesLinger time.Duration

	// positive names the flags whose zero would silently mean the default.
	positive map[string]func() bool
}

func (o *options) define(cmd *cobra.Command) {
	f, c := cmd.Flags(), &o.config
	f.SortFlags = false
	o.positive = map[string]func() bool{}
	count := func(p *int, name string, value int, usage string) {
		f.IntVar(p, name, value, usage)
		o.positive[name] = func() bool { return *p > 0 }
	}
	span := func(p *time.Duration, name string, value time.Duration, usage string) {
		f.DurationVar(p, name, value, usage)
		o.positive[name] = func() bool { return *p > 0 }
	}

	f.StringVar(&c.Address, "listen", server.DefaultAddress, "UDP `address`; port 0 picks a free one")
	f.StringVar(&c.PublicAddress, "public-address", "", "`host[:port]` for the URL, if players reach another address")
	f.BoolVar(&c.TCP, "tcp", false, "also serve WebSocket on the same port number, for networks that block UDP; needs tokens or --open")
	f.StringSliceVar(&c.Proxies, "proxy", nil, "IP `address` or network of a reverse proxy in front of --tcp; may be repeated")
	f.StringVar(&c.Record, "record", "", "`folder` for replays, results and desync reports")
	f.DurationVar(&c.RecordMaxAge, "record-max-age", 0, "age at which the server removes its records, such as 720h; 0 is no limit")
	f.Int64Var(&c.RecordMaxSize, "record-max-size", 0, "`bytes` of records beyond which it removes the oldest; 0 is no limit")
	f.BoolVar(&o.referee, "referee", false, "also run the games that are linked in, and settle their checksums")
	f.StringVar(&o.metrics, "metrics", "", "TCP `address` for /metrics, /healthz and /readyz")
	f.StringVar(&o.logFormat, "log-format", "text", "text or json")
	f.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	f.DurationVar(&o.grace, "grace", 10*time.Minute, "time for running matches to finish after SIGTERM")

	f.StringVar(&c.CertFile, "tls-cert", "", "PEM `file` of the certificate chain, reloaded on renewal; without it, self-signed")
	f.StringVar(&c.KeyFile, "tls-key", "", "PEM `file` of its key; alone, it keeps the self-signed pin and is made if missing")
	f.StringSliceVar(&c.Origins, "origin", nil, "`origin` of a web page that may connect, or *; may be repeated")
	f.StringVar(&o.tokenKeyFile, "token-key", "", "`file` of the key that join tokens must be signed with")
	f.StringVar(&c.TokenPublicKeyFile, "token-public-key", "", "PEM `file` of the public keys of join tokens (ES256, RS256 or EdDSA), in place of --token-key")
	f.StringVar(&c.TokenJWKS, "token-jwks", "", "`URL` of a JWKS with those keys; needs --token-issuer and --token-audience")
	f.StringVar(&c.TokenIssuer, "token-issuer", "", "`name` that the claim iss of join tokens must be; by default iss is ignored")
	f.StringVar(&c.TokenAudience, "token-audience", "", "`name` that the claim aud of join tokens must have; by default aud is ignored")
	f.BoolVar(&c.Open, "open", false, "let anyone join at an address other than loopback")
	f.StringVar(&c.ResultURL, "result-url", "", "`URL` that each match's result is posted to; needs --result-key")
	f.StringVar(&o.resultKeyFile, "result-key", "", "`file` of the key that those posts are signed with")

	f.StringVar(&o.fleetKeyFile, "fleet-key", "", "`file` of the key that servers share, so that a match outlives any one of them")
	f.StringSliceVar(&c.Successors, "successor", nil, "`URL` of a server with the same --fleet-key, which takes matches over; may be repeated")

	r := &c.Room
	f.IntVar(&r.Players, "players", 0, "players that it takes to start; 0 lets the first one choose")
	f.IntVar(&r.Slots, "slots", 0, "most players in a room; 0 lets the first one choose")
	f.Int64Var(&r.Ticks, "ticks", 0, "length of a match; 0 lets the first player choose")
	f.BoolVar(&r.Lobby, "lobby", false, "wait until every player is ready, and let a host change the settings")
	f.BoolVar(&r.AllowSaves, "allow-saves", false, "let the first player in a room bring a saved match, whose world nobody can check")
	f.BoolVar(&r.Rematch, "rematch", false, "let the players who stay after a match play another")
	f.DurationVar(&r.Linger, "linger", 0, "time that clients may stay after the result; 0 is 2m with --rematch, and else none")
	f.BoolVar(&r.ShareIDs, "share-ids", false, "give every client each player's id")
	f.BoolVar(&r.Direct, "direct", false, "let players who opt in send inputs straight to each other, which shows them each other's addresses")
	f.Float64Var(&r.Speed, "speed", 1, "`times` the tick rate at which matches run, from 0.25 to 4")
	f.BoolVar(&r.FollowSlowest, "follow-slowest", false, "slow a match down for a machine that cannot keep up")
	f.BoolVar(&r.PauseForDropped, "pause-for-dropped", false, "pause until a dropped player is back")
	f.IntVar(&r.Pauses, "pauses", 0, "pauses of each player in a match; 0 is no limit")
	f.DurationVar(&r.PauseTime, "pause-time", 0, "time that each player may pause for in a match; 0 is no limit")
	f.DurationVar(&r.StallTime, "stall-time", 0, "time that each player may hold a match up for; 0 is no limit")
	f.StringVar(&o.policy, "policy", "deadline", "for a late input: deadline replaces it, wait stalls the room")
	f.IntVar(&r.Tolerance, "tolerance", 2, "`ticks` that the deadline policy waits")
	f.BoolVar(&r.RepairByMajority, "repair-by-majority", false, "without a referee, let a majority repair the others")
	f.IntVar(&r.MaxRepairs, "max-repairs", 3, "repairs of one player before it is dropped")
	f.BoolVar(&r.NoLateJoin, "no-late-join", false, "refuse new players once a match has started")
	f.BoolVar(&r.NoPause, "no-pause", false, "refuse requests to pause")
	span(&r.MaxPause, "max-pause", 5*time.Minute, "longest pause")
	f.DurationVar(&r.SpectatorDelay, "spectator-delay", 0, "least time by which spectators lag")
	span(&r.StartTimeout, "start-timeout", 10*time.Minute, "time that a room waits for its players")
	span(&r.Timeout, "player-timeout", 5*time.Second, "silence after which a player is dropped; at most 5s")
	span(&r.Hold, "hold", 30*time.Second, "time that a dropped player's slot is kept")

	l := &c.Limits
	count(&l.Connections, "max-connections", 4096, "most connections")
	count(&l.ConnectionsPerAddress, "max-connections-per-address", 512, "most connections from one IPv4 address or IPv6 /64")
	count(&l.Rooms, "max-rooms", 1024, "most rooms")
	f.IntVar(&l.Spectators, "max-spectators", 32, "most spectators in a room")
	span(&l.HelloTimeout, "hello-timeout", 5*time.Second, "time for a new connection to say hello")
	span(&l.TokenLifetime, "max-token-lifetime", 24*time.Hour, "furthest expiry of a token")
	count(&l.HelloSize, "max-hello-size", 320<<10, "`bytes` of a connection's first message")
	count(&l.CommandSize, "max-command-size", 64<<10, "`bytes` of a command, which also bounds other messages")
	f.IntVar(&l.CommandBudget, "command-budget", 0, "`bytes` of a player's commands that may await a tick; 0 is 4 commands, or 256 KiB if more")
	count(&l.CommandRate, "max-command-rate", 16<<10, "`bytes` of a player's commands per second")
	count(&l.SnapshotSize, "max-snapshot-size", 64<<20, "`bytes` of a world")
	f.IntVar(&l.DatagramRate, "max-datagram-rate", 0, "datagrams of a client per second; 0 is 100 + 4 x the tick rate")
	count(&l.MessageRate, "max-message-rate", 1000, "stream messages of a client per second")
	f.IntVar(&l.TicksAhead, "max-ticks-ahead", 0, "`ticks` that an input may be early; 0 is those of 2 s")

	f.BoolVar(&o.agones, "agones", false, "run in an Agones fleet, with the sidecar at $AGONES_SDK_HTTP_PORT")
	f.DurationVar(&o.agonesPatience, "agones-patience", 2*time.Minute, "time that an allocated server waits for its first room")
	f.DurationVar(&o.agonesLinger, "agones-linger", 10*time.Second, "time that it stays after its last room")
}

// complete checks the flags, and turns them into the server's configuration.
func (o *options) complete(stderr io.Writer, referees []server.Referee) (err error) {
	c := &o.config
	for name, good := range o.positive {
		if !good() {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	if o.grace < 0 || o.agonesPatience < 0 || o.agonesLinger < 0 {
		return errors.New("--grace, --agones-patience and --agones-linger must not be negative")
	}
	// On the command line 0 means none, where the library reads it as the default.
	for name, p := range map[string]*int{"tolerance": &c.Room.Tolerance, "max-repairs": &c.Room.MaxRepairs, "max-spectators": &c.Limits.Spectators} {
		if *p < 0 {
			return fmt.Errorf("--%s must not be negative", name)
		}
		*p = cmp.Or(*p, -1)
	}
	switch o.policy {
	case server.Deadline.String():
	case server.Wait.String():
		c.Room.Policy = server.Wait
	default:
		return fmt.Errorf("--policy is deadline or wait, not %q", o.policy)
	}
	if o.referee {
		c.Referees = referees
		if len(referees) == 0 {
			return errors.New("--referee: this server has no game linked in")
		}
	}
	if o.tokenKeyFile != "" {
		if c.TokenKey, err = server.ReadKeyFile(o.tokenKeyFile); err != nil {
			return err
		}
	}
	if o.resultKeyFile != "" {
		if c.ResultKey, err = secret.ReadKey(o.resultKeyFile); err != nil {
			return fmt.Errorf("result key: %w", err)
		}
	}
	if o.fleetKeyFile != "" {
		if c.FleetKey, err = secret.ReadKey(o.fleetKeyFile); err != nil {
			return fmt.Errorf("fleet key: %w", err)
		}
	}
	if o.agones {
		port, err := strconv.ParseUint(os.Getenv("AGONES_SDK_HTTP_PORT"), 10, 16)
		if err != nil || port == 0 {
			return errors.New("--agones needs the sidecar's port in AGONES_SDK_HTTP_PORT, which Agones sets")
		}
		o.agonesPort = int(port)
	}
	c.Logger, err = newLogger(stderr, o.logFormat, o.logLevel)
	return err
}

func newLogger(w io.Writer, format, levelName string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, fmt.Errorf("--log-level is debug, info, warn or error, not %q", levelName)
	}
	switch options := (&slog.HandlerOptions{Level: level}); format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format is text or json, not %q", format)
}
