package physics

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// TileMap is a grid of square cells.
type TileMap struct {
	// Position is the corner of cell (0, 0) that has the least x and y.
	Position fixed.Vector2
	// Width and Height count cells, up to 4,096 each.
	Width, Height int32
	// Size is the side of a cell.
	Size fixed.Real
}

const maxTiles = 4096

// grid is what a tile map has besides its body, whose shapes are the kinds of tile.
type grid struct {
	Width, Height int32
	Size          fixed.Real
	kinds         int32
	first         int32 // where its cells start in the scene's tiles
}

// AddTiles gives e a static body that is a tile map, with every cell empty. Each of up
// to 255 kinds of tile is a shape around the middle of a cell, such as a box that
// fills it, a slope, a one-way plank or a sensor. Nothing snags where polygons meet.
//
// In events and queries, the number of a tile's shape is y × Width + x.
func (s *Scene) AddTiles(e ecs.Entity, m TileMap, kinds ...Shape) error {
	g := grid{Width: m.Width, Height: m.Height, Size: m.Size, kinds: int32(min(len(kinds), 256))}
	err := g.check(s.scale)
	for i := 0; i < len(kinds) && err == nil; i++ {
		err = g.checkKind(int32(i), &kinds[i], s.scale)
	}
	if err == nil && s.tiles.Len()+g.cells() > 2*maxTiles*maxTiles {
		err = fmt.Errorf("the scene would have more than %d tiles", 2*maxTiles*maxTiles)
	}
	if err != nil {
		return fail(e, err)
	}
	if err := s.Add(e, Body{Kind: Static, Position: m.Position}, kinds...); err != nil {
		return err
	}
	g.first = int32(s.tiles.Len())
	unwrap.List(&s.tiles).Edit().Resize(s.tiles.Len() + g.cells())
	s.grids.Put(e, g)
	return nil
}

// SetTile fills a cell of e's tile map: with nothing for kind 0, with the first of
// its shapes for kind 1, and so on. A change wakes the bodies at that cell.
func (s *Scene) SetTile(e ecs.Entity, x, y int32, kind uint8) error {
	g, ok := s.grids.Get(e)
	switch {
	case !ok:
		return fail(e, errors.New("it has no tile map"))
	case !g.has(x, y):
		return fail(e, fmt.Errorf("cell (%d, %d) is outside its %d × %d tiles", x, y, g.Width, g.Height))
	case int32(kind) > g.kinds:
		return fail(e, fmt.Errorf("there is no tile of kind %d; use 0 to %d", kind, g.kinds))
	}
	if cell := y*g.Width + x; s.tiles.At(int(g.first+cell)) != kind {
		s.tiles.Set(int(g.first+cell), kind)
		s.note(disturbance{e, int64(cell)})
	}
	return nil
}

// Tile returns the kind in a cell of e's tile map. It is 0 outside the map, or without one.
func (s *Scene) Tile(e ecs.Entity, x, y int32) uint8 {
	g, _ := s.grids.Get(e)
	return g.kind(s, x, y)
}

func (g *grid) cells() int { return int(g.Width * g.Height) }

func (g *grid) has(x, y int32) bool { return x >= 0 && x < g.Width && y >= 0 && y < g.Height }

func (g *grid) kind(s *Scene, x, y int32) uint8 {
	if !g.has(x, y) {
		return 0
	}
	return items(&s.tiles)[g.first+y*g.Width+x]
}

func (g *grid) check(u scale) error {
	switch {
	case min(g.Width, g.Height) < 1 || max(g.Width, g.Height) > maxTiles:
		return fmt.Errorf("the tile map has %d × %d cells; use 1 to %d each way", g.Width, g.Height, maxTiles)
	case g.kinds > 255:
		return errors.New("the tile map has more than 255 kinds of tile")
	}
	return inRange("the tiles' Size", g.Size, u.real(geom.Meter/16), u.real(16*geom.Meter))
}

func (g *grid) checkKind(number int32, s *Shape, u scale) error {
	var local, p geom.Poly
	err := s.check(&local, u)
	if err == nil {
		lo, hi := p.Place(&local, local.Origin, rotation(0))
		if s.chained || max(lo.Span(), hi.Span()) > u.length(g.Size/2)+geom.Hair {
			err = fmt.Errorf("a tile must be no chain, and fit a cell of %v around the origin", g.Size)
		}
	}
	if err != nil {
		return fmt.Errorf("shape %d: %w", number, err)
	}
	return nil
}

