// Package client plays or watches a match, on a server or without one.
//
// A game calls [Dial] or [Local] once, and then [Client.Update] for every frame
// that it draws. The client keeps the pace, predicts, rolls back, compares checksums,
// records, and resumes its slot after a lost connection. Drawing is left to the
// game and package view.
package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// Client is one player or spectator. Its methods are safe for concurrent use,
// but the worlds of a [Frame] belong to the goroutine that calls Update.
type Client[W any, I comparable] struct {
	driver *driver
	peer   engine[W, I] // guarded by the driver's lock, as is the rest
	events []Event

	roster   Roster
	rosterOf *peer.Roster
}

// engine plays the match: a *peer.Peer, or a *peer.Solo without a server.
type engine[W any, I comparable] interface {
	described
	Update(now time.Duration, in ...I) (peer.Frame[W], error)
	Watch(w rollback.Watcher[W])
	Slot() int
	Slots() []int
	Stats() peer.Stats
	Roster() *peer.Roster
	Result() (r wire.Result, over bool)
	Save() (*match.Save, error)

	Send(player int, command []byte) error
	Pause()
	Resume()
	SetDelay(delay, maxDelay int) error
	SetReady(ready bool) error
	SetProfile(player int, claimed string) error
	SetSettings(settings []byte) error
	SetSpeed(speed wire.Speed) error
	Start() error
	Say(text string, to ...int) error
	Rematch() error
}

// Dial joins a room of the server at url, and returns when the server has given
// it a place there. The match may start much later. ctx bounds only the dial.
//
// A server that answers and refuses gives an [*Error]. Dial itself gives up
// after 4 s without any answer on a transport, and after 15 s in all.
func Dial[W any, I comparable](ctx context.Context, url string, g sim.Game[W, I], cfg Config) (*Client[W, I], error) {
	return dial(ctx, url, g, cfg, false)
}

func dial[W any, I comparable](ctx context.Context, url string, g sim.Game[W, I], cfg Config, look bool) (*Client[W, I], error) {
	u, err := link.ParseURL(url)
	if err != nil {
		return nil, err
	}
	d, err := newDriver(&cfg, g.Name)
	if err != nil {
		return nil, err
	}
	cfg.dialed = u.Address
	first, err := d.wayTo(u.String())
	if err != nil {
		return nil, err
	}
	settings, err := peerConfig(d, g, &cfg, wire.MaxLocalPlayers)
	if err != nil {
		return nil, err
	}
	settings.URL, settings.Suggests, settings.Look = first.url, cfg.NextServer != nil, look
	p, err := peer.New(g, settings)
	if err != nil {
		return nil, err
	}
	if err := d.start(ctx, p, first); err != nil {
		return nil, fmt.Errorf("join %s: %w", u.Address, err)
	}
	return &Client[W, I]{driver: d, peer: p}, nil
}

// Update advances the match to the present and returns what to draw. Call it
// once per drawn frame, at any rate, with the player's current input. It never
// waits for the network.
//
// An error ends the client's part in the match: it is an [*Error] if the server
// closed the connection or stayed silent, or if the match ended on a tick or a
// world that this client does not have. It is a [*sim.PanicError] if the game
// panicked on a confirmed tick. The normal end is [Frame.Over].
func (c *Client[W, I]) Update(in I) (Frame[W], error) { return c.UpdateAll([]I{in}) }

// UpdateAll is [Client.Update] with an input for each local player, in the order of
// [Client.LocalSlots]. Players beyond the end of in press nothing.
func (c *Client[W, I]) UpdateAll(in []I) (Frame[W], error) {
	c.driver.lock()
	defer c.driver.unlock()
	f, err := c.peer.Update(c.driver.now(), in...)
	c.events = c.events[:0]
	for _, e := range f.Events {
		c.events = append(c.events, publicEvent(e))
	}
	return Frame[W]{
		Previous: f.Previous, Current: f.Current, Blend: f.Blend, Tick: f.Tick,
		Paused: f.Paused, Over: f.Over, Events: c.events, Correction: f.Correction,
	}, public(err)
}

// Send copies a command and has it applied exactly once, on the same tick for
// everyone, also across a lost connection. It returns [ErrBudget] if too much of
// this player's is still on its way, and another error if the command can never
// be sent.
func (c *Client[W, I]) Send(command []byte) error { return c.SendFor(0, command) }

// SendFor is [Client.Send] for one of the local players. local is its index in
// [Client.LocalSlots], and not its slot.
func (c *Client[W, I]) SendFor(local int, command []byte) error {
	return c.ask(func() error { return c.peer.Send(local, command) })
}

