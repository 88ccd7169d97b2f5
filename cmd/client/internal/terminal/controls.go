package terminal

import (
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/examples/arena"
)

const (
	chordTime   = 80 * time.Millisecond  // two keys within it were pressed together
	repeatDelay = 700 * time.Millisecond // the longest before a held key repeats
	repeatTime  = 150 * time.Millisecond // the longest between repeats
	dashTime    = 150 * time.Millisecond // for which a press holds the button
)

type direction struct{ x, y int8 }

var directions = map[key]direction{
	'w': {0, -1}, 'a': {-1, 0}, 's': {0, 1}, 'd': {1, 0}, 'x': {},
	'7': {-1, -1}, '8': {0, -1}, '9': {1, -1},
	'4': {-1, 0}, '5': {}, '6': {1, 0},
	'1': {-1, 1}, '2': {0, 1}, '3': {1, 1},
	special(tcell.KeyHome): {-1, -1}, special(tcell.KeyUp): {0, -1}, special(tcell.KeyPgUp): {1, -1},
	special(tcell.KeyLeft): {-1, 0}, special(tcell.KeyRight): {1, 0},
	special(tcell.KeyEnd): {-1, 1}, special(tcell.KeyDown): {0, 1}, special(tcell.KeyPgDn): {1, 1},
}

// controls turns key presses into inputs. A terminal tells of no releases, and
// repeats only the key that was pressed last, so nothing here needs holding: a
// course lasts until the next, and the gun fires until it is switched off.
type controls struct {
	course    direction
	holdFire  bool
	dashUntil time.Time

	last     direction // of the latest steering key
	lastAt   time.Time
	repeated bool // that key was a repeat
}

func (c *controls) press(k key, at time.Time) {
	if d, ok := directions[k]; ok {
		c.steer(d, at)
	}
	switch k {
	case ' ':
		c.dashUntil = at.Add(dashTime)
	case 'f':
		c.holdFire = !c.holdFire
	}
}

func (c *controls) steer(d direction, at time.Time) {
	gap := at.Sub(c.lastAt)
	repeat := d == c.last && (gap < repeatTime || !c.repeated && gap < repeatDelay)
	both := direction{d.x + c.last.x, d.y + c.last.y}
	switch {
	case repeat: // of the second key of a diagonal, perhaps, which must not undo it
	case gap < chordTime && !c.repeated && d.x*d.y == 0 && c.last.x*c.last.y == 0 && both.x*both.y != 0:
		c.course = both
	default:
		c.course = d
	}
	c.last, c.lastAt, c.repeated = d, at, repeat
}

func (c *controls) input(now time.Time) arena.Input {
	in := arena.Input{X: c.course.x, Y: c.course.y}
	if !c.holdFire {
		in.Buttons |= arena.Fire
	}
	if now.Before(c.dashUntil) {
		in.Buttons |= arena.Dash
	}
	return in
}
