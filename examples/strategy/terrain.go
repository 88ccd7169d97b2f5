package main

import (
	_ "embed"
	"strings"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/spatial"
)

const (
	tileSize  = 4 // cells; a pass is one tile wide, so one tower closes it
	mapSize   = 33 * tileSize
	maxTowers = 4 // of one army
)

// mapText has a character for each tile: # for rock, and a slot's number for the
// middle of its camp.
//
//go:embed map.txt
var mapText string

// Tile is a square of the map, which a rock or a tower fills.
type Tile struct{ X, Y int32 }

func tileOf(c nav.Cell) Tile { return Tile{c.X / tileSize, c.Y / tileSize} }

func (t Tile) centre() fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(t.X*tileSize + tileSize/2), Y: fixed.FromInt(t.Y*tileSize + tileSize/2)}
}

func (r *rules) readMap() {
	for y, row := range strings.Fields(mapText) {
		for x, c := range row {
			if tile := (Tile{int32(x), int32(y)}); c == '#' {
				r.rocks = append(r.rocks, tile)
			} else if c != '.' {
				r.camps[c-'0'] = tile
			}
		}
	}
}

func (w *World) block(t Tile, blocked bool) {
	for i := range int32(tileSize * tileSize) {
		w.Ground.SetBlocked(nav.Cell{X: t.X*tileSize + i%tileSize, Y: t.Y*tileSize + i/tileSize}, blocked)
	}
}

// build puts a tower on an open tile that the army can see. The crowd moves aside
// whoever stands there, and finds new ways for those who meant to pass.
func (r *rules) build(w *World, slot uint8, at nav.Cell) {
	tile, built := tileOf(at), 0
	for _, e := range w.Towers.All() {
		if u, _ := w.Units.Get(e); u.Slot == slot {
			built++
		}
	}
	if _, seen := w.Places.Nearest(tile.centre(), sight, only(slot)); seen && built < maxTowers && !w.Ground.Blocked(at) {
		w.Towers.Put(tile, r.spawn(w, tower, slot, tile.centre()))
		w.block(tile, true)
	}
}

func only(slot uint8) spatial.Filter { return spatial.Filter{Skip: ^(1 << slot)} }

// sees reports whether nothing stands between two units. Towers see, and are seen,
// over everything.
func (w *World) sees(a, b ecs.Entity) bool {
	from, to := nav.CellAt(w.position(a)), nav.CellAt(w.position(b))
	return w.Ground.LineOfSight(from, to) || w.Towers.Has(tileOf(from)) || w.Towers.Has(tileOf(to))
}
