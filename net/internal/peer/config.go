package peer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
)

// Config is a client's settings. A zero field takes the default in brackets.
type Config struct {
	URL            string // of the first server, which only the driver reads
	Suggests       bool   // the driver may know of others
	Room, Token    string
	SeatKey        wire.Secret // of an earlier program, whose seats this one takes over
	Wish           wire.Wish
	Spectate       bool
	SpectatorDelay time.Duration
	Look           bool     // only get the roster
	Lobby          bool     // wish for a room with a lobby
	Profiles       []string // what each local player claims [one player, who claims nothing]

	Save       *match.Save // of this very game, to start from; it sets the wish's seed, slots and settings
	SavedSlots uint64      // that the client insists on

	Direct   bool // exchange inputs with other players, on a link that is a wire.Mesh
	Lockstep bool // predict nothing; spectators never do
	Window   int  // ticks that may be predicted [32]

	// The input delay in ticks adapts from Delay to MaxDelay if MaxDelay is the
	// greater, and is Delay otherwise. In lockstep with both 0 it adapts freely.
	Delay, MaxDelay int

	MaxSteps    int           // new ticks in one Update [250 ms worth]
	KeepBytes   int           // for worlds whose checksum is not agreed yet [128 MiB]
	MaxSnapshot int           // bytes, compressed or not [64 MiB]
	Timeout     time.Duration // without a word from the server, before giving up [15 s]

	V1 bool // speak version 1 of the protocol, as a released client does

	Platform match.Platform // [this machine's]
	Go       wire.Go
	Hooks    Hooks
}

// Hooks let the driver record. Any may be nil, and none may call the peer.
type Hooks struct {
	// Begin says that the ticks for Record follow this one: tick 0 without a
	// snapshot, or that of a save, a join or a repair.
	Begin func(tick int64, snapshot []byte)
	// Record gets each verified tick with this peer's own checksum.
	Record func(t *match.Tick, checksum uint64, agreed bool)
	// Keyframe gets, every 30 s, the snapshot of the tick that was just recorded.
	Keyframe func(tick int64, snapshot []byte)
	// Report gets the desync reports of a room that shares them.
	Report func(r *match.Report)
	// Rematch says that the calls from now on are of another match.
	Rematch func()
}

// The defaults that a driver needs too.
const (
	DefaultTimeout      = 15 * time.Second
	DefaultSnapshotSize = 64 << 20
)

const (
	maxWindow = 256
	maxDelay  = 240
)

func (c Config) withDefaults(rate int) Config {
	c.Spectate = c.Spectate || c.Look
	c.Lockstep = c.Lockstep || c.Spectate
	if c.Spectate {
		c.Profiles, c.SeatKey = nil, wire.Secret{}
	} else if len(c.Profiles) == 0 {
		c.Profiles = []string{""}
	}
	if s := c.Save; s != nil {
		c.Wish.Seed, c.Wish.Slots, c.Wish.Settings = s.Setup.Seed, s.Setup.Slots, s.Setup.Settings
	}
	c.Window = cmp.Or(c.Window, 32)
	if c.Lockstep {
		c.Window = 0
	}
	c.MaxSteps = cmp.Or(c.MaxSteps, max(rate/4, 4))
	c.MaxSnapshot = cmp.Or(c.MaxSnapshot, DefaultSnapshotSize)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.Platform = cmp.Or(c.Platform, match.LocalPlatform())
	return c
}

func (c *Config) check(mostPlayers int) error {
	if c.Go == nil {
		return errors.New("a peer needs Config.Go")
	}
	for _, profile := range c.Profiles {
		if err := wire.Within("the size of a profile", len(profile), 0, match.MaxProfileSize); err != nil {
			return err
		}
	}
	return cmp.Or(
		wire.Within("LocalPlayers", len(c.Profiles), 0, mostPlayers),
		c.checkSave(),
		checkDelay(c.Delay, c.MaxDelay),
		wire.Within("the length of the room's name", len(c.Room), 0, wire.MaxRoomName),
		wire.Within("the length of the token", len(c.Token), 0, wire.MaxToken),
		wire.Within("Players", c.Wish.Players, 0, match.MaxSlots),
		wire.Within("Slots", c.Wish.Slots, 0, match.MaxSlots),
		wire.Within("Ticks", c.Wish.Ticks, 0, match.MaxTick),
		wire.Within("the size of Settings", len(c.Wish.Settings), 0, match.MaxSettingsSize),
		wire.Within("SpectatorDelay", c.SpectatorDelay, 0, wire.MaxDelay),
		wire.Within("Window", c.Window, 0, maxWindow),
		wire.Within("MaxSteps", c.MaxSteps, 0, 1<<20),
		wire.Within("KeepBytes", c.KeepBytes, 0, math.MaxInt),
		wire.Within("MaxSnapshot", c.MaxSnapshot, 0, match.MaxSnapshotSize),
		wire.Within("Timeout", c.Timeout, 0, 24*time.Hour),
	)
}

