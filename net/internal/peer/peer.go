// Package peer is the client's side of a match, as a state machine: the driver
// brings the time, the bytes and the player's input, and the peer writes to a
// link. It keeps pace with the room, runs the rollback session, and deals with
// commands, snapshots and lost connections.
//
// A Peer is not safe for concurrent use. Only Update runs the game or changes
// a world, so the game may draw while the driver calls the other methods.
package peer

import (
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// State is that of the connection.
type State uint8

// The states.
const (
	Connecting   State = iota // waiting for a welcome
	Connected                 // welcomed
	Reconnecting              // the driver should dial again, and call Connect
	Closed                    // for good: see Err and Result
)

// farewell bounds the wait for a polite end.
const farewell = 3 * time.Second

// Peer is one player or spectator of one match.
type Peer[W any, I comparable] struct {
	game     sim.Game[W, I]
	identity match.Game
	inputs   *bind.Codec[I]
	config   Config

	state   State
	link    wire.Link
	err     error
	now     time.Duration
	heardAt time.Duration
	linkAt  time.Duration
	joined  bool // it has been welcomed at least once
	welcome wire.Welcome
	result  *wire.Result

	admitted int64 // the room's newest tick at the first welcome

	leaving     bool
	leavingAt   time.Duration
	saidGoodbye bool

	session  *rollback.Session[W, I] // made by the first Update after the welcome
	watchers []rollback.Watcher[W]
	hasWorld bool  // the session is of this match, at some tick
	loadedAt int64 // the tick from which it started
	begun    bool  // a world has been shown
	typed    sim.Tick[I]

	unloadable error // why the latest snapshot was declined, if it was

	stream    stream
	sync      clockSync
	pacer     pacer
	latch     latch
	uplink    uplink
	checksums checksums
	commands  commands
	transfers transfers
	pause     *wire.Pause // a wish that waits for a connection

	events, told []Event
	stats        Stats
	stalled      wire.Position
	codec        wire.Codec
	buf          []byte
}

// New returns a peer that waits for Connect.
func New[W any, I comparable](g sim.Game[W, I], c Config) (*Peer[W, I], error) {
	runner, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	codec, err := bind.NewCodec[I]()
	if err != nil {
		return nil, err
	}
	return &Peer[W, I]{
		game: g, identity: runner.Game, inputs: codec, config: c.withDefaults(g.TickRate),
		welcome: wire.Welcome{Slot: -1}, latch: newLatch(codec.Fields()),
	}, nil
}

// Connect says hello on a new connection.
func (p *Peer[W, I]) Connect(now time.Duration, link wire.Link) {
	p.setTime(now)
	if p.state == Closed {
		link.Close(wire.Left, "")
		return
	}
	if p.link != nil {
		p.lose(errors.New("the connection was replaced"))
	}
	if !p.joined {
		p.heardAt = p.now
	}
	p.state, p.link, p.linkAt = Connecting, link, p.now
	c := &p.config
	p.send(&wire.Hello{
		Game: p.identity, Platform: c.Platform, Room: c.Room, Token: c.Token, Wish: c.Wish,
		Spectate: c.Spectate, Delay: c.SpectatorDelay, Reports: c.Hooks.Report != nil,
		Secret: p.welcome.Secret, Confirmed: p.stream.tick.Number, Checked: p.checksums.rewind(),
	})
}

func (p *Peer[W, I]) takeWelcome(w *wire.Welcome) *wire.Error {
	old := &p.welcome
	switch {
	case p.state != Connecting:
		return wire.Errorf(wire.Protocol, "a second welcome")
	case (w.Slot < 0) != p.config.Spectate:
		return wire.Errorf(wire.Protocol, "the server gave the client another role")
	case !p.joined:
		p.admitted = w.Newest
		p.stream = newStream(wire.Shape{Slots: w.Setup.Slots, InputSize: p.identity.InputSize})
	case w.Slot != old.Slot || w.Setup.Seed != old.Setup.Seed || w.Setup.Slots != old.Setup.Slots || string(w.Setup.Settings) != string(old.Setup.Settings):
		return wire.Errorf(wire.Gone, "the room now holds another match")
	default:
		p.stats.Reconnects++
		p.tell(Reconnected, p.stream.tick.Number, w.Slot)
	}
	p.state, p.joined, p.welcome = Connected, true, *w
	p.stream.reconnect(w.Newest, !w.Snapshot)
	p.sync, p.transfers = clockSync{rate: p.game.TickRate, seq: p.sync.seq}, transfers{}
	p.uplink.acked = 0
	if err := p.commands.reconnect(w); err != nil {
		return err
	}
	p.flush()
	return nil
}

// Disconnected says that the link has ended: with a *wire.Error if the server
// closed it with a code.
func (p *Peer[W, I]) Disconnected(now time.Duration, err error) {
	if p.setTime(now); p.state == Closed {
		return
	}
	p.link = nil
	var closed *wire.Error
	switch errors.As(err, &closed); {
	case p.result != nil || p.leaving:
		p.state = Closed
	case closed != nil && closed.Code == wire.Diverged && p.unloadable != nil:
		p.state, p.err = Closed, wire.Errorf(wire.Diverged, "%s: %v", closed.Reason, p.unloadable)
	case !p.joined, closed != nil && closed.Code != wire.Timeout:
		p.state, p.err = Closed, err
	default:
		p.lose(err)
	}
}

// lose gives up on the link, but not on the match.
func (p *Peer[W, I]) lose(cause error) {
	if p.link != nil {
		p.link.Close(wire.Timeout, wire.Reason(fmt.Sprint(cause)))
	}
	if p.state == Connected {
		p.tell(Disconnected, p.stream.tick.Number, p.welcome.Slot)
	}
	p.state, p.link, p.transfers = Reconnecting, nil, transfers{}
}

// close ends everything at once. A nil error is a normal end.
func (p *Peer[W, I]) close(code wire.Code, err error) {
	if p.link != nil {
		reason := ""
		if err != nil {
			reason = wire.Reason(err.Error())
		}
		p.link.Close(code, reason)
	}
	p.state, p.link = Closed, nil
	if p.err == nil {
		p.err = err
	}
}

// Leave says goodbye once the player's commands have their ticks and the
// room has what it asked for. Keep calling Poll until the state is Closed.
func (p *Peer[W, I]) Leave(now time.Duration) {
	if p.setTime(now); !p.leaving {
		p.leaving, p.leavingAt = true, p.now
		p.latch.release()
	}
	p.Poll(now)
}

// Poll does what is due when the game is not calling Update.
func (p *Peer[W, I]) Poll(now time.Duration) {
	p.setTime(now)
	silence, timeout := p.now-p.heardAt, p.config.Timeout
	switch {
	case p.state == Closed, !p.joined && p.link == nil && !p.leaving:
	case p.leaving && (p.state != Connected || p.now-p.leavingAt > farewell):
		p.close(wire.Left, nil)
	case silence > timeout && p.result != nil:
		p.close(wire.Done, nil)
	case silence > timeout:
		p.close(wire.Timeout, wire.Errorf(wire.Timeout, "the server has not answered for %v", timeout))
	case p.joined && p.link != nil && min(silence, p.now-p.linkAt) > p.welcome.Timeout:
		p.lose(fmt.Errorf("the client heard nothing for %v", p.welcome.Timeout))
	default:
		if p.leaving && !p.saidGoodbye && p.err == nil {
			p.pace(p.now) // the others must not wait for a player who is packing up
		}
		p.flush()
	}
}

func (p *Peer[W, I]) setTime(now time.Duration) { p.now = max(p.now, now) }

// State returns that of the connection.
func (p *Peer[W, I]) State() State { return p.state }

// Err returns why the peer has stopped, or nil.
func (p *Peer[W, I]) Err() error { return p.err }

// Slot returns the player's slot: -1 for a spectator, and before the welcome.
func (p *Peer[W, I]) Slot() int { return p.welcome.Slot }

// Game returns the game's identity.
func (p *Peer[W, I]) Game() match.Game { return p.identity }

// Setup returns what the welcome said of the match.
func (p *Peer[W, I]) Setup() match.Setup { return p.welcome.Setup }

// Result returns how the match ended, if the room has said so.
func (p *Peer[W, I]) Result() (wire.Result, bool) {
	if p.result == nil {
		return wire.Result{}, false
	}
	return *p.result, true
}

// Pause asks the room to pause the match.
func (p *Peer[W, I]) Pause() { p.wishPause(true) }

// Resume asks the room to end a pause, whoever began it.
func (p *Peer[W, I]) Resume() { p.wishPause(false) }

func (p *Peer[W, I]) wishPause(on bool) {
	if !p.config.Spectate {
		p.pause = &wire.Pause{On: on}
	}
}

// SetDelay changes Config.Delay and Config.MaxDelay. The picture slews to it.
func (p *Peer[W, I]) SetDelay(delay, maxDelay int) error {
	if err := checkDelay(delay, maxDelay); err != nil {
		return err
	}
	p.config.Delay, p.config.MaxDelay = delay, maxDelay
	return nil
}

// Watch shows w every tick that is simulated from now on.
func (p *Peer[W, I]) Watch(w rollback.Watcher[W]) {
	if p.session != nil {
		p.session.Watch(w)
	} else {
		p.watchers = append(p.watchers, w)
	}
}

// Stats returns the counters and the estimates.
func (p *Peer[W, I]) Stats() Stats {
	s := p.stats
	s.RoundTrip, s.Jitter, s.Loss = p.sync.roundTrip, p.sync.jitter, p.sync.loss()
	s.Delay = int((p.pacer.delay + wire.Tick/2).Floor())
	s.Confirmed, s.Agreed = p.stream.tick.Number, p.checksums.agreed
	s.StalledTicks = p.stalled.Ceil()
	return s
}

func (p *Peer[W, I]) tell(kind EventKind, tick int64, slot int) {
	p.events = append(p.events, Event{kind, tick, slot})
}

func (p *Peer[W, I]) send(m wire.Message) { p.stats.SentBytes += int64(p.codec.Send(p.link, m)) }

// present reports whether this player takes part in a tick. On those before its
// admission, the slot was somebody else's.
func (p *Peer[W, I]) present(t *match.Tick) bool {
	return p.welcome.Slot >= 0 && t.Number > p.admitted && t.Present>>p.welcome.Slot&1 != 0
}
