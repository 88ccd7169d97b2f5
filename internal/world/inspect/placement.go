package inspect

import (
	"encoding/binary"
	"strings"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Placement is where a global transform puts an entity, for drawing.
type Placement struct {
	Column         string
	Entity, Parent uint64 // Parent is 0 for a root
	X, Y           float64
}

// originOffset returns where the origin starts in a row of a column of global
// transforms, and whether the node is such a column.
func originOffset(n *schema.Node) (int, bool) {
	if n.Kind == schema.Column {
		switch {
		case n.Elem.Name == "GlobalTransform2" && n.Elem.Size == 6*8:
			return 4 * 8, true
		case n.Elem.Name == "GlobalTransform3" && n.Elem.Size == 12*8:
			return 9 * 8, true
		}
	}
	return 0, false
}

// Placements lists every global transform of the world.
func (w *World) Placements() []Placement {
	coordinate := func(b []byte) float64 { return fixed.Real(binary.LittleEndian.Uint64(b)).Float64() } //lockstep:ignore for a picture
	links := w.parentLinks()
	var all []Placement
	for _, p := range w.parts {
		at, ok := originOffset(p.node)
		if !ok {
			continue
		}
		parents := links[group(p.path)]
		for i := range p.pieces[owners].len {
			owner, origin := p.pieces[owners].uint64(i), p.pieces[values].at(i)[at:]
			all = append(all, Placement{p.path, owner, parents[owner], coordinate(origin), coordinate(origin[8:])}) //lockstep:ignore for a picture
		}
	}
	return all
}

// parentLinks returns each entity's parent, by the struct that holds the column.
func (w *World) parentLinks() map[string]map[uint64]uint64 {
	links := map[string]map[uint64]uint64{}
	for _, p := range w.parts {
		if p.node.Kind != schema.Column || p.node.Elem.Name != "Parent" || p.node.Elem.Size != 8 {
			continue
		}
		parents := map[uint64]uint64{}
		for i := range p.pieces[owners].len {
			parents[p.pieces[owners].uint64(i)] = p.pieces[values].uint64(i)
		}
		links[group(p.path)] = parents
	}
	return links
}

func group(path string) string { return path[:strings.LastIndexByte(path, '.')+1] }
