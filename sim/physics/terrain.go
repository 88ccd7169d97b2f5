package physics

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Terrain is static shapes that stay outside the world, so that no snapshot carries
// them. Build it in the game's loader, and let the loader's hash cover [Terrain.Hash].
// It never changes, and any number of scenes may share it.
//
// In events and queries its shapes have the zero Entity, and the numbers of their order.
type Terrain struct {
	scale  scale
	hash   uint64
	shapes []Shape
	pieces []piece
	tree   broad.Tree
}

// NewTerrain returns the terrain of these shapes, which are placed in the world. The
// unit must be that of the scenes that use it: 1, or as in [Scene.SetUnitsPerMeter].
func NewTerrain(unitsPerMeter int, shapes ...Shape) (*Terrain, error) {
	u, err := scaleOf(unitsPerMeter)
	if err != nil {
		return nil, err
	}
	t := &Terrain{scale: u, shapes: slices.Clone(shapes), pieces: make([]piece, len(shapes))}
	digest, bytes := xxhash.New(), []byte{byte(u)}
	var p part
	for i := range shapes {
		if err := shapes[i].check(&p.local, u); err != nil {
			return nil, fmt.Errorf("physics: shape %d of the terrain: %w", i, err)
		}
		p.make(shapeName{Number: int32(i)}, &shapes[i], u)
		p.place(geom.Vec{}, rotation(0))
		p.traits |= isStatic
		t.pieces[i] = p.piece
		t.tree.Insert(p.box, int32(i))
		_, _ = digest.Write(shapes[i].appendBytes(bytes)) // it never fails
		bytes = bytes[:0]
	}
	t.hash = max(digest.Sum64(), 1)
	return t, nil
}

// appendBytes defines the hash of a terrain, which is part of a scene's state.
func (s *Shape) appendBytes(dst []byte) []byte {
	flags := isSensor.when(s.Sensor) | isOneWay.when(s.OneWay) | isReported.when(s.Report) | isChained.when(s.chained)
	dst = binary.LittleEndian.AppendUint64(append(dst, byte(flags), byte(s.count)), uint64(s.Layers)<<32|uint64(s.Mask))
	for _, r := range []fixed.Real{s.Density, s.Friction, s.Restitution, s.Conveyor, s.radius} {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(r))
	}
	for _, p := range s.all() {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, uint64(p.X)), uint64(p.Y))
	}
	return dst
}

// Hash returns a hash of the shapes and the unit. It is never 0, and is the same on
// every machine and in every release.
func (t *Terrain) Hash() uint64 { return t.hash }

// Attach makes t the scene's terrain, or takes it away if t is nil. The scene stores
// only the hash, so call Attach on every tick before the scene is stepped or asked, and
// on a drawn frame before asking that. Repeating it costs little, and counts as a read.
//
// Step and queries panic if the scene has a terrain that is not attached. Attach
// panics if t has another unit than the scene.
func (s *Scene) Attach(t *Terrain) {
	hash := uint64(0)
	if t != nil {
		hash = t.hash
		if t.scale != s.scale {
			panic(fmt.Sprintf("physics: the terrain has %d units a metre and the scene %d", 1<<t.scale, 1<<s.scale))
		}
	}
	if s.terrain != hash {
		s.terrain = hash
	}
	s.cache.Get(func(x *index) {
		if x.terrain != t {
			x.terrain = t
		}
		x.attached = true
	})
}

// hasTerrain reports whether the cache has the terrain that the scene names.
func (x *index) hasTerrain(s *Scene) bool { return x.terrain != nil && x.terrain.hash == s.terrain }

func (x *index) needTerrain(s *Scene, attached bool) {
	if s.terrain != 0 && !(attached && x.hasTerrain(s)) {
		panic(fmt.Sprintf("physics: the scene's terrain, of hash %016x, is not attached; "+
			"call Scene.Attach on every tick, before Step and any query", s.terrain))
	}
}
