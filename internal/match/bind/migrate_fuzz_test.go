package bind_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// mend makes the hashes of a save agree with its schema and the body of its snapshot.
func mend(s *match.Save) {
	shapes, err := schema.Parse(s.Game.Schema)
	if err != nil {
		return
	}
	s.Snapshot = schema.AppendTrailer(append(schema.AppendHeader(nil, shapes.World.Fingerprint()), schema.Body(s.Snapshot)...))
	if w, err := inspect.Read(shapes.World, s.Snapshot); err == nil {
		s.Checksum = w.Checksum()
	}
}

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestEmptyRowsCannotAskForMuchMemory(t *testing.T) {
	s := saveOf(new(struct{ Log ecs.List[struct{}] }))
	binary.LittleEndian.PutUint32(schema.Body(s.Snapshot), schema.MaxRows)
	mend(s)
	used := allocated(func() {
		_, err := bind.Migrate(build[struct{ Log ecs.List[struct{ N int8 }] }]("2"), s)
		says(t, err, "the 67108864 rows of World.Log would grow the world past")
	})
	if used > 1<<20 {
		t.Errorf("after allocating %d bytes", used)
	}
}

// FuzzLoad takes a save from its file to a world that is used. Since the fuzzer
// could not get past the hashes, it also gets a schema and a world to itself.
func FuzzLoad(f *testing.F) {
	fileOf := func(s *match.Save) []byte {
		var file bytes.Buffer
		replayfile.WriteSave(&file, s) // what it refuses is an empty file
		return file.Bytes()
	}
	type empties struct {
		Reserve ecs.List[struct{}]
		Deaths  ecs.Events[struct{}]
		Leaders [3]struct{ Ammo bool }
	}
	for _, s := range []*match.Save{saveOf(army(4, oldUnit)), saveOf(army(4, newUnit)), saveOf(new(empties)), saveOf(new(int8))} {
		f.Add(s.Game.Schema, schema.Body(s.Snapshot), []byte(nil))
	}
	f.Add([]byte(nil), []byte(nil), fileOf(saveOf(army(4, oldUnit))))

	g := build[armyOf[unitV2]]("2")
	g.Upgrade = func(w *armyOf[unitV2], old sim.Save) error {
		var part struct{ Leaders [3]struct{ Ammo bool } }
		if sim.DecodeSaved(&part, old.World) == nil && part.Leaders[0].Ammo {
			w.Leaders[0].Ammo = 1
		}
		return nil
	}
	blank := saveOf(new(int8))
	f.Fuzz(func(t *testing.T, shapes, body, file []byte) {
		if len(file) == 0 {
			s := *blank
			s.Game.Schema, s.Snapshot = shapes, schema.AppendTrailer(append(schema.AppendHeader(nil, 0), body...))
			mend(&s)
			file = fileOf(&s)
		}
		var (
			s   *match.Save
			err error
		)
		size := len(file)
		used := allocated(func() {
			if s, err = replayfile.ReadSave(bytes.NewReader(file), 1<<20); err == nil {
				size += len(s.Game.Schema) + len(s.Snapshot)
				s, err = bind.Migrate(g, s)
			}
		})
		if limit := uint64(64<<20 + 512*size); used > limit {
			t.Fatalf("%d bytes asked for %d", size, used)
		}
		if panicked, ok := errors.AsType[*sim.PanicError](err); ok {
			t.Fatal(panicked)
		}
		if err != nil {
			return
		}
		w := must(loadWith(g, s))
		if !bytes.Equal(sim.Encode(w), s.Snapshot) {
			t.Fatal("a second load changed the world")
		}
		w.Units.Put(w.Entities.Spawn(), newUnit(1))
		w.Space.Propagate()
	})
}
