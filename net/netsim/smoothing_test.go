package netsim

import (
	"math"
	"testing"
	"time"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/view"
)

const (
	runners     = 4
	runnerSpeed = 60 // units a second, which is 1 a tick
)

// track has runners who reach their top speed in any direction at once, so that
// a wrong guess is as wrong as it can be.
type track struct {
	Entities ecs.Entities
	Space    transform.Space2
	Runners  [runners]ecs.Entity
}

// The input is 0 to stand, or one of eight directions.
var race = sim.Game[track, uint8]{
	Name: "race", Version: "1", TickRate: 60,
	Init: func(w *track, _ sim.Match) {
		for i := range w.Runners {
			w.Runners[i] = w.Entities.Spawn()
			w.Space.Locals.Put(w.Runners[i], transform.Identity2())
		}
		w.Space.Propagate()
	},
	Step: func(w *track, t *sim.Tick[uint8]) {
		for i, p := range t.Players {
			if p.Input > 0 {
				at, _ := w.Space.Locals.Get(w.Runners[i])
				at.Translation = at.Translation.Add((fixed.Turn / 8 * fixed.Angle(p.Input)).Direction())
				w.Space.Locals.Put(w.Runners[i], at)
			}
		}
		w.Space.Propagate()
	},
}

func runnerAt(w *track, slot int) (view.Vector2, bool) {
	local, ok := w.Space.Locals.Get(w.Runners[slot])
	return view.FromVector2(local.Translation), ok
}

func apart(a, b view.Vector2) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// screen draws one client's frames with and without smoothing, and counts.
type screen struct {
	t      *testing.T
	space  *view.Smoother2[track]
	points *view.PointSmoother[track, int, view.Vector2]

	lastAt, correctedAt time.Duration
	seen                bool
	plain, smooth       [runners]view.Vector2
	offsets             [runners]float64 // in the frame of the last rollback

	plainJumps, smoothJumps, calmFrames int
}

// look precedes a frame, so it has the one before.
func (s *screen) look(c *Control[track, uint8]) {
	s.space.Update(c.Drawn())
	s.points.Update(c.Drawn())
	previous, current, factor, correction, at := c.Drawn()
	now := at.Sub(time.Time{})
	if current == nil {
		return
	}
	if correction.Depth > 0 {
		s.correctedAt = now
	}
	calm := s.correctedAt == 0 || now-s.correctedAt >= 263*ms
	if calm && s.correctedAt > 0 {
		s.calmFrames++
	}
	blend := view.Blend2{Previous: &previous.Space, Current: &current.Space, Factor: factor}
	jump := 2 * runnerSpeed * (now - s.lastAt).Seconds()
	for slot, e := range current.Runners {
		plain, _ := blend.Global(e)
		smooth, _ := s.space.Global(e)
		if point, _ := s.points.Position(slot); apart(point, smooth.Origin) > 1e-6 {
			s.t.Fatalf("at %v the smoothers draw runner %d at %v and at %v", now, slot, point, smooth.Origin)
		}
		if calm && (smooth != plain || s.points.Offset(slot) != view.Vector2{}) {
			s.t.Fatalf("%v after a rollback runner %d is %v off", now-s.correctedAt, slot, apart(smooth.Origin, plain.Origin))
		}
		if off := apart(smooth.Origin, plain.Origin); correction.Depth > 0 {
			s.offsets[slot] = off
		} else if now-s.correctedAt >= 250*ms && off > 0.05*s.offsets[slot] {
			s.t.Fatalf("after %v an offset of %v is still %v", now-s.correctedAt, s.offsets[slot], off)
		}
		if s.seen {
			s.plainJumps += int(bit(apart(plain.Origin, s.plain[slot]) > jump))
			s.smoothJumps += int(bit(apart(smooth.Origin, s.smooth[slot]) > jump))
		}
		s.plain[slot], s.smooth[slot] = plain.Origin, smooth.Origin
	}
	s.seen, s.lastAt = true, now
}

// A jump is a move between two frames at more than twice the top speed.
func TestSmoothingHidesTheJumpsOfRollbacks(t *testing.T) {
	for _, fps := range []int{30, 60, 144} {
		config := Config[track, uint8]{Seed: 1, Ticks: 1800}
		var screens [runners]screen
		for i := range screens {
			s := &screens[i]
			s.t = t
			s.space = view.NewSmoother2(func(w *track) *transform.Space2 { return &w.Space }, runnerSpeed)
			s.points = view.NewPointSmoother(runnerAt, runnerSpeed)
			var held uint8
			var until time.Duration
			config.Clients = append(config.Clients, Client[track, uint8]{
				Link: Link{RTT: 80 * ms, Jitter: 10 * ms, Loss: 0.01}, FrameRate: fps,
				Play: func(c *Control[track, uint8]) uint8 {
					s.look(c)
					if c.Now() >= until {
						held, until = uint8(c.Rand().IntN(9)), c.Now()+time.Duration(100+c.Rand().IntN(600))*ms
					}
					return held
				},
			})
		}
		res, err := Run(race, config)
		if err != nil {
			t.Fatal(err)
		}
		var plain, smooth, calm int
		for _, s := range screens {
			plain, smooth, calm = plain+s.plainJumps, smooth+s.smoothJumps, calm+s.calmFrames
		}
		t.Logf("%d fps: %d jumps without smoothing and %d with it; rollbacks are %.1f ticks deep; %d frames are 263 ms after the last",
			fps, plain, smooth, depth(res.Clients[0]), calm)
		if plain < 200 || calm < 50 || 10*smooth > plain {
			t.Errorf("%d fps: smoothing must remove 90%% of at least 200 jumps, and be over in at least 50 frames", fps)
		}
	}
}
