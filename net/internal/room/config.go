package room

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Config is the rules of a room. A zero field takes the default in brackets.
type Config struct {
	Game    match.Game
	Setup   match.Setup // Slots [Players]
	Players int         // the match starts when this many are ready [2, or Slots if fewer, or those of the save]
	Ticks   int64       // the length of the match [open]

	Origin    Origin
	ShareTags bool   // clients get the tags of the players' ids, for their saves
	TagKey    []byte // with which those are made

	Wait      bool // stall for a late input instead of replacing it
	Tolerance int  // ticks by which an input may be late; negative for none [2]

	Referee          *match.Runner
	RepairByMajority bool
	MaxRepairs       int  // of one client; negative for none [3]
	ShareReports     bool // send desync reports to the players who can save them

	Lobby     bool // players say when they are ready, and a host can change the settings
	HostSpeed bool // the host can change the speed too
	Maps      bool // the game loads data for its settings
	ShareIDs  bool // profiles have their players' ids
	Direct    bool // players who opt in are introduced to each other

	NextSeed func() uint64 // that of a rematch; nil for none
	Linger   time.Duration // for which clients may stay after the result [2 min with rematches]

	// Each player's ration, where 0 is no limit.
	Pauses               int
	PauseTime, StallTime time.Duration

	Speed                          wire.Speed // [the normal one]
	FollowSlowest, PauseForDropped bool

	NoLateJoin, NoPause bool
	KeepEmpty           bool // wait for players even after the last one has left

	MaxPause       time.Duration // [5 min]
	SpectatorDelay time.Duration
	Timeout        time.Duration // without a datagram or an input, before a drop [5 s]
	Hold           time.Duration // for which a client that has vanished keeps its place [30 s]
	StartTimeout   time.Duration // [10 min]
	History        time.Duration // of ticks kept for a client that is behind [1 min]

	MaxSpectators int // negative for none [32]
	MaxCommand    int // bytes [64 KiB]
	CommandBudget int // bytes of one player's commands that have no tick yet [4 × MaxCommand, at least 256 KiB]
	CommandRate   int // bytes a second of one player's commands [16 KiB]
	MaxSnapshot   int // bytes, compressed or not [64 MiB]
	MaxAhead      int // ticks of input beyond the newest confirmed one [2 s]
	DatagramRate  int // a second from one client [4 a tick + 100]
	MessageRate   int // a second from one client [1000]

	Fleet *Fleet // nil if the match cannot move
	Go    wire.Go
	Hooks Hooks
}

// Hooks tell the driver what happens. Any may be nil, and may call only those of the
// room's methods that change nothing.
type Hooks struct {
	// Started says that the match is under way here.
	Started func()
	// Begin comes before the first Record, with the tick that it follows: 0 without a snapshot,
	// or that of a save. In a match that has moved here, it comes only if a world can be had.
	Begin func(tick int64, snapshot []byte)
	// Record gets each tick in order, with the checksum that was agreed, if any.
	Record func(t *match.Tick, checksum uint64, agreed bool)
	// Keyframe gets the referee's snapshot of the tick that was just recorded.
	Keyframe func(tick int64, snapshot []byte)
	// Report gets the evidence of a desync, to keep but not to change.
	Report func(r *match.Report)
	// Event is for logs.
	Event func(e Event)
	// Finished comes once, after the last Record and Report.
	Finished func(s Summary)
	// Rematch comes after that if another match begins, for which they all come again.
	Rematch func()
	// Message may change or refuse what a player says to some slots, or to all for none.
	Message func(slot int, player string, to uint64, text string) (string, error)
}

// Event is something that happened to a client.
type Event struct {
	Kind   EventKind
	Tick   int64
	Slot   int       // -1 for a spectator, or for nobody
	Player string    // of Joined, Left, Dropped and Rejoined: another may have the slot by now
	Code   wire.Code // of Kicked
	Reason string
}

// EventKind is the kind of an Event.
type EventKind uint8

// The kinds.
const (
	Joined EventKind = iota
	Left
	Dropped
	Rejoined
	Paused
	Resumed
	Desynced
	Repaired
	Kicked
	Stays // a hand-over has not come about
)

// String returns one lower-case word.
func (k EventKind) String() string {
	return [...]string{"joined", "left", "dropped", "rejoined", "paused", "resumed", "desynced", "repaired", "kicked", "stays"}[k]
}

// Stats are a room's counters.
type Stats struct {
	Started             bool
	Adrift              bool // it hears too few of its machines to confirm ticks
	Speed               wire.Speed
	Phase               wire.Phase
	Tick                int64 // the newest confirmed one
	Players, Spectators int   // connected now

	Inputs, Replaced, Desyncs, Repairs, Commands int64

	Lateness time.Duration // of the latest Advance that was due
}