func (c *Config) checkSave() error {
	s := c.Save
	switch {
	case c.SavedSlots != 0 && bits.OnesCount64(c.SavedSlots) != len(c.Profiles):
		return fmt.Errorf("SavedSlots has %d slots, for %d local players", bits.OnesCount64(c.SavedSlots), len(c.Profiles))
	case s == nil:
		return nil
	case c.Spectate:
		return errors.New("a spectator cannot bring a save")
	case c.Wish.Ticks > 0 && c.Wish.Ticks <= s.Tick:
		return fmt.Errorf("the save is of tick %d, and Ticks, the last tick of the match, is %d", s.Tick, c.Wish.Ticks)
	case c.SavedSlots>>s.Setup.Slots != 0:
		return fmt.Errorf("SavedSlots is %v, and the save has %d slots", wire.Slots(c.SavedSlots), s.Setup.Slots)
	case max(len(c.Profiles), c.Wish.Players) > s.Setup.Slots:
		return fmt.Errorf("the save has %d slots, too few for %d players", s.Setup.Slots, max(len(c.Profiles), c.Wish.Players))
	}
	_, err := wire.Describe(s)
	return err
}

// uses returns the features that the client cannot do without.
func (c *Config) uses(runner *match.Runner) (features wire.Features) {
	for feature, used := range map[wire.Features]bool{
		wire.Lobbies: c.Lobby || c.Look, wire.Maps: runner.Load != nil, wire.Couch: len(c.Profiles) > 1,
		wire.Profiles: strings.Join(c.Profiles, "") != "", wire.Saves: c.Save != nil || c.SavedSlots != 0,
		wire.SeatKeys: c.SeatKey != wire.Secret{},
	} {
		if used {
			features |= feature
		}
	}
	return features
}

func checkDelay(delay, most int) error {
	if most > 0 && most < delay {
		return fmt.Errorf("MaxDelay is %d, below the Delay of %d; use 0 for a fixed delay", most, delay)
	}
	return cmp.Or(wire.Within("Delay", delay, 0, maxDelay), wire.Within("MaxDelay", most, 0, maxDelay))
}

// Frame is what to draw. It is valid until the next Update.
type Frame[W any] struct {
	Previous, Current *W      // nil before the start
	Blend             float64 // from 0 (Previous) to 1 (Current)
	Tick              int64   // of Current
	Paused            bool
	Over              bool // Current is the last world, and the result holds for it
	Events            []Event
	Correction        rollback.Correction[W]
}

// Progress is how far a client is with a join or a repair.
type Progress struct {
	Stage       Stage
	Done, Total int64 // bytes, or ticks while CatchingUp; both 0 while unknown
}

// Stage is a part of a join or a repair.
type Stage uint8

// The stages.
const (
	Ready       Stage = iota // it waits for nothing
	Fetching                 // the room is getting a snapshot
	Downloading              // that is on its way here
	CatchingUp               // the game runs through the ticks that it has missed
)

// Stats are for a game's overlay.
type Stats struct {
	RoundTrip, Jitter time.Duration
	Loss              float64 // from 0 to 1; the mean of both directions

	Delay           int // ticks, now
	Depth, MaxDepth int // of the latest rollback, and of the deepest

	Tick, Confirmed, Verified, Agreed int64
	Checksum                          uint64 // of Verified

	Rollbacks, RolledBack int64 // their number, and the sum of their depths
	StalledTicks          int64
	Inputs, LateInputs    int64 // confirmed ticks with this player, and those with its input replaced

	Desyncs, Repairs, Reconnects, Moves int64
	SentBytes, ReceivedBytes            int64 // payload, without the transport's own

	DirectPeers int // machines whose hints have come in the last second

	Progress Progress
}
