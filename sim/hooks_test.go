package sim_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// scene stands for a struct of the engine.
type scene struct {
	_        hook.On[scene, sceneHooks]
	bodies   ecs.Column[sceneBody]
	contacts ecs.List[contact] `show:"keyed"`
	walls    ecs.List[uint8]   `show:"bits"`
	anchor   ecs.Entity        // none, or one with a body
	gone     int32
}

type sceneBody struct {
	velocity struct{ X, Y int32 } `show:"q20"`
}

type contact struct {
	pair    [2]ecs.Entity
	impulse int64 `show:"q4"`
}

type sceneHooks struct{}

func (sceneHooks) Despawn(s *scene, e ecs.Entity) {
	if s.bodies.Has(e) {
		s.gone++
	}
}

func (sceneHooks) Validate(s *scene) error {
	if s.anchor != (ecs.Entity{}) && !s.bodies.Has(s.anchor) {
		return errors.New("the anchor has no body")
	}
	return nil
}

type renamedScene scene

// imitation has the methods of hooks and of containers.
type imitation struct{ bodies ecs.Column[sceneBody] }

func (*imitation) Despawn(*scene, ecs.Entity) { panic("called") }
func (*imitation) Validate(*scene) error      { panic("called") }
func (*imitation) Restore(int) error          { panic("called") }

type sceneWorld struct {
	Entities ecs.Entities
	scene
	Levels    [2]struct{ scene }
	Renamed   renamedScene
	Imitation imitation
}

func (w *sceneWorld) scenes() []*scene {
	return []*scene{&w.scene, &w.Levels[0].scene, &w.Levels[1].scene, (*scene)(&w.Renamed)}
}

func TestEachHookedStructIsToldOnceOfADespawn(t *testing.T) {
	var w sceneWorld
	e := w.Entities.Spawn()
	w.Imitation.bodies.Put(e, sceneBody{})
	for _, s := range w.scenes() {
		s.bodies.Put(e, sceneBody{})
	}
	sim.DespawnTree(&w, e)
	for i, s := range w.scenes() {
		if s.gone != 1 || s.bodies.Has(e) {
			t.Errorf("scene %d was told %d times, and has %d bodies", i, s.gone, s.bodies.Len())
		}
	}
	if n := testing.AllocsPerRun(10, func() { sim.Despawn(&w, w.Entities.Spawn()) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestDecodeValidatesHookedStructsAfterTheirContainers(t *testing.T) {
	for i, path := range []string{"scene", "Levels[0].scene", "Levels[1].scene", "Renamed"} {
		var w, got sceneWorld
		s := w.scenes()[i]
		s.anchor = w.Entities.Spawn()
		err := sim.Decode(&got, sim.Encode(&w))
		if want := "snapshot is inconsistent: " + path + ": the anchor has no body"; fmt.Sprint(err) != want {
			t.Errorf("got %v, want %q", err, want)
		}
		s.bodies.Put(s.anchor, sceneBody{})
		if err := sim.Decode(&got, sim.Encode(&w)); err != nil {
			t.Error(err)
		}
	}
}

func touching(pairs ...uint64) *holder[scene] {
	w := new(holder[scene])
	for _, bits := range pairs {
		w.Field.contacts.Append(contact{[2]ecs.Entity{ecs.FromBits(bits), ecs.FromBits(9)}, -24})
	}
	w.Field.bodies.Put(ecs.FromBits(1), sceneBody{})
	w.Field.walls.Append(0b110)
	return w
}

func TestADiffShowsFieldsInTheirForms(t *testing.T) {
	a, b := touching(1, 2, 3), touching(2, 3)
	b.Field.contacts.Set(1, contact{b.Field.contacts.At(1).pair, -1 << 63})
	b.Field.walls.Set(0, 0b111)
	for _, body := range b.Field.bodies.Each() {
		body.velocity.Y = -5 << 18
	}
	var got []string
	for _, d := range sim.Diff(a, b)[:4] {
		got = append(got, fmt.Sprint(d, ", ", d.Entity))
	}
	if want := []string{
		"Field.bodies[entity 0:0].velocity.Y: 0 != -1.25, entity 0:0",
		"Field.contacts[[entity 2:0 entity 8:0]].impulse: -1.5 != -576460752303423488, entity 2:0",
		"Field.walls[0]: .##..... != ###....., no entity",
		"Field.contacts[[entity 0:0 entity 8:0]]: {impulse:-1.5} != missing, entity 0:0",
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	for _, other := range []*holder[scene]{touching(1, 3, 2), touching(1, 2, 3, 3)} {
		if len(sim.Diff(a, other)) == 0 {
			t.Error("another order, or a repeated key, makes no difference")
		}
	}
}

func TestFormsAreInTheStoredSchemaAndChangeNoBytes(t *testing.T) {
	type bare struct {
		Bodies   ecs.Column[struct{ X, Y int32 }]
		Contacts ecs.List[struct {
			Pair    [2]ecs.Entity
			Impulse int64
		}]
		Walls  ecs.List[uint8] `show:"a game's own tag"`
		Anchor ecs.Entity
		Gone   int32
	}
	w, same := touching(1), new(bare)
	if err := sim.Decode(same, sim.Encode(w)); err != nil || sim.Checksum(same) != sim.Checksum(w) {
		t.Errorf("another checksum, or %v", err)
	}
	plan, _ := state.For[holder[scene]]()
	stored, err := inspect.Open(schema.Schema{World: plan.Node, Input: schema.Scalar(schema.Bool)}.Marshal())
	if err != nil {
		t.Fatal(err)
	}
	read, err := stored.World(sim.Encode(w))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := errors.Join(read.WriteText(&out), read.WriteJSON(&out)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Field.contacts[[entity 0:0 entity 8:0]]: {impulse:-1.5}\n",
		`"contacts":[{"pair":["entity 0:0","entity 8:0"],"impulse":-1.5}],"walls":[".##....."]`,
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
