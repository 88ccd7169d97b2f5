package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/replays"
)

const (
	slowest, fastest = 1.0 / 8, 16.0
	// workTime is how long a frame may simulate, so that keys work during a long seek.
	workTime = frameTime
	// longestFrame bounds what is made up for after the process stood still.
	longestFrame = 250 * time.Millisecond
)

type player = replays.Player[arena.World, arena.Input]

// Replay is the [Scene] of a recorded match, or of the past of a running one.
type Replay struct {
	player *player
	cut    bool // the file is cut short
	live   bool // the match goes on after the last tick
	bursts bursts

	paused bool
	speed  float64
	blend  float64   // how far the picture is from the previous world to the current
	goal   int64     // the player's tick, except during a seek
	shown  time.Time // of the last frame

	mismatch *replays.MismatchError // the earliest that was seen
	fault    error                  // the first that stopped the player
	alert    string                 // shown until the next key
}

// NewReplay returns the scene of a file, which the caller closes. It refuses a
// replay of anything but this version of arena.
func NewReplay(f *replays.File) (*Replay, error) {
	player, err := replays.NewPlayer(f, arena.Game)
	if err != nil {
		return nil, err
	}
	info := f.Info()
	if info.Cut && info.LastTick == info.FirstTick {
		return nil, errors.New("the file is cut short before its first tick")
	}
	player.SetKeepBytes(playback.DefaultKeepBytes)
	return &Replay{player: player, cut: info.Cut, speed: 1, blend: 1, goal: player.Tick()}, nil
}

// Err returns what was found wrong while playing: a [*replays.MismatchError],
// or else the first error that stopped the player.
func (r *Replay) Err() error {
	if r.mismatch != nil {
		return r.mismatch
	}
	return r.fault
}

func (r *Replay) press(k key, _ time.Time) {
	first, last := r.player.Span()
	r.alert = ""
	switch k {
	case ' ', 'p':
		r.paused = !r.paused
		if r.ended() && !r.live {
			r.paused, r.goal = false, first
		}
	case '.':
		r.paused, r.goal = true, r.goal+1
	case ',':
		r.paused, r.goal = true, r.goal-1
	case '+', '=', special(tcell.KeyUp):
		r.speed = min(r.speed*2, fastest)
	case '-', special(tcell.KeyDown):
		r.speed = max(r.speed/2, slowest)
	case special(tcell.KeyRight):
		r.goal += seconds(5)
	case special(tcell.KeyLeft):
		r.goal -= seconds(5)
	case special(tcell.KeyPgDn):
		r.goal += seconds(60)
	case special(tcell.KeyPgUp):
		r.goal -= seconds(60)
	case special(tcell.KeyHome):
		r.goal = first
	case special(tcell.KeyEnd):
		r.goal = last
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		r.goal = first + int64(float64(last-first)*float64(k-'0')/10)
	}
	r.goal = min(max(r.goal, first), last)
}

func (r *Replay) ended() bool {
	_, last := r.player.Span()
	return r.goal >= last
}

// update never fails: after a fault the viewer can still wind back.
func (r *Replay) update(now time.Time) error {
	elapsed := min(now.Sub(cmp.Or(r.shown, now)), longestFrame)
	r.shown = now
	work, cancel := context.WithTimeout(context.Background(), workTime)
	defer cancel()

	switch {
	case r.goal == r.player.Tick()+1:
		r.blend = 1
		r.step()
	case r.goal != r.player.Tick():
		r.blend, r.bursts = 1, nil
		if err := r.player.SeekTick(work, r.goal); !errors.Is(err, context.DeadlineExceeded) {
			r.arrive(err)
		}
	default:
		r.blend += elapsed.Seconds() * r.speed * float64(arena.Game.TickRate)
		for r.blend > 1 && !r.paused && !r.ended() && work.Err() == nil {
			r.blend--
			r.step()
		}
		r.blend = min(r.blend, 1)
	}
	r.bursts.expire(r.moment().time())
	return nil
}

// step plays one tick.
func (r *Replay) step() {
	r.arrive(r.player.Step())
	for _, hit := range replays.AppendEffects(nil, r.player, arena.Hits) {
		r.bursts = append(r.bursts, burst{hit, r.goal, float64(r.goal - 1)})
	}
}

// arrive ends a move of the player, and pauses at the first sign of trouble.
func (r *Replay) arrive(err error) {
	r.goal = r.player.Tick()
	if err == io.EOF {
		err = errors.New("the file is damaged: its ticks end before its index says")
	}
	switch mismatch, ok := errors.AsType[*replays.MismatchError](err); {
	case err == nil:
	case !ok:
		r.fault = cmp.Or(r.fault, err)
		r.paused, r.alert = true, fmt.Sprintf("Cannot play past tick %d: %v", r.goal, err)
	case r.mismatch == nil:
		r.paused, r.alert = true, fmt.Sprintf("This is not the match that was recorded: %v", err)
		fallthrough
	case mismatch.Tick < r.mismatch.Tick:
		r.mismatch = mismatch
	}
}

func (r *Replay) moment() moment {
	previous, current := r.player.Worlds()
	return moment{previous, current, r.player.Tick(), r.blend}
}

func (r *Replay) draw(c *canvas) {
	drawField(c, r.moment(), arena.Nobody, r.bursts)
	drawScores(c, r.moment(), arena.Nobody)
	c.row(c.height-2, r.timeline(c.width))
	always := hints("?", "help", "q", "quit")
	pause := hints("space", "pause")
	if r.live {
		pause = hints("space", "pause", "End", "live")
	}
	c.row(c.height-1, slices.Concat(pause, hints(", .", "step", "- +", "speed", "left right", "seek"), always), slices.Concat(pause, always))

	switch _, last := r.player.Span(); {
	case r.alert != "":
		c.panel(bad, text.Line(text.Clip(r.alert, 300)))
	case r.live:
	case r.player.Tick() == last && r.cut:
		c.centre(2, line{{" The file is cut short here. ", warn}})
	case r.player.Tick() == last:
		c.centre(2, line{{" The end. Space plays it again. ", bright}})
	}
}

func (r *Replay) timeline(width int) line {
	tick := r.player.Tick()
	first, last := r.player.Span()
	state := "playing"
	switch {
	case r.goal != tick:
		state = "seeking"
	case r.ended() && !r.live:
		state = "ended"
	case r.paused:
		state = "paused"
	}
	var left, right line
	left.add(bright, " %-7s %gx ", state, r.speed)
	right.add(normal, " tick %*d of %d ", len(fmt.Sprint(last)), tick, last)
	if r.mismatch != nil {
		right.add(bad, "MISMATCH at %d ", r.mismatch.Tick)
	} else if r.cut {
		right.add(warn, "cut short ")
	}
	if width >= 2*minWidth {
		left.add(normal, " %s / %s ", clock(tick), clock(last))
	}
	bar := max(width-left.width()-right.width(), 0)
	done := int(float64(bar) * float64(tick-first) / float64(max(last-first, 1)))
	done = min(max(done, 0), bar)
	return slices.Concat(left, line{{strings.Repeat("━", done), 111}, {strings.Repeat("─", bar-done), dim}}, right)
}

func clock(tick int64) string {
	s := tick / seconds(1)
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

func (r *Replay) help() []string {
	return []string{
		"space        pause or play",
		", .          one tick back or on",
		"- +          half or twice the speed",
		"left right   5 s back or on",
		"PgUp PgDn    a minute back or on",
		"Home End     the start or the end",
		"0 to 9       0% to 90% of the way",
		"q, Esc       quit",
	}
}
