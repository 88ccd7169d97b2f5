package physics

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/sim/ecs"
)

// shapeRow is a shape in a scene. Its id is its row plus 1, and stays the same for
// as long as it is there, so that nothing else in the cache is rebuilt.
type shapeRow struct {
	of    shapeName // zero in a free row
	next  int32     // the id of its body's next shape, or of the next free row
	Shape Shape
}

type shapeName struct {
	Body   ecs.Entity
	Number int32
}

// storeShapes returns the id of the first.
func (s *Scene) storeShapes(e ecs.Entity, shapes []Shape) (first int32) {
	for i, shape := range slices.Backward(shapes) {
		row := shapeRow{shapeName{e, int32(i)}, first, shape}
		if first = s.freeShape; first != 0 {
			s.freeShape = items(&s.shapes)[first-1].next
			s.shapes.Set(int(first-1), row)
		} else {
			s.shapes.Append(row)
			first = int32(s.shapes.Len())
		}
	}
	return first
}

func (s *Scene) dropShapes(e ecs.Entity, b *body) {
	for id := b.shapes; id != 0; {
		next := items(&s.shapes)[id-1].next
		s.shapes.Set(int(id-1), shapeRow{next: s.freeShape})
		s.freeShape, id = id, next
	}
	s.dropTiles(e)
}

// shapeID returns the id of a body's shape, or 0.
func (s *Scene) shapeID(e ecs.Entity, number int32) int32 {
	b, _ := s.bodies.Get(e)
	rows, id := items(&s.shapes), b.shapes
	for id != 0 && rows[id-1].of.Number != number {
		id = rows[id-1].next
	}
	return id
}

// Shape returns a shape of e's body, in the body's own frame, or false if there is
// none of that number. The shapes of a tile map are its kinds of tile, so for a cell
// that a query or an event names, pass its [Scene.Tile] less 1.
func (s *Scene) Shape(e ecs.Entity, number int32) (Shape, bool) {
	id := s.shapeID(e, number)
	if id == 0 {
		return Shape{}, false
	}
	return items(&s.shapes)[id-1].Shape, true
}

// SetShape replaces a shape of e's body, as to change its size, material or layers.
// A change wakes the body. To add or remove shapes, call [Scene.Add] again.
func (s *Scene) SetShape(e ecs.Entity, number int32, shape Shape) error {
	row, ok := rowOf(&s.bodies, e)
	if !ok {
		return fail(e, ErrNoBody)
	}
	id := s.shapeID(e, number)
	if id == 0 {
		return fail(e, fmt.Errorf("it has no shape %d", number))
	}
	stored, b, m := s.shapes.At(int(id-1)), s.bodies.ValueAt(row), s.motions.ValueAt(row)
	if stored.Shape == shape {
		return nil
	}
	err := s.checkBody(&b, &m, &shapeSource{rows: items(&s.shapes), first: b.shapes, replaced: number + 1, replacement: shape})
	if err == nil {
		err = s.checkLevers(e, &b)
	}
	if g, tiled := s.grids.Get(e); tiled && err == nil {
		err = g.checkKind(number, &shape, s.scale)
	}
	if err != nil {
		return fail(e, err)
	}
	stored.Shape = shape
	s.shapes.Set(int(id-1), stored)
	*edit(&s.bodies, row) = b
	s.rouse(e, row)
	return nil
}
