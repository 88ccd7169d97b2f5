package netsim

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// stuck is how long a match may go without a tick: beyond the longest pause.
const stuck = 6 * time.Minute

// run is the driver of one room and its clients.
type run[W any, I comparable] struct {
	game   sim.Game[W, I]
	config Config[W, I]
	runner *match.Runner
	plan   *state.Plan[W]
	rules  room.Config
	clock  clock

	hosts    []*host[W, I]
	reign    *reign[W, I] // the room whose ticks are the match's
	room     *room.Room   // its state machine
	server   *process     // and its server's
	fleet    fleet[W, I]
	watchdog watchdog[W, I]
	clients  []*Control[W, I]
	joins    int64

	// For tests.
	onCue           []*Control[W, I] // these start when the test says
	first           int64            // the tick of the save that the match goes on from; recorded begins with those before
	onlyV1          bool             // the server speaks only version 1 of the protocol
	refereePatience time.Duration    // for which the referee may keep everyone waiting

	recorded   []record
	tenures    []tenure[W, I]
	reports    []*match.Report
	result     *room.Summary
	forced     bool // the match may start with few players
	earlier    []*Result[I]
	progressAt time.Duration
}

// record is a confirmed tick as the room or a client had it.
type record struct {
	tick     match.Tick
	checksum uint64
	agreed   bool
}

// tenure is a client's hold of a slot, from the tick on which it joined.
type tenure[W any, I comparable] struct {
	client *Control[W, I]
	slot   int
	from   int64
}

func newRun[W any, I comparable](g sim.Game[W, I], c Config[W, I]) (*run[W, I], error) {
	runner, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	r := &run[W, I]{game: g, config: c, runner: runner}
	r.plan, _ = state.For[W]() // the game is valid
	r.watchdog = watchdog[W, I]{run: r, since: map[wait]time.Duration{}}
	for i := range max(c.Servers, 1) {
		r.hosts = append(r.hosts, &host[W, I]{run: r, url: strconv.Itoa(i), process: &process{clock: &r.clock}})
	}
	r.server = r.hosts[0].process
	r.rules = room.Config{
		Game: runner.Game, Setup: match.Setup{Seed: c.Seed, Settings: c.Settings}, Ticks: c.Ticks,
		Wait: c.Wait, RepairByMajority: c.RepairByMajority, KeepEmpty: true, Direct: c.Direct != nil,
		Go:           func(work, done func()) { r.job(r.server, 0, work, done) },
		StartTimeout: stuck - time.Minute, Lobby: c.Lobby, HostSpeed: true, Maps: runner.Load != nil, FollowSlowest: c.FollowSlowest, PauseForDropped: c.PauseForDropped,
		Speed: wire.SpeedOf(c.Speed), Pauses: c.Pauses, PauseTime: c.PauseTime, StallTime: c.StallTime,
		Hooks: room.Hooks{
			Rematch: r.rematch, Message: r.watchdog.passOn,
			Record: func(t *match.Tick, checksum uint64, agreed bool) {
				r.recorded, r.progressAt = appendRecord(r.recorded, t, checksum, agreed), r.clock.now
			},
			Report:   func(report *match.Report) { r.reports = append(r.reports, report) },
			Event:    r.event,
			Finished: func(result room.Summary) { r.result = &result },
		},
	}
	if c.Matches > 1 {
		r.rules.NextSeed = r.random(-1, 0).Uint64
	}
	if c.Referee {
		r.rules.Referee = runner
	}
	for i, client := range c.Clients {
		control, err := newControl(r, i, client)
		if err != nil {
			return nil, fmt.Errorf("client %d: %w", i, err)
		}
		r.clients = append(r.clients, control)
		r.rules.Setup.Slots += len(control.claims)
		if client.JoinAt == 0 {
			r.rules.Players += len(control.claims)
		}
	}
	return r, r.rules.Check()
}

func appendRecord(records []record, t *match.Tick, checksum uint64, agreed bool) []record {
	next := record{checksum: checksum, agreed: agreed}
	next.tick.Set(t)
	return append(records, next)
}

// random returns an independent generator for each purpose, so that a change
// to one client leaves the luck of the others alone.
func (r *run[W, I]) random(client, purpose int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], r.config.Seed)
	binary.LittleEndian.PutUint32(key[8:], uint32(client))
	key[12] = byte(purpose)
	return rand.New(rand.NewChaCha8(key))
}

// job stands in for another goroutine of a process.
func (r *run[W, I]) job(p *process, takes time.Duration, work, done func()) {
	work()
	r.clock.after(time.Millisecond+takes, func() { p.do(done) })
}

func (r *run[W, I]) event(e room.Event) {
	var holder *Control[W, I]
	if index, err := strconv.Atoi(e.Player); err == nil {
		holder = r.clients[index]
	}
	if holder == nil && (e.Kind == room.Left || e.Kind == room.Dropped) {
		return // a player of the save, who has not come
	}
	if e.Kind == room.Joined {
		r.tenures = append(r.tenures, tenure[W, I]{holder, e.Slot, e.Tick})
	}
	r.watchdog.sawEvent(e, holder)
}

// stall stops the server's process for a while.
func (r *run[W, I]) stall(d time.Duration) {
	r.server.block(d)
	for _, c := range r.clients {
		c.health.jolt(r.clock.now)
		if c.end != nil && c.host.process == r.server && d > idleTimeout && !c.end.other.closed {
			c.end.other.closed = true
			c.end.other.onClose(errIdle)
		}
	}
}

func (r *run[W, I]) count(is func(*Control[W, I]) bool) (n int) {
	for _, c := range r.clients {
		if is(c) {
			n++
		}
	}
	return n
}

func (r *run[W, I]) play() (*Result[I], error) {
	first, err := r.hosts[0].open(nil)
	if err != nil {
		return nil, err
	}
	r.reign, r.room, r.rules = first, first.room, first.room.Rules()
	first.advance()
	r.watchdog.look()
	patience := stuck
	for _, c := range r.clients {
		patience = max(patience, stuck+c.config.JoinAt+c.config.SpectatorDelay)
		if !slices.Contains(r.onCue, c) {
			r.clock.after(c.config.JoinAt, c.start)
		}
	}
	for r.clock.now-r.progressAt < patience && r.clock.step() {
	}

	r.weighLoss()
	result := r.outcome()
	result.Earlier = r.earlier
	if err := r.judge(); err != nil {
		return result, fmt.Errorf("seed %d: %w", r.config.Seed, err)
	}
	return result, nil
}

// outcome returns what has happened in the present match.
func (r *run[W, I]) outcome() *Result[I] {
	result := &Result[I]{}
	if r.result != nil {
		result.World, result.Basis = r.result.Fields, string(r.result.Basis)
		result.Outcome, result.Agreed, result.Checksum = r.result.Outcome.String(), r.result.Agreed, r.result.Checksum
		if result.Moves = int(r.result.Term - 1); r.fleet.lost {
			result.Outcome = "lost"
		}
		for _, d := range r.result.Desyncs {
			result.Desyncs = append(result.Desyncs, d.Tick)
		}
	}
	codec, _ := bind.NewCodec[I]() // the game is valid
	result.Ticks = make([]sim.Tick[I], len(r.recorded))
	for i := range r.recorded {
		codec.Tick(&result.Ticks[i], &r.recorded[i].tick, r.rules.Setup.Slots)
	}
	for _, c := range r.clients {
		result.Clients = append(result.Clients, c.Stats())
	}
	return result
}
