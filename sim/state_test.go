package sim_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// uncachedChecksum hashes a snapshot by its schema, with no unsafe and no cache.
func uncachedChecksum(t *testing.T, snapshot []byte) uint64 {
	t.Helper()
	plan, _ := state.For[busyWorld]()
	w, err := inspect.Read(plan.Node, snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return w.Checksum()
}

// Worlds are changed, copied over each other and decoded at random, as they
// are across rollbacks. No cache may ever show.
func TestCopiesAndChecksumsHoldAcrossTimelines(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 2))
		worlds := [4]*busyWorld{newBusyWorld(seed, 3000), {}, {}, {}}
		var want [4][]byte
		for i, w := range worlds {
			want[i] = sim.Encode(w)
		}
		for step := range 250 {
			i, j := r.IntN(4), r.IntN(4)
			switch r.IntN(6) {
			case 0, 1:
				churn(worlds[i], r, 1<<r.IntN(9))
				want[i] = sim.Encode(worlds[i])
			case 2:
				if err := sim.Decode(worlds[i], want[j]); err != nil {
					t.Fatal(err)
				}
				want[i] = want[j]
			default:
				sim.Copy(worlds[i], worlds[j])
				want[i] = want[j]
			}
			if !bytes.Equal(sim.Encode(worlds[i]), want[i]) || !bytes.Equal(sim.Encode(worlds[j]), want[j]) {
				t.Fatalf("seed %d, step %d: a world is not what was copied into it", seed, step)
			}
			if got, fresh := sim.Checksum(worlds[j]), uncachedChecksum(t, want[j]); got != fresh {
				t.Fatalf("seed %d, step %d: checksum %x, but %x without caches", seed, step, got, fresh)
			}
		}
	}
}

func TestRestoringTwiceGivesTheSameChecksum(t *testing.T) {
	w, snapshot := newBusyWorld(1, 2000), new(busyWorld)
	sim.Copy(snapshot, w)
	want := sim.Checksum(w)
	r := rand.New(rand.NewPCG(1, 3))
	for range 2 {
		churn(w, r, 4000)
		if sim.Checksum(w) == want {
			t.Fatal("changes left the checksum alone")
		}
		sim.Copy(w, snapshot)
		if got := sim.Checksum(w); got != want {
			t.Fatalf("restored checksum %x, want %x", got, want)
		}
	}
}

func TestDecodedWorldContinuesLikeTheOriginal(t *testing.T) {
	w := newBusyWorld(2, 0)
	for n := range uint64(30) {
		var joiner busyWorld
		if err := sim.Decode(&joiner, sim.Encode(w)); err != nil {
			t.Fatal(err)
		}
		churn(w, rand.New(rand.NewPCG(n, 4)), 100)
		churn(&joiner, rand.New(rand.NewPCG(n, 4)), 100)
		if sim.Checksum(w) != sim.Checksum(&joiner) {
			t.Fatalf("round %d: %v", n, sim.Diff(w, &joiner))
		}
	}
}

func TestGoldenChecksumIgnoresPadding(t *testing.T) {
	var dirty padded
	for i := range unsafe.Sizeof(dirty) {
		*(*byte)(unsafe.Add(unsafe.Pointer(&dirty), i)) = 0xA5
	}
	dirty.Flag, dirty.Wide, dirty.small = false, 0, 0
	for i := range dirty.Pairs {
		dirty.Pairs[i].A, dirty.Pairs[i].B = 0, 0
	}
	var a, b busyWorld
	a.Padded.Put(a.Entities.Spawn(), padded{})
	b.Padded.Put(b.Entities.Spawn(), dirty)
	b.Leader = dirty
	if sim.Checksum(&a) != sim.Checksum(&b) || !bytes.Equal(sim.Encode(&a), sim.Encode(&b)) {
		t.Error("padding shows in the checksum or the snapshot")
	}
}

