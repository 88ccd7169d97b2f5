package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
)

// Client is a player or a spectator of arena.
type Client = client.Client[arena.World, arena.Input]

// Live is the [Scene] of a match that is being played.
type Live struct {
	client   *Client
	slot     int // -1 for a spectator
	hits     *rollback.Effects[arena.World, arena.Hit]
	ready    bots.Readiness
	training *training // nil on a server
	rewind   *rewind   // nil for a player
	controls controls
	overlay  overlay
	bursts   bursts

	moment        moment
	paused, over  bool
	disconnected  bool
	progress      client.Progress
	notice        span
	now, noticeAt time.Time
}

// NewLive returns the scene of a client that has not been updated yet. The
// caller closes the client.
func NewLive(c *Client) *Live {
	l := &Live{client: c, slot: c.Slot(), hits: rollback.NewEffects(arena.Hits, rollback.All)}
	c.Watch(l.hits)
	if l.slot < 0 {
		l.rewind = newRewind(c)
	}
	return l
}

// Desync returns the tick of the first desync that the room told of, or 0.
func (l *Live) Desync() int64 { return l.overlay.desync }

func (l *Live) press(k key, at time.Time) {
	if l.training != nil {
		if notice, err := l.training.press(l.client, k); err != nil {
			l.tell(warn, err.Error())
		} else if notice != "" {
			l.tell(normal, notice)
		}
	}
	switch {
	case l.rewind != nil:
		l.rewind.press(k, at)
	case k == 'p' && l.paused:
		l.client.Resume()
	case k == 'p':
		l.client.Pause()
	default:
		l.controls.press(k, at)
	}
}

func (l *Live) update(now time.Time) error {
	l.now = now
	if l.rewind != nil {
		defer l.rewind.update(now)
	}
	inputs := []arena.Input{l.controls.input(now)}
	if l.training != nil {
		for _, bot := range l.training.bots {
			inputs = append(inputs, bot.Input(l.moment.current, l.moment.tick))
		}
	} else if l.over {
		return nil
	}
	frame, err := l.client.UpdateAll(inputs)
	if frame.Correction.Reset {
		l.bursts = nil
	}
	l.moment = moment{frame.Previous, frame.Current, frame.Tick, frame.Blend}
	l.paused, l.over = frame.Paused, frame.Over
	l.progress = l.client.Progress()
	if frame.Current == nil {
		l.ready.Keep(l.client)
	}
	l.overlay.update(l.client.Stats(), now)
	for _, e := range frame.Events {
		l.note(e)
	}
	for _, e := range l.hits.Drain() {
		l.noteHit(e)
	}
	l.bursts.expire(l.moment.time())
	return err
}

// noteHit starts a burst as soon as a hit is predicted, since a late one feels
// like lag, but puts into words only what is certain.
func (l *Live) noteHit(e rollback.Effect[arena.Hit]) {
	switch slot := int(e.Event.Slot); {
	case e.Status == rollback.Cancelled:
		l.bursts.cancel(e.Event, e.Tick)
	case l.moment.tick-e.Tick > seconds(2): // long past, for a client that is catching up
	case e.Status == rollback.Predicted:
		l.bursts = append(l.bursts, burst{e.Event, e.Tick, l.moment.time()})
	case e.Event.Kind == arena.ShipDestroyed && slot == l.slot:
		l.tell(bad, "You were destroyed")
	case e.Event.Kind == arena.ShipDestroyed:
		l.tell(slotColour(slot), slotName(slot)+" was destroyed")
	}
}

var doings = map[client.EventKind]string{
	client.Joined: "joined", client.Left: "left", client.Dropped: "lost the connection", client.Rejoined: "is back",
}

func (l *Live) note(e client.Event) {
	switch e.Kind {
	case client.Disconnected, client.Reconnected:
		l.disconnected = e.Kind == client.Disconnected
	case client.Desynced:
		l.overlay.desync = cmp.Or(l.overlay.desync, e.Tick)
	case client.Repaired:
		l.tell(warn, "Your world differed, and was replaced by the agreed one")
	case client.Refused:
		l.tell(warn, "Refused: "+e.Text)
	}
	if doing, ok := doings[e.Kind]; ok && e.Slot != l.slot && e.Tick > 1 {
		l.tell(slotColour(e.Slot), slotName(e.Slot)+" "+doing)
	}
}

