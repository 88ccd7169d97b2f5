package room

import (
	"cmp"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// maxLookers is how many clients may be looking at a room's roster at once.
const maxLookers = 32

// Admission is what the driver knows of a client.
type Admission struct {
	// Player, if not empty, identifies the person, who may then take back a
	// slot that has fallen silent without knowing its secret.
	Player string
	// Vouched is the part of its players' profiles that the driver stands for.
	Vouched string
	// With FixedSlot, its players sit in a row from Slot.
	Slot      int
	FixedSlot bool
	// Address returns where the client is heard from. It is nil unless that is a UDP socket of its own.
	Address func() wire.Address
	// Secret is fresh and unguessable.
	Secret wire.Secret
}

// admit returns the machine that a hello comes from, which it adds to the roster
// if it is new.
func (r *Room) admit(h *wire.Hello, a Admission) (*machine, *wire.Error) {
	if err := r.config.Game.Mismatch(&h.Game); err != nil {
		return nil, wire.Errorf(wire.OtherGame, "the room plays another game: the client has %v", err)
	}
	if err := r.checkPromise(h); err != nil {
		return nil, err
	}
	if lacks := r.needs &^ h.Features; lacks != 0 {
		return nil, tooOld(lacks)
	}
	if h.Uses.Has(wire.Maps) != r.needs.Has(wire.Maps) {
		return nil, wire.Errorf(wire.OtherGame, "the room plays another game: only one of the two loads data")
	}
	var former *machine
	switch m := r.machineOf(h.Secret); {
	case m != nil && h.Spectate && !m.watches:
		return nil, wire.Errorf(wire.Protocol, "a player cannot resume as a spectator")
	case m != nil && h.Restarted() && m.watches:
		return nil, wire.Errorf(wire.Protocol, "a spectator has no seat to take over")
	case m != nil && h.Restarted():
		a.Player, former = m.player, m
		if r.phase >= wire.Settling {
			return nil, wire.Errorf(wire.Gone, "the match is over")
		}
	case m != nil && h.Spectate == m.watches && !m.looks:
		return m, nil
	case r.banned[a.Player] != nil:
		return nil, r.banned[a.Player]
	case h.Look && r.phase != wire.Lobby && r.config.SpectatorDelay > 0:
		return nil, wire.Errorf(wire.Denied, "the match has started, and the room shows it only with a delay")
	case r.phase >= wire.Settling && !h.Look && !r.Carried(h):
		return nil, wire.Errorf(wire.Gone, "the match is over")
	case h.Spectate || h.Look:
		return r.admitSpectator(h, a)
	case h.Resuming():
		return nil, wire.Errorf(wire.Gone, "the slot is no longer held")
	}
	return r.admitPlayers(h, a, former)
}

func (r *Room) newMachine(h *wire.Hello, a Admission) *machine {
	m := &machine{secret: a.Secret, features: h.Features, asks: newAsks()}
	if h.LocalPlayers() > 0 {
		m.player = a.Player
	}
	m.stake = r.newStake(m.player)
	return m
}

func (r *Room) admitSpectator(h *wire.Hello, a Admission) (*machine, *wire.Error) {
	if most := max(r.config.History, r.config.SpectatorDelay); h.Delay > most {
		return nil, wire.Errorf(wire.Limit, "a spectator's delay of %v is over the limit of %v", h.Delay, most)
	}
	alike := func(m *machine) bool { return m.watches && m.looks == h.Look && !m.gone }
	watching, most := 0, r.config.MaxSpectators
	if h.Look {
		most = maxLookers
	}
	for _, m := range r.roster.machines {
		if alike(m) {
			watching++
		}
	}
	if watching >= most {
		// One who is here counts for more than one who may come back.
		absent := r.roster.findMachine(func(m *machine) bool { return alike(m) && m.conn == nil })
		if absent == nil {
			return nil, wire.Errorf(wire.Full, "the room is full: it takes %d spectators", most)
		}
		r.quit(absent, "")
	}
	m := r.newMachine(h, a)
	m.watches, m.looks = true, h.Look
	if r.Carried(h) && !r.Knows(h.Secret) {
		m.secret = h.Secret // and so its world counts
	}
	if !m.looks {
		m.delay = r.ticks(max(h.Delay, r.config.SpectatorDelay))
	}
	r.roster.add(m)
	return m, nil
}

// ErrInUse refuses a program whose seats are those of another that was heard within [Stale].
var ErrInUse = wire.Errorf(wire.Denied, "this player is in the room already")

// admitPlayers seats a new program. It takes over from old, whose secret it has, or else
// from a machine of the same player. Its secret is a new one, so that the two cannot take
// the seats from each other in turns.
func (r *Room) admitPlayers(h *wire.Hello, a Admission, old *machine) (*machine, *wire.Error) {
	profiles, err := r.profilesOf(h, a)
	if err = cmp.Or(err, r.checkBrought(h)); err != nil {
		return nil, err
	}
	var seats []*seat
	if s := r.roster.findSeat(func(s *seat) bool { return a.Player != "" && s.player == a.Player }); s != nil {
		old = s.machine
	}
	if old != nil {
		seats = old.seats
	}
	switch {
	case old != nil && old.conn != nil && r.awake-old.heardAt < Stale:
		return nil, ErrInUse
	case old != nil && len(seats) != len(profiles):
		return nil, wire.Errorf(wire.Denied, "this player holds %d slots, and asks for %d", len(seats), len(profiles))
	case old != nil:
	case !r.term.quorum.holds:
		return nil, wire.Errorf(wire.Gone, "the match has moved to another server, or has lost most of its players")
	default:
		if seats, err = r.vacancies(h, a); err != nil {
			return nil, err
		}
	}
	for _, p := range profiles {
		if p == (match.Profile{}) {
			continue
		}
		if !h.Features.Has(wire.Profiles) {
			return nil, tooOld(wire.Profiles)
		}
		if why := r.need(wire.Profiles); why != "" {
			return nil, wire.Errorf(wire.BadVersion, "%s", why)
		}
	}

	m := r.newMachine(h, a)
	o := &r.origin
	m.brings = o.Tick > 0 && h.Saved.Tick == o.Tick && h.Saved.Checksum == o.Checksum
	o.Strict = o.Strict || r.owned(a.Player) != 0
	if old != nil {
		// The player has restarted its program, which earns it no fresh burst or rations.
		m.sender.pace, m.asks.pace, m.allowance = old.sender.pace, old.asks.pace, old.allowance
		if old.conn != nil {
			r.close(old.conn, wire.Replaced, "the player has connected again")
		}
		old.replaced = true
		r.withdrawCommands(old)
		r.roster.vanish(old)
	}
	for i, s := range seats {
		if s.machine != nil && old == nil {
			r.quit(s.machine, "")
		}
		s.player, s.inputs = a.Player, newInputs(r.config.MaxAhead, r.config.Game.InputSize)
		// The game has been told one profile for a player, and is told no other. A secret
		// comes without a ticket, and so must leave what that vouched for.
		if old == nil || r.phase == wire.Lobby && !h.Restarted() {
			r.roster.identify(s, profiles[i], r.tagOf(a.Player))
		}
	}
	r.roster.add(m, seats...)
	return m, nil
}

// profilesOf returns a profile for each of a client's players.
func (r *Room) profilesOf(h *wire.Hello, a Admission) ([]match.Profile, *wire.Error) {
	profiles := make([]match.Profile, h.LocalPlayers())
	for i := range profiles {
		p := &profiles[i]
		p.Vouched = a.Vouched
		if i < len(h.Profiles) {
			p.Claimed = h.Profiles[i]
		}
		if r.config.ShareIDs {
			p.ID = a.Player
		}
		if len(p.ID) > match.MaxProfileID {
			return nil, wire.Errorf(wire.Denied, "the player's id has more than %d bytes, and so cannot be shared", match.MaxProfileID)
		}
		if why := profileTooLarge(p.Vouched, p.Claimed); why != "" {
			return nil, wire.Errorf(wire.Limit, "%s", why)
		}
	}
	return profiles, nil
}
