package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/internal/gate"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// DefaultAddress is where a server listens unless told otherwise.
const DefaultAddress = "127.0.0.1:4433"

// Config configures a server. The zero value serves any game to any program on
// this machine.
type Config struct {
	// Address is the UDP host:port to listen on; port 0 picks a free one. An
	// address that is not loopback needs a source of token keys, Admit or Open.
	Address string
	// PacketConn, if set, is served in place of Address. The caller closes it
	// after the server.
	PacketConn net.PacketConn
	// PublicAddress is the host:port in [Server.URL], for a server that players
	// reach by a name or through address translation. Without a port, it gets
	// the one that the server listens on.
	PublicAddress string
	// TCP also serves WebSocket, on the same port number, for players whose network
	// blocks UDP. Even on loopback it needs a source of token keys, Admit or Open.
	TCP bool
	// Proxies are the IP addresses or networks, such as "10.0.0.0/8", of the reverse
	// proxies in front of that port. Only their X-Forwarded-For is believed, and
	// only they and loopback may connect without TLS.
	Proxies []string

	// CertFile and KeyFile hold a certificate chain and its key in PEM form, and
	// are read again when they change. Without CertFile the server signs its own
	// certificates. KeyFile then keeps their key, and so the pin, across
	// restarts; it is made if it does not exist.
	CertFile, KeyFile string
	// Origins are the web pages that may connect, such as
	// "https://play.example.com", or "*" for all. By default none may.
	Origins []string

	// TokenKey, at least 32 bytes, makes every client show a token that was
	// signed with it. See [NewToken].
	TokenKey []byte
	// TokenPublicKeyFile, in place of TokenKey, names a PEM file of public keys or
	// certificates. Tokens must be signed for one of them with ES256, RS256 or
	// EdDSA, and the server holds no secret that could mint one. It reads the file
	// again every 10 s.
	TokenPublicKeyFile string
	// TokenJWKS is the same with the keys at an address, which is https unless it
	// is loopback. It needs TokenIssuer and TokenAudience. [Listen] fails if it
	// cannot fetch the keys within 3 s. They are fetched again every 5 minutes and
	// when a token has an unknown key, and are kept while that fails.
	TokenJWKS string
	// TokenIssuer, if set, must be each token's claim iss.
	TokenIssuer string
	// TokenAudience, if set, must be in each token's claim aud. Set it when the
	// key also signs tokens for other servers or services.
	TokenAudience string
	// Admit is the program's own check of each client, in place of tokens. It
	// is called concurrently, and ctx ends at Limits.HelloTimeout. The text of
	// its error goes to the client and to the log.
	Admit func(ctx context.Context, r Request) (Ticket, error)
	// Open allows an address other than loopback with no check at all.
	Open bool

	// FleetKey, at least 32 bytes, lets a match outlive this server: any other with the same key
	// can take it over from its clients, and so can this one after a restart. Without KeyFile,
	// the TLS key comes from it too, so all of them have one pin.
	FleetKey []byte
	// Successors are the URLs of up to 8 such servers, to which clients turn in this order. One
	// that shares this server's pin needs none in its URL.
	Successors []string

	// Room holds the rules of the rooms that a first join makes.
	Room RoomConfig
	// OnlyCreatedRooms refuses a join to any room that [Server.CreateRoom] has
	// not made.
	OnlyCreatedRooms bool
	// Referees are the games that the server runs itself. Any other is relayed.
	Referees []Referee
	// Limits bound what clients can use.
	Limits Limits

	// Record is the folder for replays, results and desync reports. It is made if
	// need be. Without it the reports go to the clients that can save them.
	Record string
	// RecordMaxAge and RecordMaxSize, unless zero, have files removed from Record when
	// they are older, and the oldest while all together have more bytes. Only those
	// count that a server wrote with a limit set, and none goes before OnResult returns.
	RecordMaxAge  time.Duration
	RecordMaxSize int64
	// OnResult is called once for each match that started, when its files are
	// whole. A room's come in order, and those of different rooms may overlap.
	// It must not close the server.
	OnResult func(Result)
	// OnMessage sees each message of a player before it is passed on, and returns the
	// text to pass on, or an error for the sender. The room waits for it, so it must be
	// quick, and must not call the server. Nil passes on everything.
	OnMessage func(Message) (string, error)
	// ResultURL, which is https unless it is loopback, is posted each result as
	// JSON, signed with ResultKey of at least 32 bytes; see [ReadResult]. A post is
	// repeated until it gets a status of 2xx, for up to 10 minutes, and no room
	// waits for it.
	ResultURL string
	ResultKey []byte
	// Logger receives the log, in order and from a goroutine of the server's own,
	// so it holds up no match. If it falls 4,096 lines behind, lines are lost and
	// counted. Nil logs nothing.
	Logger *slog.Logger

	proxies gate.Proxies // Proxies, once they have been checked
}

