package bind_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

func build[W any](version string) sim.Game[W, uint8] {
	return sim.Game[W, uint8]{Name: "patched", Version: version, TickRate: 30, Step: func(*W, *sim.Tick[uint8]) {}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// saveOf returns w as version 1 saved it.
func saveOf[W any](w *W) *match.Save {
	return &match.Save{
		Game: must(bind.Game(build[W]("1"))).Game, Setup: match.Setup{Seed: 7, Slots: 2, Settings: []byte("hills")},
		Tick: 90, Checksum: sim.Checksum(w), Snapshot: sim.Encode(w),
	}
}

func loadWith[W any](g sim.Game[W, uint8], s *match.Save) (*W, error) {
	out, err := bind.Migrate(g, s)
	if err != nil {
		return nil, err
	}
	w := new(W)
	if err := sim.Decode(w, out.Snapshot); err != nil || sim.Checksum(w) != out.Checksum {
		panic("Migrate returned a world that is invalid or has another checksum")
	}
	return w, nil
}

// into returns old as version 2 loads it.
func into[New, Old any](old *Old) (*New, error) { return loadWith(build[New]("2"), saveOf(old)) }

func refusal[Old, New any]() error {
	_, err := into[New](new(Old))
	return err
}

// arrives checks every bit: also row order, stamps and the numbers of events.
func arrives[Old, New any](t *testing.T, old *Old, want *New) {
	t.Helper()
	got, err := into[New](old)
	if err != nil {
		t.Error(err)
	} else if !bytes.Equal(sim.Encode(got), sim.Encode(want)) {
		t.Errorf("%T as %T: %v", old, want, sim.Diff(got, want))
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v\nwant %s", err, want)
	}
}

type (
	unitV1 struct {
		Health, Ammo int32
		Awake        bool
		Path         [2]struct{ X, Y int16 }
	}
	unitV2 struct {
		Ammo, Health int32
		Shield       fixed.Real
		Awake        bool
		Path         [2]struct {
			Y int16
			X int64
		}
	}
	// armyOf has a unit in every place where one can be.
	armyOf[U comparable] struct {
		Entities ecs.Entities
		Space    transform.Space2
		Units    ecs.Column[U]
		Reserve  ecs.List[U]
		Deaths   ecs.Events[U]
		Leaders  [3]U
		Cargo    ecs.Lists[U]
		Names    ecs.Map[ecs.Text, U]
		Ranks    ecs.Map[U, int32]
		Teams    [2]struct {
			Score  uint8
			Fallen ecs.List[U]
			Hero   U
		}
		Rand sim.Rand
	}
)

func oldUnit(n int32) unitV1 {
	u := unitV1{Health: n, Ammo: -3 * n, Awake: n%3 == 0}
	u.Path[1].X, u.Path[1].Y = int16(-n), int16(n/2)
	return u
}

func newUnit(n int32) unitV2 {
	u := unitV2{Health: n, Ammo: -3 * n, Awake: n%3 == 0}
	u.Path[1].X, u.Path[1].Y = int64(-n), int16(n/2)
	return u
}

// army plays the same short history with either type of unit.
func army[U comparable](size int32, unit func(int32) U) *armyOf[U] {
	w := &armyOf[U]{Rand: sim.NewRand(3), Leaders: [3]U{unit(1), unit(2), unit(3)}}
	for n := int32(0); w.Units.Len() < int(size); n++ {
		e := w.Entities.Spawn()
		w.Units.Put(e, unit(n))
		w.Space.Locals.Put(e, transform.At(fixed.Vector2{X: fixed.FromInt(int(n))}))
		w.Cargo.Append(w.Units.OwnerAt(w.Rand.IntN(w.Units.Len())), unit(n))
		w.Names.Put(ecs.NewText(e.String()), unit(n))
		w.Ranks.Put(unit(n), n)
		if n%4 == 3 {
			sim.Despawn(w, w.Units.OwnerAt(w.Rand.IntN(w.Units.Len())))
			team := &w.Teams[n/4%2]
			team.Score, team.Hero = team.Score+1, unit(n)
			team.Fallen.Append(unit(n))
			w.Reserve.Append(unit(-n))
			w.Deaths.Send(unit(n))
		}
		if n%9 == 4 {
			w.Deaths.Advance()
		}
	}
	w.Deaths.Send(unit(5))
	w.Space.Propagate()
	return w
}

func TestEveryValueOf5000UnitsFollowsItsName(t *testing.T) {
	arrives(t, army(5000, oldUnit), army(5000, newUnit))
}

func TestSwappedFieldsOfOneShapeFollowTheirNames(t *testing.T) {
	arrives(t, &struct{ A, B int32 }{1, 2}, &struct{ B, A int32 }{2, 1})
}

func TestContainersComeGoAndMove(t *testing.T) {
	old := army(20, oldUnit)
	var fewer struct {
		Rand    sim.Rand
		Reserve ecs.List[struct{ Ammo int32 }]
		Teams   [2]struct{ Score uint16 } // plain now
		Units   ecs.Column[struct{}]
	}
	fewer.Rand, fewer.Teams[0].Score, fewer.Teams[1].Score = old.Rand, uint16(old.Teams[0].Score), uint16(old.Teams[1].Score)
	for _, u := range old.Reserve.All() {
		fewer.Reserve.Append(struct{ Ammo int32 }{u.Ammo})
	}
	sim.Copy(&fewer.Units, &army(20, func(int32) struct{} { return struct{}{} }).Units)
	arrives(t, old, &fewer)
	// A field of no bytes is not a new one, so nothing here looks like a rename.
	arrives(t, &struct{ A, B int8 }{1, 2}, &struct {
		Marker struct{}
		B      int8
	}{B: 2})

	var more struct {
		Army  armyOf[unitV2]
		Teams [2]struct {
			Log   ecs.Events[int8]
			Score int32
		}
	}
	more.Teams[1].Score = 9
	arrives(t, &struct{ Teams [2]struct{ Score int32 } }{[2]struct{ Score int32 }{1: {9}}}, &more)
}

func TestIntegersWiden(t *testing.T) {
	arrives(t, &[2]int8{math.MinInt8, math.MaxInt8}, &[2]int16{math.MinInt8, math.MaxInt8})
	arrives(t, &[2]int32{math.MinInt32, 255}, &[2]int64{math.MinInt32, 255})
	arrives(t, new(uint16(math.MaxUint16)), new(uint64(math.MaxUint16)))
	arrives(t, new(uint32(math.MaxUint32)), new(int64(math.MaxUint32)))
}

type holder[T any] struct {
	Rows ecs.Column[struct{ V [2]T }]
}

func TestOtherChangesAreRefusedByPath(t *testing.T) {
	for want, err := range map[string]error{
		"holder.Rows.V[] is int16, and was saved as int32":      refusal[holder[int32], holder[int16]](),
		"is int32, and was saved as uint32":                     refusal[holder[uint32], holder[int32]](),
		"is uint64, and was saved as int8":                      refusal[holder[int8], holder[uint64]](),
		"is fixed.Real, and was saved as int32":                 refusal[holder[int32], holder[fixed.Real]](),
		"is fixed.Angle, and was saved as fixed.Real":           refusal[holder[fixed.Real], holder[fixed.Angle]](),
		"is uint64, and was saved as ecs.Entity":                refusal[holder[ecs.Entity], holder[uint64]](),
		"is uint16, and was saved as bool":                      refusal[holder[bool], holder[uint16]](),
		"is [3]int8, and was saved as [2]int8":                  refusal[holder[[2]int8], holder[[3]int8]](),
		"is Vector2, and was saved as fixed.Real":               refusal[holder[fixed.Real], holder[fixed.Vector2]](),
		"is ecs.List[int8], and was saved as ecs.Events[int8]":  refusal[ecs.Events[int8], ecs.List[int8]](),
		"World is int8, and was saved as int16":                 refusal[ecs.Lists[int16], ecs.Lists[int8]](),
		"World.Value is int8, and was saved as int16":           refusal[ecs.Map[int8, int16], ecs.Map[int16, int8]](),
		"Space3.Locals.Rotation is Quaternion":                  refusal[transform.Space2, transform.Space3](),
		"World.HP is gone and Health is new; if it was renamed": refusal[struct{ HP int32 }, struct{ Health int32 }](),
	} {
		says(t, err, want)
	}
	says(t, refusal[struct{ A, B, C, D, E, F, G, H, I, J int8 }, struct{ Z int8 }](), "in its place\nand 2 more")
}

func TestFieldInAnotherStructIsNotDroppedInSilence(t *testing.T) {
	type old struct {
		A struct{ M, N int8 }
		B struct{ M int8 }
	}
	type moved struct {
		A struct{ M int8 }
		B struct{ M, N int8 }
	}
	says(t, refusal[old, moved](), "moved.A.N is gone and moved.B.N is new; if it was moved")
}

func TestTagsSayWhatBecameOfAField(t *testing.T) {
	type renamed struct {
		Life  int64    `lockstep:"was=Health, was=HP"`
		_     struct{} `lockstep:"was=Mana"`
		Armor int32
	}
	arrives(t, &struct{ Mana, HP int32 }{1, 2}, &renamed{Life: 2})
	arrives(t, &struct{ Health int32 }{3}, &renamed{Life: 3})
	arrives(t, &renamed{Life: 4, Armor: 5}, &renamed{Life: 4, Armor: 5})
	says(t, refusal[struct{ HP, Luck int32 }, renamed](), "renamed.Luck is gone and Armor is new")
	says(t, refusal[struct{ HP bool }, renamed](), "renamed.Life is int64, and was saved as bool")

	type keys struct {
		Held uint8 `lockstep:"bits,was=Down"`
	}
	if fields := must(bind.NewCodec[keys]()).Fields(); !fields[0].Bits {
		t.Error("a former name hid the tag of an input")
	}
	says(t, sim.Validate[struct {
		A int8 `lockstep:"was=B"`
		B int8
	}](), "World.A has the tag lockstep:\"was=B\"; a field still has that name")
	says(t, sim.Validate[struct {
		A, B int8 `lockstep:"was=C"`
	}](), "another tag has that name")
	says(t, sim.Validate[struct {
		A int8 `lockstep:"was=Unit.A"`
	}](), "had in this struct")
}

func TestUpgradeMustReadEachRefusedField(t *testing.T) {
	type (
		old   struct{ Speed, Range, Gold int32 }
		today struct {
			Speed, Range fixed.Real
			Gold         int64
		}
	)
	with := func(upgrade func(*today, sim.Save) error) (*today, error) {
		g := build[today]("2")
		g.Upgrade = upgrade
		return loadWith(g, saveOf(&old{1, 2, 3}))
	}
	w, err := with(func(w *today, s sim.Save) error {
		var speed struct{ Speed int32 }
		var reach struct{ Range int64 }
		err := errors.Join(sim.DecodeSaved(&speed, s.World), sim.DecodeSaved(&reach, s.World))
		w.Speed, w.Range = w.Speed+fixed.FromInt(int(speed.Speed)), fixed.FromInt(int(reach.Range))
		return err
	})
	if err != nil || *w != (today{fixed.One, 2 * fixed.One, 3}) {
		t.Errorf("got %+v, %v", w, err)
	}

	_, err = with(func(_ *today, s sim.Save) error {
		says(t, sim.DecodeSaved(new(struct{ Range, Sped int32 }), s.World), "Speed is gone and Sped is new")
		return sim.DecodeSaved(new(struct{ Speed int32 }), s.World)
	})
	says(t, err, "sim.DecodeSaved:\ntoday.Range is fixed.Real, and was saved as int32")

	tooOld := errors.New("too old")
	if _, err := with(func(*today, sim.Save) error { return tooOld }); !errors.Is(err, tooOld) {
		t.Errorf("got %v", err)
	}
	_, err = with(func(*today, sim.Save) error { panic("oops") })
	says(t, err, "Game.Upgrade: the game panicked on tick 90: oops")
	says(t, sim.DecodeSaved(new(old), sim.Save{}.World), "there is no saved world")
}

func TestMapWhoseKeysCouldCollideIsLeftToUpgrade(t *testing.T) {
	type (
		cell  struct{ X, Y int16 }
		old   struct{ Ore ecs.Map[cell, int32] }
		today struct {
			Ore ecs.Map[struct{ X int16 }, int32]
		}
	)
	w := new(old)
	w.Ore.Put(cell{1, 1}, 10)
	w.Ore.Put(cell{1, 2}, 5)
	says(t, refusal[old, today](), "today.Ore has keys that cannot hold")
	says(t, refusal[ecs.Map[[2]int16, bool], ecs.Map[[2]int8, bool]](), "World has keys that cannot hold")

	g := build[today]("2")
	g.Upgrade = func(w *today, s sim.Save) error {
		var was old
		err := sim.DecodeSaved(&was, s.World)
		for at, ore := range was.Ore.All() {
			sum, _ := w.Ore.Get(struct{ X int16 }{at.X})
			w.Ore.Put(struct{ X int16 }{at.X}, sum+ore)
		}
		return err
	}
	got := must(loadWith(g, saveOf(w)))
	if ore, _ := got.Ore.Get(struct{ X int16 }{1}); ore != 15 || got.Ore.Len() != 1 {
		t.Errorf("%d of ore, in %d cells", ore, got.Ore.Len())
	}
}

// pit is a struct of the engine that checks itself.
type pit[D int8 | int32] struct {
	_      hook.On[pit[D], pitHooks[D]]
	depths ecs.List[D]
}

type pitHooks[D int8 | int32] struct{}

func (pitHooks[D]) Despawn(*pit[D], ecs.Entity) {}

func (pitHooks[D]) Validate(p *pit[D]) error {
	if p.depths.Len() > 1 {
		return errors.New("too deep")
	}
	return nil
}

func TestConvertedWorldIsCheckedBeforeAndAfterUpgrade(t *testing.T) {
	type today struct{ Pit pit[int32] }
	old := new(struct{ Pit pit[int8] })
	old.Pit.depths.Append(-1)
	if w := must(into[today](old)); w.Pit.depths.At(0) != -1 {
		t.Errorf("the depth is %d", w.Pit.depths.At(0))
	}
	g, calls := build[today]("2"), 0
	g.Upgrade = func(w *today, _ sim.Save) error {
		calls++
		w.Pit.depths.Append(2)
		return nil
	}
	_, err := loadWith(g, saveOf(old))
	says(t, err, "Pit: too deep")

	old.Pit.depths.Append(2)
	_, err = into[today](old)
	says(t, err, "Pit: too deep")
	_, err = loadWith(g, saveOf(old))
	says(t, err, "Pit: too deep")
	if calls != 1 {
		t.Error("Upgrade was handed an invalid world")
	}
}

func TestUpgradeReadsAColumnWithoutItsAllocator(t *testing.T) {
	type world struct {
		Entities ecs.Entities
		Flags    ecs.Column[int8]
	}
	old := new(world)
	var last ecs.Entity
	for range 70_000 {
		last = old.Entities.Spawn()
	}
	old.Flags.Put(last, 4)
	var part struct{ Flags ecs.Column[int8] }
	g := build[world]("2")
	g.Upgrade = func(_ *world, s sim.Save) error { return sim.DecodeSaved(&part, s.World) }
	_, err := loadWith(g, saveOf(old))
	if flag, _ := part.Flags.Get(last); err != nil || flag != 4 {
		t.Errorf("got %d, %v", flag, err)
	}
}

func TestUpgradeHearsOfEachKindOfPatchOnce(t *testing.T) {
	type game = sim.Game[int64, uint8]
	maps := sim.NewLoader(func(settings []byte) (string, uint64, error) { return string(settings), 9, nil })
	for name, c := range map[string]struct {
		patch        func(*game)
		called, data bool
	}{
		"nothing":   {func(*game) {}, false, false},
		"version":   {func(g *game) { g.Version = "2" }, true, false},
		"tick rate": {func(g *game) { g.TickRate = 60 }, true, false},
		"tables":    {func(g *game) { g.DataHash = 5 }, true, true},
		"map":       {func(g *game) { g.Load = maps.Load }, true, true},
	} {
		g := build[int64]("1")
		c.patch(&g)
		s := saveOf(new(int64(40)))
		if _, err := bind.Migrate(g, s); name == "tick rate" {
			says(t, err, "it has 30 ticks a second, not 60")
		} else if err != nil {
			t.Errorf("%s, without Upgrade: %v", name, err)
		}
		g.Upgrade = func(w *int64, old sim.Save) error {
			*w++
			if old.Version != "1" || old.TickRate != 30 || old.Tick != 90 || old.Match.Seed != 7 || old.DataChanged != c.data ||
				g.Load != nil && maps.From(old.Match.Data) != "hills" {
				t.Errorf("%s: Upgrade got %+v", name, old)
			}
			return nil
		}
		once := must(bind.Migrate(g, s))
		if w := must(loadWith(g, once)); *w != map[bool]int64{false: 40, true: 41}[c.called] {
			t.Errorf("%s: the world is %d", name, *w)
		}
		if !reflect.DeepEqual(once.Game, must(bind.Game(g)).Game) || !reflect.DeepEqual(s, saveOf(new(int64(40)))) {
			t.Errorf("%s: the result is of %+v, and the save became %+v", name, once.Game, s)
		}
	}
}

func TestBadSavesAreRefusedWithOrWithoutAPatch(t *testing.T) {
	type world = armyOf[unitV1]
	for want, spoil := range map[string]func(*match.Save){
		`of the game "other", not "patched"`:  func(s *match.Save) { s.Game.Name = "other" },
		"the save is damaged: its world has":  func(s *match.Save) { s.Checksum++ },
		"the save's schema is damaged":        func(s *match.Save) { s.Game.Schema = s.Game.Schema[:40] },
		"snapshot is damaged or cut short":    func(s *match.Save) { s.Snapshot = slices.Delete(s.Snapshot, 30, 31) },
		"snapshot is of another World type":   func(s *match.Save) { s.Snapshot = sim.Encode(new(int8)) },
		"snapshot is inconsistent: Entities:": func(s *match.Save) { s.Snapshot[17]++; mend(s) },
	} {
		s := saveOf(army(5, oldUnit))
		spoil(s)
		_, err := bind.Migrate(build[world]("1"), s)
		says(t, err, want)
		_, err = bind.Migrate(build[armyOf[unitV2]]("2"), s)
		says(t, err, want)
	}
}