func (l *Live) tell(c colour, notice string) {
	l.notice, l.noticeAt = span{" " + notice + " ", c}, l.now
}

func (l *Live) draw(c *canvas) {
	if l.rewind != nil && l.rewind.replay != nil {
		l.rewind.replay.draw(c)
		return
	}
	drawField(c, l.moment, l.slot, l.bursts)
	drawScores(c, l.moment, l.slot)
	if l.training != nil {
		c.row(c.height-2, line{{fmt.Sprintf("offline, tick %d, speed %g", l.moment.tick, trainingSpeeds[l.training.speed]), dim}})
	} else {
		c.row(c.height-2, l.overlay.lines()...)
	}
	c.row(c.height-1, l.footer()...)

	if l.now.Sub(l.noticeAt) < 2*time.Second {
		c.centre(2, line{l.notice})
	}
	if l.flies() && l.controls.lastAt.IsZero() {
		c.centre(c.height-5, line{{" You are white. Tap an arrow to fly. ", bright}})
		c.centre(c.height-4, line{{" Your gun aims and fires by itself.  ", normal}})
	}
	switch {
	case l.over:
		result := l.client.Result()
		c.panel(bright, fmt.Sprintf("The match is over after %d ticks: %s.", result.Ticks, Ending(result)), "Press q to quit.")
	case l.disconnected:
		c.panel(bad, "The connection is lost. Trying to resume.")
	case l.progress.Stage != "":
		c.panel(dim, "Getting into the match: "+Joining(l.progress)+".")
	case l.moment.current == nil:
		c.panel(dim, "Waiting for the match to start.")
	case l.paused && l.slot < 0:
		c.panel(warn, "A player has paused the match.")
	case l.paused:
		c.panel(warn, "Paused for everyone. Press p to resume.")
	}
}

// Ending says why a match ended, in words that are safe to print.
func Ending(r client.Result) string { return cmp.Or(text.Line(r.Reason), string(r.Outcome)) }

// Joining says how far a join has come.
func Joining(p client.Progress) string {
	if p.Total == 0 {
		return string(p.Stage)
	}
	return fmt.Sprintf("%s, %d%%", p.Stage, 100*p.Done/p.Total)
}

// flies reports whether the viewer has a ship.
func (l *Live) flies() bool { return l.slot >= 0 && l.slot < arena.MaxShips && l.moment.current != nil }

func (l *Live) footer() []line {
	always := hints("?", "help", "q", "quit")
	if !l.flies() {
		role := append(line{{"watching", normal}}, hints("space", "pause", "left", "rewind")...)
		if l.slot >= 0 {
			role = line{{fmt.Sprintf("in slot %d", l.slot), normal}}
		}
		return []line{slices.Concat(role, always), always}
	}
	ship := &l.moment.current.Ships[l.slot]
	status, dash, gun := health(ship, bad), hints("space", "dash"), hints("f", "gun on ")
	if ship.Recharge == 0 {
		dash[1].colour = good
	}
	if l.controls.holdFire {
		gun[1] = span{" gun off", warn}
	}
	return []line{
		slices.Concat(status, hints("arrows", "fly", "x", "stop"), dash, gun, hints("p", "pause"), always),
		slices.Concat(status, dash, always),
	}
}

func (l *Live) help() []string {
	rules := []string{
		fmt.Sprintf("A ship scores %d and a rock 1; %d wins the round.", arena.KillScore, arena.RoundScore),
		"Shields turn bullets back.",
		"(+) repairs a ship and (3) triples its shots.",
	}
	if l.slot < 0 {
		return slices.Concat(new(Replay).help(), []string{""}, rules)
	}
	keys := []string{
		"arrows, wasd  fly that way until the next key",
		"two at once   fly diagonally; so do 7 9 1 3",
		"x             stop",
		"space         dash",
		"f             gun off or on",
		"p             pause or resume",
		"q, Esc        quit",
	}
	if l.training != nil {
		keys = append(keys, trainingHelp...)
	}
	return slices.Concat(keys, []string{""}, rules)
}