// The expected bytes are spelled out from docs/state.md, so this holds every
// architecture to the definition.
func TestGoldenChecksumAndSnapshotFollowTheDefinition(t *testing.T) {
	var w struct {
		On    bool
		Count int32
		List  ecs.List[uint16]
	}
	w.On, w.Count = true, -2
	var rows []byte
	for i := range 2049 { // one row more than a page
		w.List.Append(uint16(i))
		rows = append(rows, byte(i), byte(i>>8))
	}
	le := binary.LittleEndian
	start := []byte{1, 0xFE, 0xFF, 0xFF, 0xFF, 0x01, 0x08, 0, 0}

	hashed := le.AppendUint64(le.AppendUint64(bytes.Clone(start), xxhash.Sum64(rows[:4096])), xxhash.Sum64(rows[4096:]))
	if got, want := sim.Checksum(&w), xxhash.Sum64(hashed); got != want {
		t.Errorf("checksum %x, want %x", got, want)
	}
	want := le.AppendUint64([]byte("LSWS\x01"), xxhash.Sum64([]byte{1, 4, 17, 7, 0}))
	want = append(append(want, start...), rows...)
	want = le.AppendUint64(want, xxhash.Sum64(want))
	if got := sim.Encode(&w); !bytes.Equal(got, want) {
		t.Errorf("snapshot starts %x, want %x", got[:30], want[:30])
	}
}

func TestEveryKindOfChangeShowsInChecksumAndDiff(t *testing.T) {
	build := func() (*busyWorld, [3]ecs.Entity) {
		w := &busyWorld{Rand: sim.NewRand(1)}
		var e [3]ecs.Entity
		for i := range e {
			e[i] = w.Entities.Spawn()
			w.Position.Put(e[i], fixed.Vector2{X: fixed.FromInt(i)})
		}
		return w, e
	}
	type change func(w *busyWorld, e [3]ecs.Entity)
	nothing := func(*busyWorld, [3]ecs.Entity) {}
	set := func(x0, x1 fixed.Real) change {
		return func(w *busyWorld, e [3]ecs.Entity) {
			w.Position.Put(e[0], fixed.Vector2{X: x0})
			w.Position.Put(e[1], fixed.Vector2{X: x1})
		}
	}
	free := func(i, j int) change {
		return func(w *busyWorld, e [3]ecs.Entity) { w.Entities.Despawn(e[i]); w.Entities.Despawn(e[j]) }
	}
	tag := func(i, j int) change {
		return func(w *busyWorld, e [3]ecs.Entity) { w.Tags.Put(e[i], struct{}{}); w.Tags.Put(e[j], struct{}{}) }
	}
	for _, c := range []struct {
		a, b change
		want string // the start of the first difference
	}{
		{set(0, 13*fixed.One/4), set(0, 13*fixed.One/4+1), "Position[entity 1:0].X: 3.25 != 3.2500000002"},
		{set(0, fixed.One), set(fixed.One, 0), "Position[entity 0:0].X: 0 != 1"},
		{nothing, set(0, fixed.One), "Position[entity 0:0] stamp: 1 != 4"},
		{nothing, tag(2, 2), "Tags[entity 2:0]: missing != {}"},
		{tag(0, 1), tag(1, 0), "Tags[entity 0:0] row order: row 0 != row 1"},
		{free(0, 1), free(1, 0), "Entities.Free[0]: 0 != 1"},
		{nothing, free(1, 1), "Entities[index 1]: entity 1:0 != free, next generation 1"},
		{nothing, func(w *busyWorld, _ [3]ecs.Entity) { w.Entities.Spawn() }, "Entities[index 3]: never used != entity 3:0"},
		{nothing, func(w *busyWorld, _ [3]ecs.Entity) { w.Rand.Uint64() }, "Rand."},
		{nothing, func(w *busyWorld, _ [3]ecs.Entity) { w.Leader.small = -1 }, "Leader.small: 0 != -1"},
		{nothing, func(w *busyWorld, _ [3]ecs.Entity) { w.Leader.Pairs[1].B = 7 }, "Leader.Pairs[1].B: 0 != 7"},
		{nothing, func(w *busyWorld, e [3]ecs.Entity) { w.Teams[1].Members.Append(e[0]) }, "Teams[1].Members length: 0 != 1"},
		{nothing, func(w *busyWorld, _ [3]ecs.Entity) { w.Hits.Send(3) }, "Hits.New length: 0 != 1"},
	} {
		a, e := build()
		b, _ := build()
		if diffs := sim.Diff(a, b); diffs != nil {
			t.Fatalf("equal worlds differ: %v", diffs)
		}
		c.a(a, e)
		c.b(b, e)
		if sim.Checksum(a) == sim.Checksum(b) {
			t.Errorf("%s: the checksums are equal", c.want)
		}
		if diffs := sim.Diff(a, b); len(diffs) == 0 || !strings.HasPrefix(diffs[0].String(), c.want) {
			t.Errorf("got %q, want %q first", diffs, c.want)
		}
	}
}

