package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/secret"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// Config says which room to join, and how to play there. The zero value plays in
// the room "default", with rollback and no input delay.
type Config struct {
	// Room is up to 128 bytes of printable text. If it is empty, the room is the
	// token's, or else "default".
	Room string
	// Token is the join token, for a server that wants one.
	Token string
	// SeatKey takes back the seats of an earlier run of the program; see [Client.SeatKey].
	// It needs no Room or Token, but the same number of local players, whose profiles
	// stay as they were. A spectator ignores it.
	SeatKey string

	// LocalPlayers is how many play on this machine, each in a slot of its own: by
	// default as many as there are Profiles, or 1. The most is 8, except in [Local].
	// They join and leave together, and none can be added later.
	LocalPlayers int
	// Profiles are what each of them claims of itself, such as a name: up to 4 KiB, with
	// the ticket's part. The game gets them as sim.Profile.Claimed.
	Profiles []string

	// These six describe the match, if this client is the first in its room and
	// the server's rules leave them open. See [Client.Match] for the outcome.

	// Players is how many it takes to start: by default 2.
	Players int
	// Slots is how many can play at once, up to 64: by default Players.
	Slots int
	// Ticks is the length of the match: by default until the game is over.
	Ticks int64
	// Seed is the game's seed: by default random.
	Seed uint64
	// Settings are the game's own, up to 16 KiB.
	Settings []byte
	// Lobby has the room wait until every player has called [Client.SetReady], and lets
	// a host change the settings. A server that fixes those, or Players, ignores it.
	Lobby bool

	// Load is a saved match to go on with; see [Client.Save]. It is read to its end, and
	// may be of an earlier version of the game. It sets Slots, Seed and Settings, and Players
	// is by default as many as it has. A server takes it only if it allows saves, and only
	// from the first in a room. Those who come later need none.
	Load io.Reader
	// SavedSlots are the slots of the save that the local players want, and they take no
	// others. The first player gets the lowest of them. By default a player gets the slot that its
	// id had, or else one that was played on the machine that saved, or else the lowest. An id or
	// a ticket's slot always wins.
	SavedSlots []int

	// Spectate watches the match, in a room that a player has already joined. In [Local]
	// nobody plays then, as in an attract mode whose bots are part of the game.
	Spectate bool
	// SpectatorDelay is how far behind the match to watch it. The room may
	// insist on more.
	SpectatorDelay time.Duration

	// Direct also sends inputs straight to the other players who have set it, in a room
	// that allows that. It makes rollbacks shallower, and shows them this player's IP
	// address. Where no path opens, as in a browser or over TCP, it does nothing.
	Direct bool

	// Lockstep shows confirmed ticks only, for worlds too large to re-simulate.
	Lockstep bool
	// Window is how many ticks may be predicted before the client stalls: by
	// default 32.
	Window int
	// Delay is the ticks between an input and its effect, which buy shallower
	// rollbacks. If MaxDelay is larger, the delay follows the round trip between
	// the two. With Lockstep and both zero, it follows without a limit.
	Delay, MaxDelay int
	// MaxSteps is the most new ticks that one Update simulates while catching
	// up: by default those of 250 ms.
	MaxSteps int

	// KeepBytes bounds the worlds that are kept as evidence until their checksums
	// are agreed: by default 128 MiB.
	KeepBytes int
	// SnapshotSize is the bytes of the largest world that the client accepts: by
	// default 64 MiB.
	SnapshotSize int
	// Timeout is how long the client tries to resume without hearing from the
	// server: by default 15 s.
	Timeout time.Duration

	// Transport is how to reach the server: by default [Auto]. With PacketConn, that
	// is QUIC alone unless there is a WebSocketURL.
	Transport Transport
	// WebSocketURL is the wss:// address for [TCP], such as a reverse proxy's: by default
	// the server's own host and port. {host} and {port} in it stand for those, and only
	// with them does it also serve for another server that the match moves to.
	WebSocketURL string

	// NextServer, if set, is asked for a server's URL when the match's own is lost or is stopping,
	// and none of its successors answers. It must give all clients of a match one answer for a
	// term, as by keeping it in a backend under those two. It is called on another goroutine,
	// every 2 s until the match goes on. The servers need one fleet key.
	NextServer func(ctx context.Context, match string, term int64) (url string, err error)

	// Record is a folder for this client's replay, and for the desync reports of
	// a server that has nowhere to write. It is made if need be. Each repair
	// starts a new replay.
	Record string
	// PacketConn, if set, carries the packets in place of a socket of the
	// client's own. The caller closes it after the client. Browsers cannot use it.
	PacketConn net.PacketConn
	// Logger receives the log. Nil logs nothing.
	Logger *slog.Logger

	dialed string // the address that Dial was given
}

// profiles returns one for each local player.
func (c *Config) profiles(most int) ([]string, error) {
	players := cmp.Or(c.LocalPlayers, max(len(c.Profiles), 1))
	if err := wire.Within("LocalPlayers", players, max(len(c.Profiles), 1), most); err != nil {
		return nil, err
	}
	return append(slices.Clone(c.Profiles), make([]string, players-len(c.Profiles))...), nil
}

// peerConfig checks cfg, reads its save, and connects the hooks to a driver.
func peerConfig[W any, I comparable](d *driver, g sim.Game[W, I], cfg *Config, mostPlayers int) (c peer.Config, err error) {
	c = peer.Config{
		Room: cfg.Room, Token: strings.TrimSpace(cfg.Token), Lobby: cfg.Lobby,
		Wish:     wire.Wish{Players: cfg.Players, Slots: cfg.Slots, Ticks: cfg.Ticks, Seed: cfg.Seed, Settings: slices.Clone(cfg.Settings)},
		Spectate: cfg.Spectate, SpectatorDelay: cfg.SpectatorDelay, Direct: cfg.Direct,
		Lockstep: cfg.Lockstep, Window: cfg.Window, Delay: cfg.Delay, MaxDelay: cfg.MaxDelay, MaxSteps: cfg.MaxSteps,
		KeepBytes: cfg.KeepBytes, MaxSnapshot: cfg.SnapshotSize, Timeout: cfg.Timeout,
		Platform: match.LocalPlatform(), Go: d.background, Hooks: d.hooks(),
	}
	if c.Profiles, err = cfg.profiles(mostPlayers); err != nil {
		return c, err
	}
	if c.SeatKey, err = parseSeatKey(cfg.SeatKey); err != nil {
		return c, err
	}
	if c.SavedSlots, err = wire.Mask(cfg.SavedSlots, match.MaxSlots); err != nil {
		return c, fmt.Errorf("SavedSlots: %w", err)
	}
	if cfg.Load != nil {
		if c.Save, err = load(g, cfg.Load, cmp.Or(cfg.SnapshotSize, peer.DefaultSnapshotSize)); err != nil {
			return c, fmt.Errorf("load: %w", err)
		}
	}
	return c, nil
}

// ReadTokenFile returns the token in a text file, without a byte order mark and
// the white space around it. The file is UTF-8, or UTF-16 with a mark.
func ReadTokenFile(path string) (string, error) {
	token, err := secret.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("token: %w", err)
	}
	return string(token), nil
}
