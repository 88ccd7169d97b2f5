package room

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// charter is what a successor must know of a room besides its ticks. Only servers of the fleet read
// it, under a seal, so gob will do. That matches fields by name, which lets two releases share
// a fleet: a field here or in Config may be added, but not renamed. In an earlier release's charter
// it is zero, and takes no default.
type charter struct {
	Rules              Config // without what is the server's own
	Refereed, Rematch  bool
	Brought            bool // a client has brought its save
	Needs              wire.Features
	Match, Edition     int64
	Speed, WantedSpeed wire.Speed
	Pauser             int
	Banned             map[string]wire.Error
	Ending             bool
	Result             wire.Result

	Machines               []charterMachine
	Stints                 []Stint
	Joined, Departed, Kept uint64
}

type charterMachine struct {
	Secret   wire.Secret
	Player   string
	Features wire.Features
	Elects   bool
	Seats    []charterSeat
}

type charterSeat struct {
	Slot    int
	Since   int64
	Starter bool // its profile is in the setup
	Profile match.Profile
}

func (c *charter) seal(stamp seal.Stamp) []byte {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(c); err != nil {
		panic("room: a charter cannot be encoded: " + err.Error())
	}
	return stamp.Seal(seal.OfCharter, b.Bytes())
}

func openCharter(stamp seal.Stamp, sealed []byte) (*charter, error) {
	plain, err := stamp.Open(seal.OfCharter, sealed)
	if err != nil {
		return nil, err
	}
	c := new(charter)
	return c, gob.NewDecoder(bytes.NewReader(plain)).Decode(c)
}

// own returns c with what belongs to a server, and not to a match, taken from another.
func (c Config) own(from Config) Config {
	c.Referee, c.NextSeed, c.Fleet, c.Go, c.Hooks = from.Referee, from.NextSeed, from.Fleet, from.Go, from.Hooks
	c.TagKey, c.ShareReports, c.Game.Schema = from.TagKey, from.ShareReports, from.Game.Schema
	c.Setup.Data, c.Origin.World = match.Data{}, nil
	return c
}

// stintBudget is the bytes of a charter for players who have left. Without it, a room in which
// many come and go would outgrow wire.MaxCharter.
const stintBudget = 128 << 10

// draft returns the room's charter as it is now.
func (r *Room) draft(machines []*machine) *charter {
	ro := &r.roster
	c := &charter{
		Rules: r.config.own(Config{}), Refereed: r.config.Referee != nil, Rematch: r.config.NextSeed != nil, Brought: r.origin.brought,
		Needs: r.needs, Match: r.match, Edition: r.lobby.edition, Speed: r.speed, WantedSpeed: r.pace.wanted, Pauser: r.pause.by,
		Ending: r.phase == wire.Settling, Result: r.result, Banned: map[string]wire.Error{}, Joined: ro.joined, Departed: ro.departed, Kept: ro.kept,
	}
	c.Rules.Origin = Origin{Saved: r.origin.Saved, Strict: r.origin.Strict}
	for player, why := range r.banned {
		c.Banned[player] = *why
	}
	spent := 0
	for _, s := range slices.Backward(ro.stints) {
		spent += len(s.Player) + len(s.Reason) + 32 // the rest is numbers
		if s.Left == 0 || spent <= stintBudget {
			c.Stints = append(c.Stints, Stint{Slot: s.Slot, Player: s.Player, Joined: s.Joined, Left: s.Left, Reason: s.Reason, Dropped: s.Dropped})
		}
	}
	slices.Reverse(c.Stints)
	for _, m := range machines {
		entry := charterMachine{Secret: m.secret, Player: m.player, Features: m.features, Elects: r.elects(m)}
		for _, s := range m.seats {
			seat := charterSeat{Slot: s.slot, Since: s.since, Profile: s.profile}
			if starters := r.config.Setup.Profiles; starters != nil && starters[s.slot] == s.profile {
				seat.Starter, seat.Profile = true, match.Profile{}
			}
			entry.Seats = append(entry.Seats, seat)
		}
		c.Machines = append(c.Machines, entry)
	}
	return c
}

