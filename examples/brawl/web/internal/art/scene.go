package art

import (
	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/view"
)

// Places says where entities are between two ticks. A view.Smoother2 does, and so does a view.Blend2.
type Places interface {
	Global(ecs.Entity) (view.Matrix3, bool)
}

// Shot is what to draw on one frame.
type Shot struct {
	World  *brawl.World
	Places Places
	// Time is the game's, in seconds. Sparks and limbs go by it, so they slow down and stop with the game.
	Time float64
	// Mine has the fighters who are played at this screen, and Follow those whom the camera
	// frames. Without any, it frames all.
	Mine, Follow [brawl.Seats]bool
	Tags         bool // show the names
	Party        bool // celebrate the winner
}

// Screen is the canvas on one frame. Its lengths are CSS pixels.
type Screen struct {
	Size     view.Vector2
	From, To view.Vector2 // the corners of the part that no menu or control covers
	Elapsed  float64      // real seconds since the last frame
	Calm     bool         // the player wants no shaking
}

// Scene draws a match. It holds what lasts from frame to frame and is no part of the
// world. The zero value is ready.
type Scene struct {
	now     float64
	camera  camera
	figures [brawl.Seats]figure
	sparks  []spark
}

// Draw replaces the picture.
func (s *Scene) Draw(p *Picture, shot Shot, screen Screen) {
	w, dt := shot.World, clamp(shot.Time-s.now, 0, 0.1)
	s.now = shot.Time
	for slot := range s.figures {
		s.figures[slot].follow(&w.Fighters[slot], shot.Places, dt)
	}
	s.camera.frame(s.subjects(shot), shot.Follow != [brawl.Seats]bool{}, screen)
	s.age(dt)

	p.Marks, p.opacity = p.Marks[:0], 1
	theme := themeOf(w.Settings.Stage)
	theme.drawBackdrop(p, &s.camera, s.now)
	p.lens = s.camera.lens(1)
	theme.drawThings(p, shot)
	for slot := range s.figures {
		if f := &w.Fighters[slot]; shot.Party && int(w.Winner) == slot {
			s.figures[slot].cheer(p, f, s.now)
		} else if f.OnStage() {
			s.figures[slot].draw(p, f, s.now+float64(slot))
		}
	}
	s.drawSparks(p)

	p.lens = view.Matrix3{X: xy(1, 0), Y: xy(0, -1)} // pixels, with y up as everywhere here
	if shot.Tags {
		s.drawTags(p, shot)
	}
	if shot.Party {
		drawConfetti(p, screen.Size, s.camera.clock)
	}
}

func (s *Scene) subjects(shot Shot) (all []subject) {
	for slot := range s.figures {
		f := &shot.World.Fighters[slot]
		// The camera stays with a player's knock-out until the player is back.
		matters := f.OnStage() || shot.Mine[slot] && f.Lives > 0
		if shot.Follow[slot] || matters && shot.Follow == [brawl.Seats]bool{} {
			all = append(all, subject{s.figures[slot].at, shot.Mine[slot]})
		}
	}
	return all
}
