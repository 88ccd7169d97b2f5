//go:build js

package main

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/view"
)

const graphSamples = 64

// graph shows the last seconds of the round trip as a line, the deepest rollback
// of each moment as a bar on the same scale of time, and late inputs as marks.
type graph struct {
	canvas  *canvas
	samples []sample
	next    sample

	rollbacks, lateInputs int64
}

type sample struct {
	roundTrip, rollback time.Duration
	late                bool
}

// note takes the figures of one frame.
func (g *graph) note(s *client.Stats) {
	if s.Rollbacks != g.rollbacks {
		g.next.rollback = max(g.next.rollback, time.Duration(s.RollbackDepth)*time.Second/time.Duration(arena.Game.TickRate))
	}
	g.next.roundTrip, g.next.late = s.RoundTrip, g.next.late || s.LateInputs != g.lateInputs
	g.rollbacks, g.lateInputs = s.Rollbacks, s.LateInputs
}

// draw adds what was noted as one sample.
func (g *graph) draw() {
	g.samples, g.next = append(g.samples, g.next), sample{}
	g.samples = slices.Delete(g.samples, 0, max(len(g.samples)-graphSamples, 0))
	top := 100 * time.Millisecond
	for _, s := range g.samples {
		for max(s.roundTrip, s.rollback) > top {
			top += 100 * time.Millisecond
		}
	}

	c := g.canvas
	c.begin()
	const headroom = 14
	step, floor := c.width/graphSamples, c.height
	y := func(d time.Duration) float64 { return floor - (floor-headroom*c.density)*float64(d)/float64(top) }
	for _, d := range [...]time.Duration{top / 2, top} {
		c.rectangle(0, y(d), c.width, c.density, white+"14")
	}
	line := make([]view.Vector2, len(g.samples))
	for i, s := range g.samples {
		x := c.width - float64(len(g.samples)-i)*step
		line[i] = view.Vector2{X: x + step/2, Y: y(s.roundTrip)}
		c.rectangle(x, y(s.rollback), 0.7*step, floor, "#8b7bff80")
		if s.late {
			c.rectangle(x, floor-4*c.density, 0.7*step, floor, bad)
		}
	}
	c.trace(line)
	c.context.Set("strokeStyle", good)
	c.context.Set("lineWidth", 1.75*c.density)
	c.context.Call("stroke")

	c.place(at(view.Vector2{}, 0, c.density))
	c.context.Set("font", "10px system-ui, sans-serif")
	c.context.Set("fillStyle", rockColour)
	c.context.Call("fillText", top.String(), 0, headroom-4)
}
