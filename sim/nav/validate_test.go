package nav

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type small struct {
	Entities ecs.Entities
	Grid     Grid
	Crowd    Crowd
}

// smallWorld has some of every kind of state. Its last agent has a route.
func smallWorld(t testing.TB) (w *small, last ecs.Entity) {
	w = new(small)
	w.Grid.Reset(12, 9)
	for y := range int32(6) {
		w.Grid.SetBlocked(Cell{6, y}, true)
	}
	w.Grid.SetCost(Cell{8, 8}, 3)
	for i := range int32(groupSize + 1) {
		last = w.Entities.Spawn()
		if err := w.Crowd.Add(last, Agent{Position: Cell{i % 3, i / 3}.Center(), Radius: fixed.Half, Speed: 9 * fixed.One}); err != nil {
			t.Fatal(err)
		}
		w.Crowd.MoveTo(last, Cell{10, i / groupSize}.Center())
	}
	w.Crowd.Step(&w.Grid, nil, 20)
	if w.Crowd.fields.Len() != 1 || w.Crowd.routes.Len() != 1 {
		t.Fatalf("%d fields and %d routes, want one of each", w.Crowd.fields.Len(), w.Crowd.routes.Len())
	}
	return w, last
}

func TestDecodeRefusesWhatNoMethodLeaves(t *testing.T) {
	for want, damage := range map[string]func(*small, *agent, *route){
		"each side must be": func(w *small, _ *agent, _ *route) { w.Grid.width = -1 },
		"words of cells":    func(w *small, _ *agent, _ *route) { w.Grid.height++ },
		"beyond the width":  func(w *small, _ *agent, _ *route) { w.Grid.blocked.Set(2, 1<<12) },
		"has 5 costs":       func(w *small, _ *agent, _ *route) { w.Grid.extraCost.Truncate(5) },
		"costs 256":         func(w *small, _ *agent, _ *route) { w.Grid.extraCost.Set(5, 255) },
		"the budget has":    func(w *small, _ *agent, _ *route) { w.Crowd.budget.left = -1 << 40 },
		"units of size 9":   func(w *small, _ *agent, _ *route) { w.Crowd.fields.Append(Field{Size: 9}) },
		"has 13 turns":      func(_ *small, _ *agent, r *route) { r.count = 13 },
		"leads outside":     func(_ *small, _ *agent, r *route) { r.turns[0].X = MaxSide },
		"a radius of 0":     func(_ *small, a *agent, _ *route) { a.radius = 0 },
		"a speed of -":      func(_ *small, a *agent, _ *route) { a.speed = -1 },
		"a place outside":   func(_ *small, a *agent, _ *route) { a.position.Y = -1 },
		"has moved by":      func(_ *small, a *agent, _ *route) { a.moved.X = 1 << 30 },
		"no order leads to": func(_ *small, a *agent, _ *route) { a.status = Holding },
		"there are 65 field": func(w *small, _ *agent, _ *route) {
			for range 64 {
				w.Crowd.fields.Append(Field{Size: 1})
			}
		},
	} {
		w, e := smallWorld(t)
		a, _ := w.Crowd.agents.Get(e)
		r, _ := w.Crowd.routes.Get(e)
		damage(w, &a, &r)
		w.Crowd.agents.Put(e, a)
		w.Crowd.routes.Put(e, r)
		if err := sim.Decode(new(small), sim.Encode(w)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// use decodes a snapshot that lacks its final hash. If that succeeds, the world must
// run, and must still be one that decodes.
func use(t *testing.T, body []byte) bool {
	var w small
	if sim.Decode(&w, binary.LittleEndian.AppendUint64(slices.Clip(body), xxhash.Sum64(body))) != nil {
		return false
	}
	for range 4 {
		w.Crowd.Step(&w.Grid, nil, 6)
	}
	w.Grid.AppendPath(nil, Cell{}, Cell{10, 1})
	if err := sim.Decode(new(small), sim.Encode(&w)); err != nil {
		t.Fatalf("after some ticks: %v", err)
	}
	return true
}

func smallBody(t testing.TB) []byte {
	w, _ := smallWorld(t)
	snapshot := sim.Encode(w)
	return snapshot[:len(snapshot)-8]
}

func TestAnyOneDamagedByteIsRefusedOrHarmless(t *testing.T) {
	if testing.Short() {
		t.Skip("thousands of decodes, on one goroutine")
	}
	body, accepted := smallBody(t), 0
	for i, old := range body {
		for _, body[i] = range []byte{old ^ 1, old ^ 0x80, old ^ 7, 0xff} {
			if use(t, body) {
				accepted++
			}
		}
		body[i] = old
	}
	if accepted < len(body) {
		t.Errorf("only %d snapshots were run", accepted)
	}
}

func FuzzDecodeAndStep(f *testing.F) {
	f.Add(smallBody(f))
	f.Fuzz(func(t *testing.T, body []byte) { use(t, body) })
}

func TestACrowdOutlivesItsGrid(t *testing.T) {
	for _, side := range []int32{0, 1, 3, 200} {
		w, e := smallWorld(t)
		w.Grid.Reset(side, side)
		for range 100 {
			w.Crowd.Step(&w.Grid, nil, 20)
		}
		if a, _ := w.Crowd.Agent(e); w.Grid.Blocked(CellAt(a.Position)) != (side == 0) {
			t.Errorf("on a grid of side %d, an agent is at %v", side, a.Position)
		}
	}
}

func TestADiffShowsCellsAndPlacesReadably(t *testing.T) {
	a, e := smallWorld(t)
	b, _ := smallWorld(t)
	b.Grid.SetBlocked(Cell{2, 1}, true)
	b.Crowd.SetSpeed(e, 5*fixed.Half)
	var text string
	for _, d := range sim.Diff(a, b) {
		text += d.String() + "\n"
	}
	for _, want := range []string{"..#...#.", "speed: 9 != 2.5"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestMisusePanicsWithTheLimit(t *testing.T) {
	var w small
	for want, misuse := range map[string]func(){
		"from 0 to 2048": func() { w.Grid.Reset(MaxSide+1, 1) },
		"from 1 to 8":    func() { w.Grid.Fits(Cell{}, MaxSize+1) },
		"1 to 1000":      func() { w.Crowd.Step(&w.Grid, nil, 0) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			misuse()
		}()
	}
}
