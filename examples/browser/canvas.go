//go:build js

package main

import (
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/view"
)

// canvas is a canvas element and its 2D context.
type canvas struct {
	element, context js.Value
	width, height    float64 // in the screen's own pixels
	density          float64 // of those to a CSS pixel

	// Bound once, since looking a method up by name costs more than most calls.
	setTransform, drawImage, lineTo js.Value
}

func newCanvas(element js.Value) *canvas {
	context := element.Call("getContext", "2d")
	method := func(name string) js.Value { return context.Get(name).Call("bind", context) }
	return &canvas{
		element: element, context: context,
		setTransform: method("setTransform"), drawImage: method("drawImage"), lineTo: method("lineTo"),
	}
}

// begin clears the canvas and gives it one pixel for each of the screen's. It
// reports whether that took a change of size.
func (c *canvas) begin() (resized bool) {
	c.density = js.Global().Get("devicePixelRatio").Float()
	pixels := func(side string) float64 { return max(math.Round(c.element.Get(side).Float()*c.density), 1) }
	width, height := pixels("clientWidth"), pixels("clientHeight")
	resized = width != c.width || height != c.height
	if resized {
		c.resize(width, height)
	}
	c.place(view.Identity3())
	c.context.Call("clearRect", 0, 0, width, height)
	return resized
}

func (c *canvas) resize(width, height float64) {
	c.width, c.height = width, height
	c.element.Set("width", width)
	c.element.Set("height", height)
	c.context.Set("lineJoin", "round")
	c.context.Set("lineCap", "round")
}

func (c *canvas) place(m view.Matrix3) {
	c.setTransform.Invoke(m.X.X, m.X.Y, m.Y.X, m.Y.Y, m.Origin.X, m.Origin.Y)
}

func (c *canvas) opacity(alpha float64) { c.context.Set("globalAlpha", min(max(alpha, 0), 1)) }

// glowing makes what is drawn add its light to what is there, or cover it again.
func (c *canvas) glowing(on bool) {
	operation := "source-over"
	if on {
		operation = "lighter"
	}
	c.context.Set("globalCompositeOperation", operation)
}

func (c *canvas) fill(path js.Value, colour string) {
	c.context.Set("fillStyle", colour)
	c.context.Call("fill", path)
}

func (c *canvas) stroke(path js.Value, colour string, width float64) {
	c.context.Set("strokeStyle", colour)
	c.context.Set("lineWidth", width)
	c.context.Call("stroke", path)
}

func (c *canvas) rectangle(x, y, width, height float64, colour string) {
	c.context.Set("fillStyle", colour)
	c.context.Call("fillRect", x, y, width, height)
}

// trace makes the context's current path a line through points.
func (c *canvas) trace(points []view.Vector2) {
	c.context.Call("beginPath")
	for _, p := range points {
		c.lineTo.Invoke(p.X, p.Y)
	}
}

// path returns a Path2D from SVG path data.
func path(data string) js.Value { return js.Global().Get("Path2D").New(data) }

// at returns the matrix that scales evenly, turns, and moves the origin to p.
func at(p view.Vector2, radians, scale float64) view.Matrix3 {
	return view.Place2(p, radians, view.Vector2{X: scale, Y: scale})
}
