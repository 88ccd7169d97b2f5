// Package netsim plays whole matches of any game on a virtual clock and a
// virtual network, with the real room and client logic. A minute of play takes
// milliseconds, and one seed gives one run, exactly.
//
// It leaves out QUIC: streams are reliable and pay a round trip for each loss,
// but nothing is encrypted and there is no congestion control. The game's code
// takes no virtual time, unless [Client.StepTime] says so.
package netsim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// Config describes a match.
type Config[W any, I comparable] struct {
	// Seed decides everything that is left to chance, and is the game's seed.
	Seed uint64
	// Ticks is the length of the match, unless the game is over sooner.
	Ticks int64
	// Settings are for the game's Init.
	Settings []byte

	// Clients are the players and spectators. The match has a slot for each
	// player, and starts with those whose JoinAt is 0.
	Clients []Client[W, I]

	// Wait, Referee and RepairByMajority are the room's options of those names.
	Wait, Referee, RepairByMajority bool
	// So are these.
	Lobby, FollowSlowest, PauseForDropped bool
	Speed                                 float64
	Pauses                                int
	PauseTime, StallTime                  time.Duration

	// Direct is the link between any two players, on which they exchange their inputs as
	// with the option Direct of a room and its clients. Nil is none. Chaos also changes
	// and cuts it, and makes players lie on it.
	Direct *Link

	// Servers is the size of a fleet, up to 8, whose servers can take over from one another. See
	// [Control.KillServer]. With 0 there is one server, and no failover. Chaos also kills,
	// restarts and stops the servers of a fleet, and cuts players off from them.
	Servers int

	// Matches is how many are played, on the same connections: by default 1.
	Matches int

	// Chaos adds faults at random to every client: other links, outages, cut
	// connections, dead addresses, frozen games, suspended and slow machines, changes
	// of delay, pauses, leaves and crashes, from the lobby on. The server stops now
	// and then too. The first player never leaves, so that the match can end.
	Chaos bool
}

// Client describes one player or spectator. The zero value is a player who
// presses nothing, on a perfect link.
type Client[W any, I comparable] struct {
	// Play is called before each drawn frame for each local player, and returns its input.
	Play func(c *Control[W, I]) I

	Link Link
	// JoinAt is when it connects.
	JoinAt time.Duration
	// FrameRate is its drawn frames a second. 0 is the tick rate.
	FrameRate int
	// Drift is how much faster its clock runs, from -0.05 to 0.05.
	Drift float64
	// StepTime is how long one call of Step takes on it, up to 10 s.
	StepTime time.Duration

	// These are the client's options of the same names.
	Spectate, Lockstep      bool
	SpectatorDelay          time.Duration
	Window, Delay, MaxDelay int
	// Profiles has what each local player claims. The client has that many, or one.
	Profiles []string
	// ReadyAfter is how long it takes to say that it is ready, in a room with a lobby.
	ReadyAfter time.Duration

	// Step, if set, replaces the game's on this client, to cause a desync. The
	// client's checksums and its fate are then no concern of the oracle.
	Step func(w *W, t *sim.Tick[I])
}

// Link is the path between a client and the server. Chances are from 0 to 1,
// and apply to each packet in each direction.
type Link struct {
	// A round trip takes RTT, give or take Jitter.
	RTT, Jitter time.Duration
	// Loss is the share of packets that are lost.
	Loss float64
	// Burst is the mean length of a run of losses. Up to 1, they are independent.
	Burst float64
	// Duplicate is the chance that a datagram arrives twice.
	Duplicate float64
	// Reorder is the chance that a datagram is held up by as much as 50 ms.
	Reorder float64
	// Bandwidth is the bytes a second at which snapshots travel. 0 is no limit.
	Bandwidth int
}

// Result is what happened in a run.
type Result[I comparable] struct {
	// Outcome is "completed", "undecided", "abandoned" or "crashed"; or "lost" if no server had a result.
	Outcome string
	// Ticks is the confirmed stream, from tick 1.
	Ticks []sim.Tick[I]
	// Agreed is the newest tick whose checksum was agreed, and Checksum is that
	// one. It is the last tick, unless nobody was left to vouch for it.
	Agreed   int64
	Checksum uint64
	// Desyncs are the ticks on which the room found that checksums differed.
	Desyncs []int64
	// Moves is how often a server has taken the match over, or has tried to.
	Moves int
	// Clients are in the order of Config.Clients.
	Clients []Stats
	// World and Basis are what a server would report under those names.
	World json.RawMessage
	Basis string
	// Earlier has the matches before this one, if there were rematches.
	Earlier []*Result[I]
}