// RoomConfig holds the rules of a room. The zero value is valid.
type RoomConfig struct {
	// These five describe the match. Where one is zero, the first player to join
	// chooses; where that player does not, the default applies.

	// Players is how many it takes to start: by default 2, or 1 if there is one slot.
	Players int
	// Slots is how many can play at once, up to 64: by default Players.
	Slots int
	// Ticks is the length of the match: by default until the game is over.
	Ticks int64
	// Seed is the game's seed: by default random.
	Seed uint64
	// Settings are the game's own, up to 16 KiB.
	Settings []byte

	// Save is a saved match to go on with, as a client or [Server.Save] wrote it. It sets
	// Slots, Seed and Settings, and Players is by default as many as it has. One of an
	// earlier version of the game needs a referee, which migrates it.
	Save []byte
	// AllowSaves lets the first player in a room bring a save. Its world is whatever that
	// player likes, so the result says so, in [Result.Origin].
	AllowSaves bool

	// Lobby has the room wait until every player says that it is ready. The one who has
	// been there longest is the host, and can change the settings and the speed, or start
	// with slots empty. If Players and Settings are zero, the first player can ask for it,
	// but its host cannot change the speed.
	Lobby bool
	// Rematch lets the players who stay after a match play another, with a new seed.
	Rematch bool
	// Linger is how long clients may stay after the result, to talk or to ask for a
	// rematch: by default 2 minutes with Rematch, and otherwise not at all.
	Linger time.Duration
	// ShareIDs gives every client each player's id, in its profile.
	ShareIDs bool
	// Direct tells up to 8 machines whose players opt in each other's IP addresses, so
	// that they can exchange inputs without the detour. A cheat then sees the others'
	// inputs before its own is due: see docs/netcode.md.
	Direct bool

	// Speed is how many times its tick rate the match runs at, from 0.25 to 4: by default 1.
	Speed float64
	// FollowSlowest lowers the speed for as long as a player's machine cannot keep up.
	FollowSlowest bool
	// PauseForDropped pauses when a player is dropped, until it is back. That counts as a
	// pause of that player's.
	PauseForDropped bool

	// These three are each machine's ration for a match. Zero is no limit. A player
	// without an id gets a new one by leaving and joining again, unless NoLateJoin is set.

	// Pauses is how often it may pause, and PauseTime for how long in all.
	Pauses    int
	PauseTime time.Duration
	// StallTime is how much of the others' time it may cost under [Wait] or FollowSlowest.
	// After that it is dropped, and thrown out.
	StallTime time.Duration

	// Policy says what happens when an input is late.
	Policy Policy
	// Tolerance is how many ticks [Deadline] waits for it: by default 2. A
	// negative number waits for none.
	Tolerance int

	// RepairByMajority lets a majority of players overrule and repair the others
	// in a room without a referee.
	RepairByMajority bool
	// MaxRepairs is how often a player is repaired before being dropped: by
	// default 3. A negative number allows none.
	MaxRepairs int

	// NoLateJoin refuses new players once the match has started.
	NoLateJoin bool
	// NoPause refuses requests to pause.
	NoPause bool
	// MaxPause is the length of the longest pause: by default 5 minutes.
	MaxPause time.Duration
	// SpectatorDelay is the least by which spectators lag behind the match.
	SpectatorDelay time.Duration

	// StartTimeout is how long the room waits for Players: by default 10 minutes.
	StartTimeout time.Duration
	// Timeout is the silence after which a player is dropped: by default 5 s,
	// which is also the most, since its connection ends then.
	Timeout time.Duration
	// Hold is how long a dropped player's slot is kept, not counting pauses: by
	// default 30 s.
	Hold time.Duration

	saved *match.Save // what Save holds, once it has been checked
}