// dropTiles removes e's cells, if it has any.
func (s *Scene) dropTiles(e ecs.Entity) {
	g, ok := s.grids.Get(e)
	if !ok {
		return
	}
	s.grids.Remove(e)
	tiles := unwrap.List(&s.tiles).Edit()
	copy(tiles.Rows()[g.first:], tiles.Rows()[int(g.first)+g.cells():])
	tiles.TouchRange(int(g.first), tiles.Len())
	tiles.Truncate(tiles.Len() - g.cells())
	for row := range s.grids.Len() {
		if s.grids.ValueAt(row).first > g.first {
			edit(&s.grids, row).first -= int32(g.cells())
		}
	}
}

// gridIndex is a tile map in the cache. Its tiles are made when they are asked for,
// so an edit or a rollback rebuilds nothing.
type gridIndex struct {
	grid
	row    int32
	corner geom.Vec
	size   int64   // with 32 bits of fraction, so that rounding does not add up along a row
	parts  []int32 // the part of each, from kind 1
}

func (x *index) updateGrids(s *Scene, reshaped bool) {
	x.grids = extend(x.grids, s.grids.Len())[:s.grids.Len()]
	for i := range x.grids {
		g := &x.grids[i]
		row, _ := rowOf(&s.bodies, s.grids.OwnerAt(i))
		g.grid, g.row, g.corner = s.grids.ValueAt(i), int32(i), x.scale.vec(x.bodies[row].position)
		g.size = int64(x.scale.meters(g.Size))
		if reshaped {
			g.parts = g.parts[:0]
			for id := x.bodies[row].shapes; id != 0; id = items(&s.shapes)[id-1].next {
				g.parts = append(g.parts, id-1)
			}
		}
	}
}

// point returns the place that is x and y half cells from the corner.
func (g *gridIndex) point(x, y int32) geom.Vec {
	return g.corner.Add(geom.Vec{X: geom.Round(int64(x)*g.size, 13), Y: geom.Round(int64(y)*g.size, 13)})
}

// cells is a rectangle of them, without x1 and y1.
type cells struct{ x0, y0, x1, y1 int32 }

// box holds the boxes of all tiles in c.
func (g *gridIndex) box(c cells) broad.Box {
	return broad.Around(g.point(2*c.x0, 2*c.y0), g.point(2*c.x1, 2*c.y1), margin/2+2*geom.Hair)
}

// under returns the cells whose tiles may overlap b.
func (g *gridIndex) under(b broad.Box) cells {
	lo, hi := b.Corners()
	cell := func(at int64, count int32) int32 {
		// One cell further out, so that the division rounds down.
		return int32(max(0, min((at<<12+g.size)/g.size, int64(count)+1)))
	}
	lo, hi = lo.Sub(g.corner), hi.Sub(g.corner)
	return cells{
		max(cell(lo.X-margin, g.Width)-1, 0), max(cell(lo.Y-margin, g.Height)-1, 0),
		min(cell(hi.X+margin, g.Width), g.Width), min(cell(hi.Y+margin, g.Height), g.Height),
	}
}

// tile makes p the tile in a cell, and reports whether there is one.
func (x *index) tile(p *piece, s *Scene, g *gridIndex, cellX, cellY int32) bool {
	kind := g.kind(s, cellX, cellY)
	if kind == 0 {
		return false
	}
	*p = x.parts[g.parts[kind-1]].piece
	middle := g.point(2*cellX+1, 2*cellY+1)
	lo, hi := p.box.Corners()
	p.number, p.grid, p.Origin, p.box = cellY*g.Width+cellX, g.row, p.Origin.Add(middle), broad.Around(lo.Add(middle), hi.Add(middle), 0)
	return true
}

// searchTiles visits the tiles of c that meet the probe. A track halves the cells
// as if they were a tree, nearer half first.
func (x *index) searchTiles(s *Scene, g *gridIndex, c cells, q *search, visit func(*piece)) {
	width, height := c.x1-c.x0, c.y1-c.y0
	if width <= 0 || height <= 0 {
		return
	}
	if q.Direction == (geom.Vec{}) || width*height <= 16 {
		for y := c.y0; y < c.y1; y++ {
			for cellX := c.x0; cellX < c.x1; cellX++ {
				if g.kind(s, cellX, y) != 0 && q.Meets(g.box(cells{cellX, y, cellX + 1, y + 1})) &&
					x.tile(&q.tile, s, g, cellX, y) && q.Meets(q.tile.box) {
					visit(&q.tile)
				}
			}
		}
		return
	}
	halves := [2]cells{c, c}
	forward := q.Direction.X >= 0
	if width > height {
		halves[0].x1, halves[1].x0 = c.x0+width/2, c.x0+width/2
	} else {
		halves[0].y1, halves[1].y0, forward = c.y0+height/2, c.y0+height/2, q.Direction.Y >= 0
	}
	if !forward {
		halves[0], halves[1] = halves[1], halves[0]
	}
	for _, half := range halves {
		if q.Meets(g.box(half)) {
			x.searchTiles(s, g, half, q, visit)
		}
	}
}
