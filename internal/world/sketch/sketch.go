// Package sketch is what the structs of the engine show of themselves in the
// debugger. They fill it in through package hook, so the debugger links neither
// physics nor navigation, and a game writes no drawing code.
package sketch

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Sketch collects the shapes and grids of a world.
type Sketch struct {
	// Shapes that lie outside the rectangle from Lo to Hi may be left out.
	Lo, Hi fixed.Vector2
	// Shape is called for each. The points are valid during the call.
	Shape func(Shape)
	Grids []Grid
	// Up says that things fall toward negative y.
	Up bool
}

// Shape is all that lies within Radius of a point, a line or a convex polygon.
type Shape struct {
	Entity ecs.Entity // zero for terrain
	Style  Style
	Radius fixed.Real
	Points []fixed.Vector2
}

// Style says how a shape behaves.
type Style uint8

// The styles. The debugger's page knows them by number.
const (
	Awake Style = iota
	Asleep
	Static
	Sensor
)

// Grid is squares with a side of 1, from the origin toward positive x and y.
type Grid struct {
	Width, Height int32
	// Costs has the cells row by row: 0 for a blocked one, and otherwise from 1.
	Costs []uint8
}