// rebuild makes r the room that a charter and its pass describe, as of the newest tick of a
// journal. Nobody is connected to it yet.
func (r *Room) rebuild(c *charter, pass *seal.Pass, ticks *wire.Journal, number int64) error {
	rules := c.Rules.own(r.config)
	switch {
	case c.Refereed && rules.Referee == nil:
		return errors.New("the match has a referee, and this server has none for its game")
	case r.config.Game.Mismatch(&rules.Game) != nil:
		return fmt.Errorf("the match is of another game: %w", r.config.Game.Mismatch(&rules.Game))
	case !c.Refereed:
		rules.Referee = nil
	}
	if !c.Rematch {
		rules.NextSeed, r.noRematch = nil, cmp.Or(r.noRematch, noRematch)
	}
	id := r.term.id
	r.config, r.roster, r.needs, r.match = rules, newRoster(rules.Setup.Slots), c.Needs, c.Match
	r.lobby.edition, r.pace.wanted = c.Edition, c.WantedSpeed
	r.clearMatch(rules.Origin)
	r.beginTerm(id, number)
	r.runAt(c.Speed)
	r.origin.brought, r.result.Desyncs, r.stats.Started = c.Brought, c.Result.Desyncs, true
	for player, why := range c.Banned {
		r.banned[player] = &why
	}
	if err := r.replay(ticks); err != nil {
		return err
	}
	r.reseat(c, pass)

	newest, t := r.log.newest(), &r.term
	t.anchor, t.foundedAt, t.judged = pass.Anchor, max(r.awake, 1), max(pass.Anchor.Tick, r.log.First)
	t.quorum.established, t.quorum.holds, t.quorum.changedAt, t.rescue = false, false, r.awake, new(rescue)
	r.tally = newTally(r.log.First)
	for range newest - r.log.First {
		r.tally.open(r.awake)
	}
	r.tally.closed, r.tally.settled = t.judged, t.judged
	if t.judged == pass.Anchor.Tick && t.judged > 0 {
		r.tally.At(t.judged).vouch(pass.Anchor.Checksum, 0)
	}
	r.shift = r.stride() - newest
	r.enter(wire.Countdown)
	r.enter(wire.Running)
	switch {
	case c.Ending && r.log.Has(c.Result.Tick):
		r.finish(c.Result.Outcome, c.Result.Tick, c.Result.Reason)
	case newest == rules.Ticks:
		r.finish(wire.Completed, newest, "")
	case r.onPauseTick():
		r.pause = pause{wanted: true, by: c.Pauser, payer: new(allowance)}
		if newest > pass.Tick {
			r.pause.by = 0 // who asked is not known, so it lasts until a player ends it
		} else if c.Pauser >= 0 && r.roster.seats[c.Pauser].machine != nil {
			r.pause.payer = r.roster.seats[c.Pauser].machine.allowance
		}
		r.enter(wire.Paused)
	}
	return nil
}

// replay fills the log.
func (r *Room) replay(ticks *wire.Journal) error {
	l, first := &r.log, ticks.First+1
	if first > l.origin+1 { // the oldest tick can serve only as the base of the next
		l.Reset(first)
		*l.Push() = entry{}
		if err := ticks.Unpack(&l.At(first).tick, first, l.shape); err != nil {
			return err
		}
		l.At(first).tick.Commands = nil
		first++
	}
	var t match.Tick
	for tick := first; tick < ticks.End; tick++ {
		if err := ticks.Unpack(&t, tick, l.shape); err != nil {
			return fmt.Errorf("tick %d is bad: %w", tick, err)
		}
		e := l.begin(r.beat()-(ticks.Newest()-tick), r.awake)
		e.tick.Set(&t)
		e.tick.Commands = e.tick.Commands[:0]
		for _, c := range t.Commands {
			r.commands.lastID++
			e.commands = append(e.commands, &command{Command: wire.Command{ID: r.commands.lastID, Slot: c.Slot, Tick: tick, Data: c.Data}})
		}
		r.announceProfiles(e)
		l.seal(e, -1)
	}
	r.term.journal = *ticks
	return nil
}

