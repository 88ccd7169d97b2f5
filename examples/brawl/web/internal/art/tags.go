package art

import (
	"math"
	"unicode/utf8"

	"github.com/lockstep/lockstep/examples/brawl"
)

// tag is the room that a name takes, in pixels.
type tag struct {
	foot          vec // the middle of its lower edge
	width, height float64
}

// above returns the tag, raised until it is clear of some others.
func (t tag) above(others []tag) tag {
	for range others { // a step up may lead into one that it was clear of
		for _, o := range others {
			if 2*math.Abs(t.foot.X-o.foot.X) < t.width+o.width && t.foot.Y < o.foot.Y+o.height && o.foot.Y < t.foot.Y+t.height {
				t.foot.Y = o.foot.Y + o.height
			}
		}
	}
	return t
}

// drawTags puts a name over each fighter, and stacks those that would overlap. The
// players at this screen come first, so that theirs stay at their heads.
func (s *Scene) drawTags(p *Picture, shot Shot) {
	c, placed := &s.camera, make([]tag, 0, brawl.Seats)
	size := clamp(c.zoom/4, 11, 17)
	for _, mine := range [...]bool{true, false} {
		for slot := range s.figures {
			f, g := &shot.World.Fighters[slot], &s.figures[slot]
			if !f.OnStage() || shot.Mine[slot] != mine {
				continue
			}
			on := c.lens(1).TransformPoint(g.at)
			if on.X < 0 || on.X > c.screen.Size.X || on.Y < 0 || on.Y > c.screen.Size.Y {
				drawPointer(p, f, on, c.screen)
				continue
			}
			// Only the page knows its font, so the width is a generous guess.
			name, head := Name(f), xy(on.X, 1.15*c.zoom-on.Y)
			t := tag{head, size * (0.75*float64(utf8.RuneCountInString(name)) + 0.5), 1.2 * size}
			t.foot.X = clamp(head.X, t.width/2, c.screen.Size.X-t.width/2)
			if mine {
				p.solid("M0 0L.5 .6H-.5Z", cream, 0.14, at(head, 0, size))
				t.height += 0.7 * size
			}
			t = t.above(placed)
			placed = append(placed, t)
			g.tagLift = lerp(g.tagLift, t.foot.Y-head.Y, ease(25, c.screen.Elapsed))
			p.write(name, colourOf(f).mix(white, 0.45), xy(t.foot.X, head.Y+g.tagLift+t.height-0.6*size), size)
		}
	}
}

// drawPointer shows at the screen's edge where a fighter is.
func drawPointer(p *Picture, f *brawl.Fighter, on vec, screen Screen) {
	const radius = 17
	edge := xy(clamp(on.X, 2*radius, screen.Size.X-2*radius), -clamp(on.Y, screen.From.Y+2*radius, screen.To.Y-2*radius))
	p.solid("M.6 .7L1.6 0L.6-.7Z", cream, 0.12, at(edge, math.Atan2(-on.Y-edge.Y, on.X-edge.X), radius))
	p.solid(disc, cream, 0.12, at(edge, 0, radius))
	drawBody(p, f, pose{}, at(add(edge, xy(0, -0.8), radius), 0, 1.1*radius))
}

// Name returns what a fighter is called.
func Name(f *brawl.Fighter) string {
	if name := f.Name.String(); name != "" {
		return name
	} else if f.Bot {
		return "Bot"
	}
	return "Player"
}
