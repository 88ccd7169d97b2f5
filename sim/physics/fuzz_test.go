package physics_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

// crowded returns a small snapshot in which every part of a scene has something.
func crowded() []byte {
	w, sensor := earth(), ball(2)
	sensor.Sensor = true
	level := w.Entities.Spawn()
	must(w.AddTiles(level, physics.TileMap{Position: vec(-2, -1), Width: 4, Height: 2, Size: num(1)}, box(1, 1)))
	for x := range int32(4) {
		must(w.SetTile(level, x, 0, 1))
	}
	w.add(at(-1.5, 0.25), box(0.5, 0.5))
	post := w.add(staticAt(0, 1), sensor, physics.Chain(vec(0, 3), vec(1, 3))[0])
	a, b := w.add(at(1, 0.5), ball(0.5)), w.add(physics.Body{Position: vec(1, 1.5), Bullet: true}, box(1, 1))
	j := w.Hinge(post, b, vec(0, 2))
	j.Limit, j.MaxTorque, j.Spin = true, num(1), 1<<32
	w.join(j)
	w.join(w.Wheel(b, a, vec(1, 0.5), vec(0, 1)))
	w.add(physics.Body{Kind: physics.Kinematic, Position: vec(5, 0), Velocity: vec(0, 1)}, oneWay(box(2, 0.2)))
	hero := w.add(at(5, 0.6), physics.Capsule(vec(0, -0.25), vec(0, 0.25), num(0.25)))
	must(w.SetMover(hero, physics.Mover{Velocity: vec(1, 0)}))
	for range 40 {
		w.ApplyTorque(a, num(1))
		w.run(1)
	}
	must(w.SetTile(level, 3, 1, 1))
	sim.Despawn(w, w.add(staticAt(9, 9), ball(1)))
	w.ApplyForce(b, vec(1, 1), vec(0, 0))
	return sim.Encode(w)
}

// tryDamaged overwrites some bytes of a snapshot, and mends its hash. If that decodes,
// the scene must work, and stay one that decodes.
func tryDamaged(t *testing.T, snapshot []byte, at int, with []byte) (accepted bool) {
	data := slices.Clone(snapshot[:len(snapshot)-8])
	copy(data[at%len(data):], with)
	w := new(world)
	if sim.Decode(w, binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data))) != nil {
		return false
	}
	w.Attach(nil)
	w.AppendContacts(nil, ecs.Entity{})
	w.AppendOutlines(nil, vec(-9, -9), vec(9, 9))
	var space transform.Space2
	for range 2 {
		w.Step(&space, 60)
		space.Propagate()
	}
	w.CastShape(ball(1).At(vec(-9, 3)), vec(20, -4), physics.Filter{})
	for e, b := range w.decoded(t).Bodies() {
		must(w.SetBody(e, b))
		w.Remove(e)
	}
	w.run(1)
	return true
}

func TestADamagedSceneIsRefusedOrSafe(t *testing.T) {
	snapshot, d, accepted, tries := crowded(), roll(4), 0, 0
	for at := 0; at < len(snapshot)-8; at++ {
		if testing.Short() && at%8 != 7 {
			continue
		}
		tries++
		if tryDamaged(t, snapshot, at, [][]byte{{snapshot[at] + 1}, {0xff}, {0x7f}, {0x80}}[d.IntN(4)]) {
			accepted++
		}
	}
	between(t, "the share that is accepted", float64(accepted)/float64(tries), 0.2, 0.8)
}

func FuzzDecodedScene(f *testing.F) {
	snapshot := crowded()
	for at := 100; at < len(snapshot); at += 211 {
		f.Add(uint16(at), []byte{0xff, 0x7f}, uint16(at/2), []byte{1})
	}
	f.Fuzz(func(t *testing.T, first uint16, with []byte, second uint16, and []byte) {
		once := slices.Clone(snapshot)
		copy(once[int(first)%len(once):], with)
		tryDamaged(t, once, int(second), and)
	})
}