// Policy says what a room does about a late input.
type Policy uint8

// The policies.
const (
	// Deadline replaces the input, so that one bad link never stalls the others.
	Deadline Policy = iota
	// Wait stalls the match until the input arrives or its player is dropped.
	Wait
)

// String returns "deadline" or "wait".
func (p Policy) String() string {
	switch p {
	case Deadline:
		return "deadline"
	case Wait:
		return "wait"
	}
	return "invalid policy"
}

// Limits bound what clients can use. A client that goes past one is refused or
// disconnected, and told why. A zero field takes its default.
type Limits struct {
	// Connections is the most that are open at once: by default 4,096.
	Connections int
	// ConnectionsPerAddress is the same for one IPv4 address or IPv6 /64: 512.
	ConnectionsPerAddress int
	// Rooms is the most that exist at once: 1,024.
	Rooms int
	// Spectators is the most in one room: 32. A negative number allows none.
	Spectators int

	// HelloTimeout is the time from the handshake to admission: 5 s.
	HelloTimeout time.Duration
	// TokenLifetime is how far ahead a token's expiry may lie: 24 hours.
	TokenLifetime time.Duration

	// HelloSize is the bytes of the first message, which holds the game's
	// schema, the settings and the token: 320 KiB, which is also the maximum.
	HelloSize int
	// CommandSize is the bytes of one command: 64 KiB, and at most 1 MiB. Any
	// message after the hello may be 1 KiB more than this or 16 KiB, whichever is larger.
	CommandSize int
	// CommandBudget is one player's bytes of commands that await a tick: four
	// times CommandSize, and at least 256 KiB.
	CommandBudget int
	// CommandRate is one player's bytes of commands per second: 16 KiB.
	CommandRate int
	// SnapshotSize is the bytes of one world: 64 MiB.
	SnapshotSize int

	// DatagramRate is one client's datagrams per second: 100 more than four
	// times the tick rate.
	DatagramRate int
	// MessageRate is one client's stream messages per second: 1,000.
	MessageRate int
	// TicksAhead is how far ahead of the match an input may be: 2 s of ticks.
	TicksAhead int
}

// complete checks c and fills in its defaults. It binds nothing.
func (c *Config) complete() error {
	c.Address = cmp.Or(c.Address, DefaultAddress)
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if err := c.Limits.complete(); err != nil {
		return err
	}
	if err := c.Room.check(&c.Limits); err != nil {
		return err
	}
	c.Room.Settings, c.TokenKey = slices.Clone(c.Room.Settings), slices.Clone(c.TokenKey)
	c.ResultKey, c.FleetKey = slices.Clone(c.ResultKey), slices.Clone(c.FleetKey)
	c.Referees, c.Origins = slices.Clone(c.Referees), slices.Clone(c.Origins)
	for _, r := range c.Referees {
		if r.runner == nil {
			return fmt.Errorf("referee: %w", cmp.Or(r.err, errors.New("not made by NewReferee")))
		}
	}
	for i := range c.Origins {
		var err error
		if c.Origins[i], err = gate.Origin(c.Origins[i]); err != nil {
			return err
		}
	}
	if c.PublicAddress != "" {
		if _, err := link.ParseURL(link.URL{Address: link.WithPort(c.PublicAddress, "1")}.String()); err != nil {
			return fmt.Errorf("bad public address %q: want HOST or HOST:PORT", c.PublicAddress)
		}
	}
	if c.CertFile != "" && c.KeyFile == "" {
		return errors.New("a certificate file needs its key file")
	}
	if err := cmp.Or(c.checkAdmission(), c.checkTCP(), c.checkFleet()); err != nil {
		return err
	}
	return c.checkRecord()
}