func TestSnapshotAndChecksumDoNotAllocate(t *testing.T) {
	w, snapshot := newBusyWorld(3, 3000), new(busyWorld)
	e, p := w.Padded.OwnerAt(0), padded{}
	if n := testing.AllocsPerRun(100, func() {
		p.Wide++
		w.Padded.Put(e, p)
		sim.Copy(snapshot, w)
		sim.Checksum(snapshot)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAuditFindsAWriteThroughAKeptPointer(t *testing.T) {
	plan, _ := state.For[busyWorld]()
	w := newBusyWorld(4, 3000)
	var kept *fixed.Vector2
	for _, p := range w.Position.Each() {
		kept = p
	}
	faults := func() (found []error) {
		for tick := range int64(64) {
			if err := plan.Audit(w, w, tick); err != nil {
				found = append(found, err)
			}
		}
		return found
	}
	sim.Checksum(w)
	if found := faults(); found != nil {
		t.Fatal(found)
	}
	kept.X++
	if found := faults(); len(found) != 1 || !strings.Contains(found[0].Error(), "Position.Values") {
		t.Errorf("64 ticks found %v", found)
	}
}

// A line that logs the checksum, or a look-ahead on a copy, may stand anywhere.
func TestACopyOrChecksumInsideEachMissesNoWrite(t *testing.T) {
	for name, look := range map[string]func(copied, w *busyWorld){
		"Copy":     sim.Copy[busyWorld],
		"Checksum": func(_, w *busyWorld) { sim.Checksum(w) },
	} {
		w, copied, decoded := newBusyWorld(1, 100), new(busyWorld), new(busyWorld)
		for _, p := range w.Position.Each() {
			look(copied, w)
			p.X++
		}
		if err := sim.Decode(decoded, sim.Encode(w)); err != nil {
			t.Fatal(err)
		}
		if got, want := sim.Checksum(w), sim.Checksum(decoded); got != want {
			t.Errorf("%s: the checksum is %016x, and %016x without caches", name, got, want)
		}
		sim.Copy(copied, w)
		if diffs := sim.Diff(copied, w); len(diffs) > 0 {
			t.Errorf("%s: the next copy misses %v", name, diffs[0])
		}
	}
}

// Growing moves only the rows in use, so the pages beyond them are lost.
func TestACopyThatShrankAndThenGrewHasEveryRow(t *testing.T) {
	var w, empty, copied struct{ Items ecs.List[int64] }
	grow := func(n int64) {
		for i := range n {
			w.Items.Append(i)
		}
		sim.Copy(&copied, &w)
	}
	grow(2000)
	sim.Copy(&copied, &empty)
	grow(4000)
	if diffs := sim.Diff(&copied, &w); len(diffs) > 0 {
		t.Errorf("%d differences, the first being %v", len(diffs), diffs[0])
	}
}
