package debugger

import (
	"encoding/binary"
	"go/token"
	"math"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// spot is an entity in the picture. The page reads these eight numbers in this order.
type spot struct {
	x, y, heading, radius float32 // heading is NaN without a transform
	colour                float32 // a value of the chosen field, or -1
	index, generation     float32
	parent                float32 // the number of its spot, or -1
}

// reader reads one number of a row.
type reader func(row []byte) float32

// readerOf returns the reader of a scalar at an offset, or nil if it is no number.
func readerOf(n *schema.Node, at int) reader {
	scale := 1.0
	switch {
	case n == nil:
		return nil
	case form.Of(n) == form.Fraction:
		n, scale = n.Fields[0].Node, math.Ldexp(1, -form.FractionBits(n))
	case n.Kind == schema.Real:
		scale = 0x1p-32
	case n.Kind > schema.Real:
		return nil
	}
	size, signed := n.Size, n.Kind <= schema.Int64 || n.Kind == schema.Real
	return func(row []byte) float32 {
		var wide [8]byte
		copy(wide[8-size:], row[at:])
		u := binary.LittleEndian.Uint64(wide[:])
		if signed {
			return float32(float64(int64(u)>>(64-8*size)) * scale)
		}
		return float32(float64(u>>(64-8*size)) * scale)
	}
}

// field returns the first field of a struct at an offset that has one of these names, in
// any case, and the field's own offset. n may be nil, and so may the result.
func field(n *schema.Node, at int, names ...string) (*schema.Node, int) {
	for i := 0; n != nil && i < len(n.Fields); i++ {
		f := n.Fields[i]
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) }) {
			return f.Node, at
		}
		at += f.Size
	}
	return nil, 0
}

func vectorOf(n *schema.Node, at int) (x, y reader) {
	if x, y = readerOf(field(n, at, "X")), readerOf(field(n, at, "Y")); y == nil {
		return nil, nil
	}
	return x, y
}

// spots is the entities that have a place.
type spots struct {
	all     []spot
	byIndex []int32 // the number of a spot, plus 1
}

func (s *spots) of(owner uint64) *spot {
	if i := uint32(owner) - 1; i < uint32(len(s.byIndex)) && s.byIndex[i] > 0 {
		return &s.all[s.byIndex[i]-1]
	}
	return nil
}

// place adds the entities of a column that have no spot yet. axisX may be nil.
func (s *spots) place(t *inspect.Table, x, y, axisX, axisY reader) {
	s.all = slices.Grow(s.all, t.Len())
	for i := range t.Len() {
		owner, row := t.At(i)
		if s.of(owner) != nil {
			continue
		}
		index, heading := int(uint32(owner)-1), math.NaN()
		if axisX != nil {
			heading = math.Atan2(float64(axisY(row)), float64(axisX(row)))
		}
		s.all = append(s.all, spot{x(row), y(row), float32(heading), 0, -1, float32(index), float32(owner >> 32), -1})
		s.byIndex = append(s.byIndex, make([]int32, max(index+1-len(s.byIndex), 0))...)
		s.byIndex[index] = int32(len(s.all))
	}
}

// each visits the rows of a column whose owners have a spot.
func (s *spots) each(t *inspect.Table, visit func(*spot, []byte)) {
	for i := range t.Len() {
		if owner, row := t.At(i); s.of(owner) != nil {
			visit(s.of(owner), row)
		}
	}
}

// spotsOf finds the entities of a world by the names of its types and fields, which
// docs/debugger.md lists. colour is one of the world's [colours], or empty.
func spotsOf(w *inspect.World, colour string) []spot {
	var s spots
	tables := w.Tables()
	for _, t := range tables {
		if matrix, at := field(t.Row, 0, "Matrix"); strings.HasPrefix(t.Row.Name, "GlobalTransform") {
			if x, y := vectorOf(field(matrix, at, "Origin")); x != nil {
				axisX, axisY := vectorOf(field(matrix, at, "X"))
				s.place(&t, x, y, axisX, axisY)
			}
		}
	}
	for _, t := range tables {
		x, y := vectorOf(field(t.Row, 0, "Position", "Pos"))
		if name := t.Path[strings.LastIndexByte(t.Path, '.')+1:]; x == nil && strings.HasPrefix(strings.ToLower(name), "pos") {
			x, y = vectorOf(t.Row, 0)
		}
		if x != nil {
			s.place(&t, x, y, nil, nil)
		}
	}
	for _, t := range tables {
		if radius := readerOf(field(t.Row, 0, "Radius")); radius != nil {
			s.each(&t, func(sp *spot, row []byte) { sp.radius = max(sp.radius, radius(row)) })
		}
		if name, ok := strings.CutPrefix(colour, t.Path+"."); ok {
			if value := readerOf(field(t.Row, 0, name)); value != nil {
				s.each(&t, func(sp *spot, row []byte) { sp.colour = value(row) })
			}
		}
		if t.Row.Name == "Parent" && t.Row.Size == 8 {
			s.each(&t, func(sp *spot, row []byte) {
				if parent := s.of(binary.LittleEndian.Uint64(row)); parent != nil {
					sp.parent = float32(s.byIndex[int(parent.index)] - 1)
				}
			})
		}
	}
	return s.all
}

// colours returns the exported integers and bools in the rows of a world, and the first
// of them whose name suggests a player.
func colours(w *inspect.World) (all []string, likely string) {
	for _, t := range w.Tables() {
		for _, f := range t.Row.Fields {
			if f.Kind >= schema.Real || !token.IsExported(f.Name) {
				continue
			}
			all = append(all, t.Path+"."+f.Name)
			if likely == "" && slices.Contains([]string{"Slot", "Player", "Team", "Owner"}, f.Name) {
				likely = all[len(all)-1]
			}
		}
	}
	return all, likely
}