// Stats is how a client has fared so far.
type Stats struct {
	// Slot is -1 for a spectator, and before a player is admitted.
	Slot int
	// Finished reports that it saw the match end. If it could not, Err says why,
	// unless it left or crashed.
	Finished bool
	Err      error

	// Checksum is that of Verified, its newest tick with confirmed inputs.
	Verified int64
	Checksum uint64

	// Delay is its input delay in ticks.
	Delay int
	// RolledBack is the sum of the depths of its Rollbacks.
	Rollbacks, RolledBack int64
	// StalledTicks is how long its game has stood still for the network.
	StalledTicks int64
	// Inputs counts the ticks on which it was present, and LateInputs those on
	// which the room replaced its input.
	Inputs, LateInputs  int64
	Repairs, Reconnects int64
	// DirectPeers is how many clients it has heard on [Config.Direct] in the last second.
	DirectPeers int
	// The bytes are payload to and from the server, without what QUIC would add.
	SentBytes, ReceivedBytes int64
}

// Run plays a match and then holds it against an oracle:
//
//   - every tick and checksum of every client equals that of an offline run of
//     the confirmed stream;
//   - each player's commands are applied once and in order, and none is left
//     behind while its sender plays on;
//   - the match goes on to its end, and every client that was not kept away for
//     too long sees each tick up to the last;
//   - a client that reports a completed match holds the agreed world;
//   - while nothing is wrong with a client it is not dropped, waits for nothing
//     for long, and has its pauses and resumes granted or refused;
//   - a match outlives its server while most of its machines are well, never goes on
//     in two places, and changes no tick of a client that brought it to the next;
//   - no client stops hearing one whose direct inputs were true;
//   - messages reach just those they are for, once, and the game and the result
//     get the right profiles, players and last world.
//
// Clients empty the world's caches at random, so one that changes a result shows
// as a wrong checksum. The error names it if it does so without a rollback too.
//
// The error names the seed. The result is nil only if c or g is invalid.
func Run[W any, I comparable](g sim.Game[W, I], c Config[W, I]) (*Result[I], error) {
	r, err := newRun(g, c)
	if err != nil {
		return nil, err
	}
	return r.play()
}

func (c *Config[W, I]) check() error {
	if c.Ticks < 1 {
		return fmt.Errorf("Config.Ticks is %d; give the length of the match", c.Ticks)
	}
	if c.Direct != nil {
		if err := c.Direct.check(); err != nil {
			return fmt.Errorf("Config.Direct: %w", err)
		}
	}
	if err := wire.Within("Servers", c.Servers, 0, wire.MaxSuccessors); err != nil {
		return err
	}
	starters := 0
	for i, client := range c.Clients {
		if !client.Spectate && client.JoinAt == 0 {
			starters++
		}
		err := cmp.Or(client.Link.check(), share("Drift", client.Drift, -0.05, 0.05),
			wire.Within("FrameRate", client.FrameRate, 0, 1000), wire.Within("JoinAt", client.JoinAt, 0, 24*time.Hour),
			wire.Within("ReadyAfter", client.ReadyAfter, 0, time.Minute), wire.Within("StepTime", client.StepTime, 0, 10*time.Second))
		if err != nil {
			return fmt.Errorf("client %d: %w", i, err)
		}
	}
	if starters == 0 {
		return errors.New("Config.Clients needs a player whose JoinAt is 0")
	}
	return nil
}

func (l Link) check() error {
	return cmp.Or(wire.Within("RTT", l.RTT, 0, time.Minute), wire.Within("Jitter", l.Jitter, 0, time.Minute),
		share("Loss", l.Loss, 0, 1), share("Burst", l.Burst, 0, 1000),
		share("Duplicate", l.Duplicate, 0, 1), share("Reorder", l.Reorder, 0, 1), wire.Within("Bandwidth", l.Bandwidth, 0, math.MaxInt))
}

func share(name string, v, lo, hi float64) error {
	if v >= lo && v <= hi {
		return nil
	}
	return fmt.Errorf("%s is %v; use %v to %v", name, v, lo, hi)
}