// reseat restores the roster as it was sealed, and then lets the ticks since tell their news.
func (r *Room) reseat(c *charter, pass *seal.Pass) {
	ro, newest := &r.roster, r.log.newest()
	ro.joined, ro.departed, ro.kept = c.Joined, c.Departed, c.Kept
	for _, slot := range wire.Slots(c.Joined) {
		ro.cast[slot] = &Stint{Slot: slot}
	}
	for _, s := range c.Stints {
		ro.stints = append(ro.stints, &s)
		if s.Left == 0 {
			ro.cast[s.Slot] = &s
		}
	}
	var electors []*machine
	for i, entry := range c.Machines {
		m := r.restore(entry, pass.Accounts[i])
		if entry.Elects {
			electors = append(electors, m)
		}
	}
	r.term.quorum.propose(0, electors)
	for tick := pass.Tick + 1; tick <= newest; tick++ {
		r.recall(r.log.At(tick))
	}
	for tick, held := newest, ro.joined; r.log.Has(tick); tick-- {
		e := r.log.At(tick)
		e.held, held = held, held&^e.tick.Joined|e.tick.Left
	}
	ro.present = r.log.At(newest).tick.Present
	for i := range ro.seats {
		switch s := &ro.seats[i]; {
		case s.machine == nil:
			if ro.joined&^ro.kept&^ro.departed&s.bit() != 0 { // it came after the seal
				ro.departed, ro.cast[i].Reason = ro.departed|s.bit(), "the player had only just come when the server was lost"
			}
			ro.identify(s, match.Profile{}, ro.savedTag(s))
		case ro.present&^ro.departed&s.bit() != 0 && s.since > 0:
			s.state = wire.Playing
		default:
			s.state, s.machine.vanished = wire.Away, true
		}
	}
	for _, m := range ro.machines {
		for _, s := range m.seats {
			if m.vanished {
				s.state = wire.Away
			}
		}
		m.sender.submitted = m.sender.applied
	}
}

func (r *Room) restore(entry charterMachine, used seal.Account) *machine {
	ro := &r.roster
	m := &machine{secret: entry.Secret, player: entry.Player, features: entry.Features, asks: newAsks(), heardAt: -time.Hour, excusedAt: r.awake, hold: r.config.Hold}
	m.stake = r.newStake(m.player)
	*m.allowance = allowance{used.Pauses, used.Repairs, used.Paused, used.Stalled}
	m.sender.applied, m.lastAck = used.Commands, r.log.First
	m.account.restart(r.log.First)
	for _, seat := range entry.Seats {
		s := &ro.seats[seat.Slot]
		m.seats, s.machine, s.player, s.since, s.state = append(m.seats, s), m, m.player, seat.Since, wire.Away
		s.inputs = newInputs(r.config.MaxAhead, r.config.Game.InputSize)
		if seat.Starter {
			seat.Profile = r.config.Setup.Profiles[s.slot]
		}
		ro.identify(s, seat.Profile, r.tagOf(m.player))
		if stint := ro.cast[s.slot]; ro.departed&s.bit() == 0 && stint != nil && stint.Joined > 0 {
			stint.machine, stint.profile = m, s.profile
		}
	}
	ro.machines = append(ro.machines, m)
	return m
}

// recall brings the roster past a tick that came after its seal.
func (r *Room) recall(e *entry) {
	ro, t := &r.roster, &e.tick
	for _, slot := range wire.Slots(t.Left & ro.joined &^ ro.departed) {
		if m := ro.seats[slot].machine; m != nil {
			ro.remove(m, "")
		}
	}
	for _, slot := range wire.Slots((t.Left | t.Dropped) & ro.joined) {
		if s := ro.cast[slot]; t.Left>>slot&1 != 0 {
			s.Left, s.Reason = t.Number, cmp.Or(s.Reason, "the player left")
		} else {
			s.Dropped = t.Number
		}
	}
	ro.departed, ro.kept = ro.departed&^t.Left, ro.kept&^t.Left
	for _, slot := range wire.Slots(t.Present &^ ro.departed) {
		s := &ro.seats[slot]
		if ro.joined&s.bit() == 0 || s.machine != nil && ro.cast[slot].Joined == 0 {
			ro.enlist(s)
			ro.cast[slot].Joined = t.Number
		}
		if s.machine != nil {
			s.since, ro.cast[slot].machine = cmp.Or(s.since, t.Number), s.machine
		}
	}
	ro.joined = ro.joined&^t.Left | t.Present
	for _, c := range t.Commands {
		if m := ro.seats[c.Slot].machine; m != nil {
			m.sender.applied++
		}
	}
}

// GobEncode leaves the hooks out of a charter.
func (Hooks) GobEncode() ([]byte, error) { return nil, nil }

// GobDecode is its reverse.
func (*Hooks) GobDecode([]byte) error { return nil }
