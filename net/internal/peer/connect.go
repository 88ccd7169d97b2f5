package peer

import (
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// farewell bounds the wait for a polite end.
const farewell = 3 * time.Second

// parting is how far a client is with leaving.
type parting uint8

const (
	staying parting = iota
	packing         // its last commands and snapshots are on their way
	parted          // it has said goodbye, and waits for the room to close
)

// Connect says hello on a new link to the server that the client was with last.
func (p *Peer[W, I]) Connect(now time.Duration, link wire.Link) {
	p.ConnectTo(now, p.route.servers[0], link)
}

// ConnectTo says hello on a new link, and closes any other. The driver must pass on
// nothing more from that one.
func (p *Peer[W, I]) ConnectTo(now time.Duration, url string, link wire.Link) {
	l, c := &p.line, &p.config
	l.wake(now)
	if l.state == Closed {
		link.Close(wire.Left, "")
		return
	}
	if l.link != nil {
		p.lose(errors.New("the connection was replaced"))
	}
	if !p.joined {
		l.heard(0)
	}
	l.open(link)
	clear(p.fences[:])
	features := p.hints.connect(link, c.Direct && !c.Spectate)
	p.route.at, p.route.waiting = url, false
	journal := &p.stream.journal
	var saved wire.Saved
	if c.Save != nil {
		saved, _ = wire.Describe(c.Save) // New has checked it
	}
	secret, uses := c.SeatKey, c.uses(p.runner)
	if p.joined {
		secret, uses = p.welcome.Secret, uses&^wire.SeatKeys
	}
	l.send(&wire.Hello{
		Game: p.runner.Game, Platform: c.Platform, Room: c.Room, Token: c.Token, Wish: c.Wish, Features: features,
		Uses: uses, Look: c.Look, Profiles: c.Profiles, Match: p.welcome.Match,
		Saved: saved, Wanted: c.wanted(), Insists: c.SavedSlots != 0,
		Spectate: c.Spectate, Delay: c.SpectatorDelay, Reports: c.Hooks.Report != nil,
		Secret: secret, Confirmed: p.stream.tick.Number, Checked: p.checksums.rewind(journal.On() && p.checksums.agreed > p.welcome.First),
		Term: p.welcome.Term, Pass: p.shownPass(), Chain: journal.ChainAt(p.stream.tick.Number), Lost: p.checksums.lost,
	})
}

func (p *Peer[W, I]) takeWelcome(w *wire.Welcome) *wire.Error {
	old, l := &p.welcome, &p.line
	if w.Slots == 0 && w.Slot >= 0 {
		w.Slots = 1 << w.Slot // from version 1
	}
	rematch := p.again && w.Match > old.Match
	sameMatch := w.Match == old.Match && w.Setup.Seed == old.Setup.Seed && (w.Lobby || string(w.Setup.Settings) == string(old.Setup.Settings))
	switch lacks := p.config.uses(p.runner) &^ w.Features; {
	case l.state != Connecting && !rematch:
		return wire.Errorf(wire.Protocol, "a second welcome")
	case lacks != 0:
		return tooOld(lacks)
	case bits.OnesCount64(w.Slots) != len(p.latches) || w.Slot >= 0 && w.Slot != bits.TrailingZeros64(w.Slots):
		return wire.Errorf(wire.Protocol, "the server gave the client another role")
	case p.joined && (w.Slots != old.Slots || w.Setup.Slots != old.Setup.Slots || !sameMatch && !rematch):
		return wire.Errorf(wire.Gone, "the room now holds another match")
	}
	if l.state == Connecting {
		l.welcomed(p.route.waiting)
		p.route.arrive(l.awake, w.Term.Number != old.Term.Number)
		p.passport.offered, p.passport.told = papers{}, 0
		p.asks.sent = 0
		for lane, fence := range p.fences { // that of a rematch may have overtaken the welcome
			p.fences[lane] = max(fence, w.Match)
		}
		p.lobby.seated, p.lobby.toldLoaded, p.lobby.ping = make([]wire.Seated, w.Setup.Slots), 0, 0
		if p.joined {
			p.stats.Reconnects++
			p.news.tell(Reconnected, p.stream.tick.Number, w.Slot)
		}
	} else {
		for lane := range wire.Lane(wire.Lanes) {
			l.send(&wire.Fence{Lane: lane, Match: w.Match})
		}
	}
	first, fromFleet := !p.joined || rematch, old.Term.Match != ""
	p.joined, p.welcome = true, *w
	if rematch {
		p.transfers = transfers{}
		if p.config.Hooks.Rematch != nil {
			p.config.Hooks.Rematch()
		}
	}
	if first {
		p.enterMatch()
	}
	p.stream.reconnect(w.Newest, !w.Snapshot)
	if !first && fromFleet {
		p.enterTerm(w)
	}
	p.sync = clockSync{rate: p.game.TickRate, speed: wire.NormalSpeed, seq: p.sync.seq}
	p.uplink.reconnect()
	if err := p.commands.reconnect(w, l.awake); err != nil {
		return err
	}
	p.flush()
	return nil
}

func (p *Peer[W, I]) enterMatch() {
	w := &p.welcome
	p.stake = stake[W, I]{
		admitted: w.Newest, stream: newStream(wire.Shape{Slots: w.Setup.Slots, InputSize: p.runner.Game.InputSize}),
		pacer:  pacer{config: &p.config, welcome: w, sync: &p.sync},
		uplink: uplink{match: wire.MatchBits(w.Match), inputs: make([]wire.Inputs, len(p.latches))},
	}
	if !w.Features.Has(wire.Profiles) {
		p.start = &wire.Start{} // none will come
	}
	p.slots, p.news.roster = p.Slots(), nil
	p.news.skip()
	p.cast.restart(&p.stream.tick)
	p.route.roams = false
	if w.Term.Match != "" {
		p.stream.journal.Restart(0, wire.Chain{})
		p.commands.remembers = true
	}
	p.stats.Tick, p.stats.Verified, p.stats.Checksum, p.stats.Moves = 0, 0, 0, max(w.Term.Number-1, 0)
}

// Disconnected says that the link has ended: with a *wire.Error if the server
// closed it with a code.
func (p *Peer[W, I]) Disconnected(now time.Duration, err error) {
	l := &p.line
	l.setTime(now)
	if l.state == Closed {
		return
	}
	l.link = nil
	code := wire.Timeout
	closed, coded := errors.AsType[*wire.Error](err)
	if coded && (closed.Code != wire.Replaced || closed.Reason != wire.SameClient) {
		code = closed.Code
	}
	switch uses := p.config.uses(p.runner); {
	case p.parting != staying, p.result != nil && !p.again && code != wire.Timeout:
		l.state = Closed
	case p.again && (code == wire.Gone || code == wire.Shutdown):
		l.state, p.err = Closed, noRematch(closed.Reason)
	case code == wire.Moved && p.joined:
		p.route.fail(p.route.at)
		p.lose(err)
	case p.roaming() && l.state == Connecting && code != wire.Timeout && code != wire.Gone:
		p.lose(err)
		p.Refused(p.route.at, closed)
	case code == wire.BadVersion && !p.joined && uses != 0:
		l.state, p.err = Closed, wire.Errorf(code, "%s; this client needs: %v", closed.Reason, uses)
	case code == wire.BadVersion && !p.joined && !l.codec.V1:
		// A server that speaks only version 1 has no other way to say so.
		l.state, l.codec.V1, p.outdated = Reconnecting, true, err
	case code == wire.BadVersion && p.outdated != nil:
		l.state, p.err = Closed, p.outdated // the version was not the trouble
	case code == wire.Diverged && p.unloadable != nil:
		l.state, p.err = Closed, wire.Errorf(wire.Diverged, "%s: %v", closed.Reason, p.unloadable)
	case !p.joined || code != wire.Timeout:
		l.state, p.err = Closed, err
	default:
		p.lose(err)
	}
}

// lose gives up on the link, but not on the match.
func (p *Peer[W, I]) lose(cause error) {
	if p.line.state == Connected {
		p.news.tell(Disconnected, p.stream.tick.Number, p.welcome.Slot)
	}
	p.line.hangUp(Reconnecting, wire.Timeout, fmt.Sprint(cause))
	p.transfers = transfers{}
}

// fail ends everything at once.
func (p *Peer[W, I]) fail(code wire.Code, err error) {
	p.line.hangUp(Closed, code, err.Error())
	if p.err == nil {
		p.err = err
	}
}

// Leave says goodbye once the player's commands have their ticks and the
// room has what it asked for. Keep calling Poll until the state is Closed.
func (p *Peer[W, I]) Leave(now time.Duration) {
	p.line.wake(now)
	if p.parting == staying {
		p.parting, p.partingAt = packing, p.line.awake
		for i := range p.latches {
			p.latches[i].release()
		}
	}
	p.Poll(now)
}

// Suspend ends the client at once, and to the room is a connection that was lost.
func (p *Peer[W, I]) Suspend() {
	if p.parting == staying {
		p.parting = parted
		p.line.hangUp(Closed, wire.Timeout, "the program was suspended")
	}
}

// SeatKey returns the secret with which another program can take over, if there is one.
func (p *Peer[W, I]) SeatKey() (key wire.Secret, ok bool) {
	return p.welcome.Secret, !p.config.Spectate && p.welcome.Features.Has(wire.SeatKeys)
}

// Poll does what is due when the game is not calling Update. The driver calls it
// several times a second.
func (p *Peer[W, I]) Poll(now time.Duration) {
	l := &p.line
	l.wake(now)
	p.steer()
	switch timeout := p.config.Timeout; {
	case l.state == Closed:
	case p.parting != staying && (l.state != Connected || l.awake-p.partingAt > farewell):
		l.hangUp(Closed, wire.Left, "")
	case !p.joined && l.link == nil: // the driver bounds the first dial
	case l.silence() > timeout && p.result != nil && !p.again:
		l.hangUp(Closed, wire.Done, "")
	case l.silence() > timeout:
		p.fail(wire.Timeout, wire.Errorf(wire.Timeout, "the server has not answered for %v%s", timeout, p.route.explain()))
	case p.joined && l.link != nil && min(l.silence(), l.awake-l.linkAt) > p.welcome.Timeout:
		p.lose(fmt.Errorf("the client heard nothing for %v", p.welcome.Timeout))
	default:
		if p.parting == packing && p.err == nil {
			p.pace() // the others must not wait for a player who is packing up
		}
		p.flush()
	}
}

// talking reports whether the room still listens.
func (p *Peer[W, I]) talking() bool { return p.line.state == Connected && p.parting != parted }

// flush sends whatever is due.
func (p *Peer[W, I]) flush() {
	l := &p.line
	if l.state == Connecting && l.link != nil { // for a muster
		l.sentBytes += int64(p.transfers.outbox.Feed(&l.codec, l.link))
	}
	if !p.talking() {
		return
	}
	p.sendDatagram()
	if p.stream.flowing {
		p.checksums.send(l, p.game.TickRate, p.parting == packing || p.checksums.newest() == p.welcome.Ticks)
	}
	p.commands.send(l, p.welcome.CommandBudget)
	p.asks.send(l, p.welcome.Features)
	p.prepare()
	p.sendPing()
	l.sentBytes += int64(p.transfers.outbox.Feed(&l.codec, l.link))
	if p.parting == packing && (p.result != nil || !p.owesAnything()) {
		goodbye := wire.Goodbye{}
		if p.err != nil {
			goodbye.Fault = p.err.Error()
		}
		l.send(&goodbye)
		p.parting = parted
	}
}

// owesAnything reports whether leaving now would lose a command or a snapshot.
func (p *Peer[W, I]) owesAnything() bool {
	t := &p.transfers
	playing := p.err == nil && p.present(&p.stream.tick) && !p.sync.held
	return playing && len(p.commands.unapplied) > 0 || len(t.answers) > 0 || !t.outbox.Empty() || p.line.link.Backlog(wire.Bulk) > 0
}

func (p *Peer[W, I]) sendDatagram() {
	l, u := &p.line, &p.uplink
	p.hints.send(u, &p.stream)
	if u.due(l, &p.sync, &p.stream) {
		running := p.updated && l.awake-p.updatedAt < idle && p.parting == staying && p.prepared()
		u.send(l, &p.sync, &p.stream, running, p.pacer.patient() && (p.config.Spectate || p.game.Predict == nil))
	}
}
