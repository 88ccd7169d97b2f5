package sim_test

import (
	"fmt"
	"math/big"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func hashOf(t *testing.T, data any) uint64 {
	t.Helper()
	hash, err := sim.HashData(data)
	if err != nil {
		t.Fatal(err)
	}
	return hash
}

// Replays store the hash, so it is held to the bytes that the manual lists.
func TestGoldenHashData(t *testing.T) {
	type node struct {
		On   bool
		_    int32
		N    int
		u    uint
		Pair [2]int16
		Name string
		raw  []byte
		Real fixed.Real
		Who  ecs.Entity
		Next *int8
		None *node
	}
	data := node{On: true, N: -2, u: 3, Pair: [2]int16{-1, 0x102}, Name: "ab", raw: []byte{7}, Real: fixed.One, Next: new(int8(9))}
	const seven = "\x00\x00\x00\x00\x00\x00\x00"
	want := "\x01" + "\xfe\xff\xff\xff\xff\xff\xff\xff" + "\x03" + seven + "\x02" + seven + "\xff\xff\x02\x01" +
		"\x02" + seven + "ab" + "\x01" + seven + "\x07" + "\x00\x00\x00\x00\x01\x00\x00\x00" + "\x00" + seven + "\x01\x09" + "\x00"
	if got := hashOf(t, data); got != xxhash.Sum64String(want) {
		t.Errorf("got %016x, want %016x", got, xxhash.Sum64String(want))
	}
}

func TestHashDataGoesByValue(t *testing.T) {
	if hashOf(t, []int32(nil)) != hashOf(t, make([]int32, 0, 9)) || hashOf(t, []byte{1, 2}) != hashOf(t, [2]byte{1, 2}) {
		t.Error("equal values have other hashes")
	}
	if hashOf(t, []string{"ab", "c"}) == hashOf(t, []string{"a", "bc"}) || hashOf(t, [][]int8{{1}, {}}) == hashOf(t, [][]int8{{}, {1}}) {
		t.Error("a moved boundary does not change the hash")
	}
}

func TestHashDataRefuses(t *testing.T) {
	type ring struct{ Next []*ring }
	loop := new(ring)
	loop.Next = []*ring{loop, loop}
	type Map struct{ Tags *map[string]int8 }
	for want, data := range map[string]any{
		"is nil":                           nil,
		"Map.Tags is map[string]int8":      &Map{},
		"Data[][] is float64":              [][2]float64{},
		"Data.F is func()":                 struct{ F func() }{},
		"Data.A is interface {}":           struct{ A any }{1},
		"Data.P is uintptr":                struct{ P uintptr }{},
		"Data.T is time.Time":              struct{ T time.Time }{},
		"Data.Once is sync.Once":           &struct{ sync.Once }{},
		"Data.N is big.Int":                struct{ N *big.Int }{},
		"Data.L is a container or a cache": &struct{ L ecs.List[int8] }{},
		"ring contains itself":             loop,
	} {
		if _, err := sim.HashData(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoader(t *testing.T) {
	sizes := sim.NewLoader(func(settings []byte) (int, uint64, error) { return len(settings), uint64(len(settings)), nil })
	if _, err := sizes.Load(nil); err == nil || !strings.Contains(err.Error(), "hash 0") {
		t.Errorf("a hash of 0 gave %v", err)
	}
	data, err := sizes.Load([]byte("abc"))
	if err != nil {
		t.Fatal(err)
	}
	var got int
	if n := testing.AllocsPerRun(10, func() { got = sizes.From(data) }); n != 0 || got != 3 || data.Hash != 3 {
		t.Errorf("%v allocations for %d, with hash %d", n, got, data.Hash)
	}
	for name, d := range map[string]sim.Data{"no data": {}, "only a hash": {Hash: 3}, "another type": data} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "no data of type *sim_test.Level; set Game.Load") {
					t.Errorf("%s: got %s", name, got)
				}
			}()
			levels.From(d)
		}()
	}
}

func TestProfileIsSafeForAnySlot(t *testing.T) {
	ada := sim.Profile{ID: "ada"}
	m, tick := sim.Match{Profiles: []sim.Profile{{}, ada}}, new(sim.Tick[bool])
	if m.Profile(1) != ada || [...]sim.Profile{m.Profile(-1), m.Profile(2), tick.Profile(0)} != [3]sim.Profile{} {
		t.Error("a slot has the wrong profile")
	}
}
