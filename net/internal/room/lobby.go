package room

import (
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// lobby is what decides when a match starts, and on what.
type lobby struct {
	edition int64 // of the settings, from 1. Whoever was ready for another is not any more

	forced   bool // the host or the server has said to start
	forcedAt time.Duration

	// The referee's data is of this edition, or is being loaded for it, or cannot be.
	loaded, loading, failed int64
}

// host returns the player who has been here longest and is still heard, or nil.
func (ro *roster) host() *machine {
	return ro.findMachine(func(m *machine) bool { return len(m.seats) > 0 && !m.vanished })
}

// prepared reports whether a machine has the data for the present settings.
func (r *Room) prepared(m *machine) bool {
	return !r.needs.Has(wire.Maps) || m.prepared.Edition == r.lobby.edition
}

// able reports whether a machine could play the first tick.
func (r *Room) able(m *machine) bool {
	return len(m.seats) > 0 && m.conn != nil && m.conn.down.active && m.conn.down.flowing && r.awake-m.heardAt < Stale && r.prepared(m)
}

// gather starts the match once enough players are ready.
func (r *Room) gather() {
	r.holdAt(r.origin.Tick)
	var connected, able, unable, unwilling int
	for c := range r.roster.conns() {
		m := c.machine
		connected++
		if r.able(m) {
			able += len(m.seats)
		} else {
			unable += len(m.seats)
		}
		if r.config.Lobby && m.readyFor != r.lobby.edition {
			unwilling += len(m.seats)
		}
	}
	enough := able >= r.config.Players && unwilling == 0
	if l := &r.lobby; l.forced {
		enough = able > 0 && (unable == 0 || r.awake-l.forcedAt > r.config.Timeout)
	} else if r.config.Lobby {
		enough = enough && unable == 0 // all have said that they are ready, so none is left out
	}
	dataKnown := r.agreeOnData(enough)
	switch waited := r.awake - r.phaseSince; {
	case r.phase != wire.Lobby:
	case enough && dataKnown:
		r.start()
	case waited > r.config.StartTimeout:
		r.finish(wire.Abandoned, r.origin.Tick, fmt.Sprintf("only %d of %d players came within %v", max(able-unwilling, 0), r.config.Players, r.config.StartTimeout))
	case connected == 0 && !r.roster.occupied() && !r.config.KeepEmpty && (r.visited || waited > r.config.Timeout):
		r.finish(wire.Abandoned, r.origin.Tick, "everyone left before the start")
	}
}

func (r *Room) start() {
	r.roster.start(r.able)
	r.config.Setup.Profiles = r.roster.profiles(r.roster.present)
	if r.origin.Tick == 0 {
		r.starters = r.roster.present
	}
	r.enter(wire.Countdown)
	r.shift = r.stride() + r.paced(countdown) - r.origin.Tick
	r.stats.Started = true
	if r.config.Hooks.Started != nil {
		r.config.Hooks.Started()
	}
	r.beginRecord(r.origin.Tick, r.origin.world)
}

// agreeOnData holds each machine's hash of the game's data against the referee's,
// or else the host's, and reports whether all that it has agree. Once the match could
// start without the host, the oldest player who has loaded stands in for it.
func (r *Room) agreeOnData(couldStart bool) (agreed bool) {
	setup, l := &r.config.Setup, &r.lobby
	host := r.roster.host()
	if couldStart {
		host = r.roster.findMachine(func(m *machine) bool { return len(m.seats) > 0 && !m.vanished && r.prepared(m) })
	}
	switch referee := r.config.Referee; {
	case !r.needs.Has(wire.Maps):
		return true
	case referee != nil && l.loaded != l.edition:
		r.loadData(referee)
		return false
	case referee != nil:
	case host == nil || !r.prepared(host):
		return false
	default:
		setup.DataHash = host.prepared.Hash
	}
	agreed = true
	for c := range r.roster.conns() {
		if m := c.machine; r.prepared(m) && m.prepared.Hash != setup.DataHash {
			agreed = false
			r.kick(c, wire.OtherGame, "the client's data for these settings has the hash %016x, and the room's %016x", m.prepared.Hash, setup.DataHash)
		}
	}
	return agreed
}

// loadData loads one edition at a time, however fast a host changes its mind.
func (r *Room) loadData(referee *match.Runner) {
	l, settings := &r.lobby, r.config.Setup.Settings
	if l.loading != 0 || l.failed == l.edition {
		return
	}
	l.loading = l.edition
	var data match.Data
	var err error
	r.config.Go(func() { data, err = referee.Load(settings) }, func() {
		current := l.loading == l.edition && r.phase == wire.Lobby
		l.loading = 0
		switch {
		case !current:
		case err != nil && r.config.Lobby:
			l.failed = l.edition // the host may choose again
		case err != nil:
			r.finish(wire.Crashed, r.origin.Tick, "the referee cannot load its data: "+err.Error())
		default:
			l.loaded, r.config.Setup.Data, r.config.Setup.DataHash = l.edition, data, data.Hash
		}
	})
}

// outsideLobby returns why something that is for a lobby cannot be done now, or "".
func (r *Room) outsideLobby() string {
	switch {
	case !r.config.Lobby:
		return "the room has no lobby"
	case r.phase != wire.Lobby:
		return "the match has started"
	}
	return ""
}

func (r *Room) setSettings(settings []byte) (refusal string) {
	if why := r.outsideLobby(); why != "" {
		return why
	}
	if r.origin.Tick > 0 {
		return "the settings are those of the save"
	}
	if len(settings) > match.MaxSettingsSize {
		return fmt.Sprintf("settings of %d bytes are over the limit of %d", len(settings), match.MaxSettingsSize)
	}
	r.config.Setup.Settings, r.lobby.forced = settings, false
	r.lobby.edition++
	r.roster.edition++
	return ""
}

// force starts the match with those who are here, once they can, whatever they have said.
func (r *Room) force() (refusal string) {
	if r.phase != wire.Lobby {
		return "the match has started"
	}
	if !r.lobby.forced {
		r.lobby.forced, r.lobby.forcedAt = true, r.awake
	}
	return ""
}

func (r *Room) setProfile(m *machine, player uint64, claimed string) (refusal string) {
	if player >= uint64(len(m.seats)) {
		return fmt.Sprintf("there is no local player %d", player)
	}
	s := m.seats[player]
	if r.phase != wire.Lobby {
		return "a profile cannot change once the match has started"
	}
	if why := profileTooLarge(s.profile.Vouched, claimed); why != "" {
		return why
	}
	if why := r.need(wire.Profiles); why != "" {
		return why
	}
	profile := s.profile
	profile.Claimed = claimed
	r.roster.identify(s, profile, s.tag)
	return ""
}

func profileTooLarge(vouched, claimed string) string {
	if size := len(vouched) + len(claimed); size > match.MaxProfileSize {
		return fmt.Sprintf("a profile of %d bytes, with the ticket's part, is over the limit of %d", size, match.MaxProfileSize)
	}
	return ""
}

// need makes the room do without clients that lack some features. It returns why not, if
// one of those is playing already. A spectator has no such say, and must go.
func (r *Room) need(features wire.Features) (refusal string) {
	lacks := func(m *machine) bool { return !m.features.Has(features) }
	if m := r.roster.findMachine(func(m *machine) bool { return lacks(m) && !m.watches }); m != nil {
		return fmt.Sprintf("another client in the room is too old for: %v", features&^m.features)
	}
	for m := r.roster.findMachine(lacks); m != nil; m = r.roster.findMachine(lacks) {
		r.expel(m, wire.BadVersion, tooOld(features&^m.features).Reason)
	}
	r.needs |= features
	return ""
}

func tooOld(lacks wire.Features) *wire.Error {
	return wire.Errorf(wire.BadVersion, "the client is too old for this room, which needs: %v", lacks)
}
