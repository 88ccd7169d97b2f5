package inspect_test

import (
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

type world struct {
	Entities ecs.Entities
	Space    transform.Space2
	Score    [2]int8
	Paths    [1]ecs.List[fixed.Angle]
	Hits     ecs.Events[bool]
}

type input struct {
	X    int8
	Fire bool
}

func stored(t testing.TB) []byte { return storedFor(t, new(world)) }

func storedFor[W any](t testing.TB, _ *W) []byte {
	runner, err := bind.Game(sim.Game[W, input]{Name: "g", Version: "1", TickRate: 1, Step: func(*W, *sim.Tick[input]) {}})
	if err != nil {
		t.Fatal(err)
	}
	return runner.Game.Schema
}

// chain is count entities, each at x from its parent.
func chain(count int, x fixed.Real) *world {
	w := &world{Score: [2]int8{-1, 2}}
	var parent ecs.Entity
	for i := range count {
		e := w.Entities.Spawn()
		w.Space.Locals.Put(e, transform.At(fixed.Vector2{X: x}))
		if i > 0 {
			w.Space.Parents.Put(e, ecs.Parent{Entity: parent})
		}
		parent = e
	}
	w.Entities.Despawn(w.Entities.Spawn())
	w.Space.Propagate()
	w.Paths[0].Append(fixed.Turn / 4)
	w.Hits.Send(true)
	return w
}

func read(t *testing.T, w *world) *inspect.World {
	t.Helper()
	s, err := inspect.Open(stored(t))
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Input([]byte{0xFF, 1}); got != "{X:-1 Fire:true}" {
		t.Errorf("input %s", got)
	}
	read, err := s.World(sim.Encode(w))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestAWorldIsReadableWithoutItsTypes(t *testing.T) {
	original := chain(2, fixed.Half)
	w := read(t, original)
	if w.Checksum() != sim.Checksum(original) {
		t.Error("another checksum")
	}
	var text, encoded strings.Builder
	if err := w.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	if err := w.WriteJSON(&encoded); err != nil || !json.Valid([]byte(encoded.String())) {
		t.Fatalf("%v: %s", err, &encoded)
	}
	for _, want := range []string{
		"Entities: 2 alive\n", "Entities[index 2]: free, next generation 1\n",
		"Space.Parents[entity 1:0]: {Entity:entity 0:0} stamp 1\n", "Score: [-1 2]\n", "Hits.New[0]: true\n",
		`"Score":[-1,2],"Paths":[[0.25]],"Hits":{"first":0,"old":[],"new":[true]}}`,
		`{"entity":"entity 1:0","stamp":2,"value":{"Translation":{"X":0.5,"Y":0},"Rotation":0,"Scale":{"X":1,"Y":1}}}`,
	} {
		if !strings.Contains(text.String()+encoded.String(), want) {
			t.Errorf("no %q in\n%s%s", want, &text, &encoded)
		}
	}
	want := []inspect.Placement{{Column: "Space.Globals", Entity: 1, X: 0.5}, {Column: "Space.Globals", Entity: 2, Parent: 1, X: 1}}
	if got := w.Placements(); !reflect.DeepEqual(got, want) {
		t.Errorf("placements %v", got)
	}
}

func TestCausesComeFirstAndNoFieldHidesAnother(t *testing.T) {
	other := chain(100, fixed.One)
	other.Score[1]++
	a, b := read(t, chain(100, fixed.Half)), read(t, other)
	all, total := inspect.Diff(a, b, 0)
	if total != 201 || len(all) != total || all[100].String() != "Score[1]: 2 != 3" ||
		all[101].String() != "Space.Globals[entity 0:0].Matrix.Origin.X: 0.5 != 1" || all[101].Class != inspect.Derived {
		t.Fatalf("%d differences: %v", total, all)
	}
	few, total := inspect.Diff(a, b, 3)
	if want := []inspect.Difference{all[0], all[1], all[100]}; total != 201 || !reflect.DeepEqual(few, want) {
		t.Errorf("3 of %d: %v", total, few)
	}
}

func TestHostileSchemasAreRefused(t *testing.T) {
	const array, record, list, i8 = byte(schema.Array), byte(schema.Struct), byte(schema.List), byte(schema.Int8)
	huge := []byte{array, 0x80, 0x80, 0x80, 0x20}
	for want, data := range map[string]string{
		"cut":               "",
		"version 2":         "\x02",
		"nested too deeply": "\x01" + strings.Repeat(string([]byte{array, 1}), 100_000),
		"too large":         "\x01" + string(huge) + string(huge) + string([]byte{i8, i8}),
		"is too large":      "\x01" + string(huge) + string([]byte{list, i8, i8}),
		"not an identifier": "\x01" + string([]byte{record, 4, 0x1B, '[', '2', 'J', 0, i8}),
		"holds a container": "\x01" + string([]byte{list, list, i8, i8}),
		"bytes follow":      string(stored(t)) + "\x00",
	} {
		if _, err := inspect.Open([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withForms returns a schema whose structs have the names of forms, and two bodies.
func withForms(t testing.TB) (stored, a, b []byte) {
	var w struct {
		Items ecs.Lists[int8]
		Names ecs.Map[int8, ecs.Text]
	}
	var bodies [2][]byte
	for i := range bodies {
		w.Items.Append(ecs.FromBits(1), 7)
		w.Names.Put(int8(i), ecs.NewText("é"))
		bodies[i] = schema.Body(sim.Encode(&w))
	}
	return storedFor(t, &w), bodies[0], bodies[1]
}

func FuzzSchemaAndSnapshot(f *testing.F) {
	body := func(w *world) []byte {
		snapshot := sim.Encode(w)
		return snapshot[schema.Overhead-8 : len(snapshot)-8]
	}
	f.Add(stored(f), body(chain(2, 1)), body(chain(3, 2)))
	f.Add([]byte{1, byte(schema.List), byte(schema.Struct), 0, 0, byte(schema.Bool)}, []byte{0, 0, 0, 4}, []byte{0, 0, 0, 0})
	forms, before, after := withForms(f)
	f.Add(forms, before, after)
	f.Fuzz(func(t *testing.T, stored, a, b []byte) {
		shapes, err := schema.Parse(stored)
		if err != nil {
			return
		}
		var worlds []*inspect.World
		for _, body := range [][]byte{a, b} {
			w, err := inspect.Read(shapes.World, schema.AppendTrailer(append(schema.AppendHeader(nil, shapes.World.Fingerprint()), body...)))
			if err != nil {
				return
			}
			var encoded strings.Builder
			if w.WriteText(io.Discard) != nil || w.WriteJSON(&encoded) != nil || !json.Valid([]byte(encoded.String())) {
				t.Fatalf("cannot be dumped: %s", &encoded)
			}
			w.Placements()
			w.Orphan()
			worlds = append(worlds, w)
		}
		if _, total := inspect.Diff(worlds[0], worlds[1], 10); total == 0 && worlds[0].Checksum() != worlds[1].Checksum() {
			t.Fatal("the checksums differ, and nothing else")
		}
	})
}