// Pause asks the room to pause the match for everyone. The request outlasts a lost
// connection. If the room will not, a [Refused] event says why.
//
// In a local match at speed 0, the next Update pauses or resumes without a tick. The game's
// Step then hears of the pause only if [Client.Step] is called during it.
func (c *Client[W, I]) Pause() {
	c.driver.lock()
	defer c.driver.unlock()
	c.peer.Pause()
}

// Resume asks the room to end a pause, whoever began it.
func (c *Client[W, I]) Resume() {
	c.driver.lock()
	defer c.driver.unlock()
	c.peer.Resume()
}

// SetDelay changes Config.Delay and Config.MaxDelay during the match.
func (c *Client[W, I]) SetDelay(delay, maxDelay int) error {
	c.driver.lock()
	defer c.driver.unlock()
	return c.peer.SetDelay(delay, maxDelay)
}

// Watch has w told of the ticks that Update simulates from now on. See
// [rollback.NewEffects].
func (c *Client[W, I]) Watch(w rollback.Watcher[W]) {
	c.driver.lock()
	defer c.driver.unlock()
	c.peer.Watch(w)
}

// Slot returns the player's index in sim.Tick.Players, or -1 for a spectator.
func (c *Client[W, I]) Slot() int {
	c.driver.lock()
	defer c.driver.unlock()
	return c.peer.Slot()
}

// LocalSlots returns the slot of each of this machine's players, in the order of
// Config.Profiles. Slot is the first.
func (c *Client[W, I]) LocalSlots() []int {
	c.driver.lock()
	defer c.driver.unlock()
	return c.peer.Slots()
}

// Match returns what Init gets. In a lobby its settings can still change, and it has
// no profiles yet.
func (c *Client[W, I]) Match() sim.Match {
	c.driver.lock()
	defer c.driver.unlock()
	return bind.Match(c.peer.Setup())
}

// Stats returns the figures for an overlay. It does not allocate.
func (c *Client[W, I]) Stats() Stats {
	d := c.driver
	d.lock()
	defer d.unlock()
	p := c.peer.Stats()
	s := Stats{
		Transport: d.transport, RoundTrip: p.RoundTrip, Jitter: p.Jitter, Loss: p.Loss, Delay: p.Delay, DirectPeers: p.DirectPeers,
		Tick: p.Tick, Confirmed: p.Confirmed, Verified: p.Verified, Agreed: p.Agreed, Checksum: p.Checksum,
		Rollbacks: p.Rollbacks, RollbackDepth: p.Depth, MaxRollbackDepth: p.MaxDepth,
		StalledTicks: p.StalledTicks, Inputs: p.Inputs, LateInputs: p.LateInputs,
		Desyncs: p.Desyncs, Repairs: p.Repairs, Reconnects: p.Reconnects, Moves: p.Moves,
		SentBytes: p.SentBytes, ReceivedBytes: p.ReceivedBytes,
	}
	if p.Rollbacks > 0 {
		s.MeanRollbackDepth = float64(p.RolledBack) / float64(p.Rollbacks)
	}
	if d.heard > 0 {
		s.LastHeard = d.epoch.Add(d.heard)
	}
	if sent, received, known := d.traffic(); known {
		s.SentBytes, s.ReceivedBytes = sent, received
	}
	return s
}

// Progress returns how far the client is with joining a running match, or with
// getting back into it, for a progress bar.
func (c *Client[W, I]) Progress() Progress {
	c.driver.lock()
	defer c.driver.unlock()
	p := c.peer.Stats().Progress
	return Progress{Stage: stages[p.Stage], Done: p.Done, Total: p.Total}
}

// Result returns how the match ended. Until [Frame.Over] its Outcome is empty.
// Its files may be unfinished or unnamed until Close has returned.
func (c *Client[W, I]) Result() Result {
	d := c.driver
	d.lock()
	defer d.unlock()
	r := Result{Replay: d.files.Replay()}
	end, over := c.peer.Result()
	if over {
		r.Outcome, r.Reason = Outcome(end.Outcome.String()), end.Reason
	}
	r.Ticks, r.Agreed, r.Checksum = end.Tick, end.Agreed, end.Checksum
	for _, desync := range end.Desyncs {
		r.Desyncs = append(r.Desyncs, Desync{Tick: desync.Tick, Slots: slices.Clone(desync.Slots), Report: d.files.ReportOf(desync.Tick)})
	}
	return r
}

// Close leaves the match. It waits up to 3 s for the player's last commands and
// any evidence of a desync to reach the server. When it returns, the client's
// files are whole and its goroutines are gone. Its error is that of recording.
func (c *Client[W, I]) Close() error { return c.driver.close() }

// dialTimeout bounds a dial that is answered but never welcomed.
const dialTimeout = 15 * time.Second