func (l *Limits) complete() error {
	for _, f := range []struct {
		name  string
		value int64
	}{
		{"connections", int64(l.Connections)},
		{"connections per address", int64(l.ConnectionsPerAddress)},
		{"rooms", int64(l.Rooms)},
		{"the time to say hello", int64(l.HelloTimeout)},
		{"a token's lifetime", int64(l.TokenLifetime)},
		{"the size of a hello", int64(l.HelloSize)},
	} {
		if f.value < 0 {
			return fmt.Errorf("the limit on %s is negative", f.name)
		}
	}
	if l.HelloSize > wire.MaxHello {
		return fmt.Errorf("the limit on the size of a hello is above %d bytes", wire.MaxHello)
	}
	l.Connections = cmp.Or(l.Connections, 4096)
	l.ConnectionsPerAddress = cmp.Or(l.ConnectionsPerAddress, 512)
	l.Rooms = cmp.Or(l.Rooms, 1024)
	l.HelloTimeout = cmp.Or(l.HelloTimeout, 5*time.Second)
	l.TokenLifetime = cmp.Or(l.TokenLifetime, 24*time.Hour)
	l.HelloSize = cmp.Or(l.HelloSize, wire.MaxHello)
	return nil
}

func (c *RoomConfig) check(l *Limits) error {
	if c.Policy > Wait {
		return errors.New("the policy must be Deadline or Wait")
	}
	if c.Timeout > link.IdleTimeout {
		return fmt.Errorf("the timeout is %v; use at most %v", c.Timeout, link.IdleTimeout)
	}
	if len(c.Save) > 0 {
		var err error
		if c.saved, err = replayfile.ReadSave(bytes.NewReader(c.Save), l.SnapshotSize); err != nil {
			return fmt.Errorf("Save: %w", err)
		}
	}
	rules := c.rules(l, wire.Wish{})
	if err := c.startFromOwn(&rules); err != nil {
		return err
	}
	return rules.Check()
}

// rules returns the state machine's form of c, with its gaps filled by a wish.
func (c *RoomConfig) rules(l *Limits, wish wire.Wish) room.Config {
	settings := c.Settings
	if len(settings) == 0 {
		settings = wish.Settings
	}
	// A wish gives way where it contradicts the rules.
	if c.Slots != 0 {
		wish.Players = min(wish.Players, c.Slots)
	}
	if wish.Slots != 0 {
		wish.Slots = max(wish.Slots, c.Players)
	}
	return room.Config{
		Setup:   match.Setup{Seed: cmp.Or(c.Seed, wish.Seed), Slots: cmp.Or(c.Slots, wish.Slots), Settings: settings},
		Players: cmp.Or(c.Players, wish.Players),
		Ticks:   cmp.Or(c.Ticks, wish.Ticks),

		Lobby: c.Lobby, HostSpeed: c.Lobby, Linger: c.Linger, ShareIDs: c.ShareIDs, Direct: c.Direct,
		Speed: wire.SpeedOf(c.Speed), FollowSlowest: c.FollowSlowest, PauseForDropped: c.PauseForDropped,
		Pauses: c.Pauses, PauseTime: c.PauseTime, StallTime: c.StallTime,

		Wait:             c.Policy == Wait,
		Tolerance:        c.Tolerance,
		RepairByMajority: c.RepairByMajority,
		MaxRepairs:       c.MaxRepairs,
		NoLateJoin:       c.NoLateJoin,
		NoPause:          c.NoPause,
		MaxPause:         c.MaxPause,
		SpectatorDelay:   c.SpectatorDelay,
		StartTimeout:     c.StartTimeout,
		Timeout:          c.Timeout,
		Hold:             c.Hold,

		MaxSpectators: l.Spectators,
		MaxCommand:    l.CommandSize,
		CommandBudget: l.CommandBudget,
		CommandRate:   l.CommandRate,
		MaxSnapshot:   l.SnapshotSize,
		MaxAhead:      l.TicksAhead,
		DatagramRate:  l.DatagramRate,
		MessageRate:   l.MessageRate,
	}
}