func (c Config) withDefaults() Config {
	rate := max(c.Game.TickRate, 1)
	if c.Origin.Tick > 0 {
		c.Players = cmp.Or(c.Players, max(bits.OnesCount64(c.Origin.Held), 1))
	}
	c.Players = cmp.Or(c.Players, min(2, cmp.Or(c.Setup.Slots, 2)))
	c.Setup.Slots = cmp.Or(c.Setup.Slots, c.Players)
	c.Tolerance = max(cmp.Or(c.Tolerance, 2), 0)
	c.MaxRepairs = max(cmp.Or(c.MaxRepairs, 3), 0)
	c.MaxPause = cmp.Or(c.MaxPause, 5*time.Minute)
	c.Timeout = cmp.Or(c.Timeout, 5*time.Second)
	c.Hold = cmp.Or(c.Hold, 30*time.Second)
	c.StartTimeout = cmp.Or(c.StartTimeout, 10*time.Minute)
	c.History = cmp.Or(c.History, time.Minute)
	c.MaxSpectators = max(cmp.Or(c.MaxSpectators, 32), 0)
	c.MaxCommand = cmp.Or(c.MaxCommand, 64<<10)
	c.CommandBudget = cmp.Or(c.CommandBudget, max(4*c.MaxCommand, 256<<10))
	c.CommandRate = cmp.Or(c.CommandRate, 16<<10)
	c.MaxSnapshot = cmp.Or(c.MaxSnapshot, 64<<20)
	c.MaxAhead = cmp.Or(c.MaxAhead, max(2*rate, 16))
	c.DatagramRate = cmp.Or(c.DatagramRate, 4*rate+100)
	c.MessageRate = cmp.Or(c.MessageRate, 1000)
	c.Speed = cmp.Or(c.Speed, wire.NormalSpeed)
	if c.NextSeed != nil {
		c.Linger = cmp.Or(c.Linger, 2*time.Minute)
	}
	return c
}

// needs returns the features without which a client cannot follow these rules.
func (c *Config) needs() (features wire.Features) {
	for feature, used := range map[wire.Features]bool{
		wire.Lobbies: c.Lobby, wire.Maps: c.Maps, wire.Profiles: c.ShareIDs, wire.Saves: c.Origin.Tick > 0,
		wire.Paces: c.FollowSlowest || c.Speed != wire.NormalSpeed,
	} {
		if used {
			features |= feature
		}
	}
	return features
}

// Check returns the first rule that is out of range. It needs no game.
func (c Config) Check() error {
	c = c.withDefaults()
	const maxRate = 1 << 20
	if c.Ticks > 0 && c.Ticks <= c.Origin.Tick {
		return fmt.Errorf("the save is of tick %d, and the match is to end on tick %d", c.Origin.Tick, c.Ticks)
	}
	return cmp.Or(
		wire.Within("Players", c.Players, 1, match.MaxSlots),
		wire.Within("Slots", c.Setup.Slots, c.Players, match.MaxSlots),
		wire.Within("the size of Settings", len(c.Setup.Settings), 0, match.MaxSettingsSize),
		wire.Within("Ticks", c.Ticks, 0, match.MaxTick),
		wire.Within("Tolerance", c.Tolerance, 0, match.MaxTickRate),
		wire.Within("MaxPause", c.MaxPause, time.Millisecond, 24*time.Hour),
		wire.Within("SpectatorDelay", c.SpectatorDelay, 0, wire.MaxDelay),
		wire.Within("Timeout", c.Timeout, 250*time.Millisecond, wire.MaxDelay),
		wire.Within("Hold", c.Hold, time.Millisecond, 24*time.Hour),
		wire.Within("StartTimeout", c.StartTimeout, time.Millisecond, 365*24*time.Hour),
		wire.Within("Linger", c.Linger, 0, 24*time.Hour),
		wire.Within("Pauses", c.Pauses, 0, maxRate),
		wire.Within("PauseTime", c.PauseTime, 0, 24*time.Hour),
		wire.Within("StallTime", c.StallTime, 0, 24*time.Hour),
		wire.Within("Speed, in percent,", int(c.Speed), int(wire.MinSpeed), int(wire.MaxSpeed)),
		wire.Within("History", c.History, time.Second, time.Hour),
		wire.Within("MaxCommand", c.MaxCommand, 1, wire.MaxCommand),
		wire.Within("CommandBudget", c.CommandBudget, c.MaxCommand+wire.CommandOverhead, match.MaxCommandBytes),
		wire.Within("CommandRate", c.CommandRate, wire.CommandOverhead, match.MaxCommandBytes),
		wire.Within("MaxSnapshot", c.MaxSnapshot, 1, match.MaxSnapshotSize),
		wire.Within("MaxAhead", c.MaxAhead, 2, wire.MaxAhead),
		wire.Within("DatagramRate", c.DatagramRate, 1, maxRate),
		wire.Within("MessageRate", c.MessageRate, 1, maxRate),
	)
}

func (c Config) checkGame() error {
	if c.Go == nil {
		return errors.New("a room needs Config.Go")
	}
	if c.Referee != nil && (c.Referee.Load != nil) != c.Maps {
		return wire.Errorf(wire.OtherGame, "the server referees another game: only one of the two loads data")
	}
	if c.Referee != nil {
		if err := c.Referee.Game.Mismatch(&c.Game); err != nil {
			return wire.Errorf(wire.OtherGame, "the server referees another game: the client has %v", err)
		}
	}
	return cmp.Or(
		wire.Within("the tick rate", c.Game.TickRate, 1, match.MaxTickRate),
		wire.Within("the size of an input", c.Game.InputSize, 0, match.MaxInputSize),
	)
}
