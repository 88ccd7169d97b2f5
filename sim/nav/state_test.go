package nav_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
)

// town is a busy scene: walls and a swamp, groups and loners of three sizes,
// holders, and a budget that is too small for them.
func town() *navscene.Scene {
	r, s := sim.NewRand(7), navscene.New(70, 40)
	for range 40 {
		scribble(&r, &s.Grid, 5, false)
	}
	s.Crowd.Work = 700
	s.Speed = 8
	s.Send(at(50, 20), s.Block(20, 16, 6, 30)...)
	s.Send(at(15, 22), s.Block(40, 16, 4, 16)...)
	for i := range 12 {
		s.Radius = []float64{0.25, 0.75, 1.25}[i%3]
		s.Send(anyCell(&r, &s.Grid).Center(), s.Add(anyCell(&r, &s.Grid).Center()))
	}
	s.Send(at(-5, 90), s.Add(at(3, 30)))
	s.Radius = 1
	s.Crowd.Hold(s.Add(at(33, 19)))
	return s
}

const townTicks = 120

// stepTown runs a tick of the town, with its edits, orders and deaths.
func stepTown(w *world, tick int) {
	r := sim.NewRand(uint64(tick))
	if tick%4 == 3 {
		scribble(&r, &w.Grid, 5, tick > townTicks/2)
	}
	if agents := slices.Collect(w.Entities.All()); tick%16 == 5 {
		sim.Despawn(w, agents[r.IntN(len(agents))])
		w.Crowd.MoveTo(agents[r.IntN(len(agents))], anyCell(&r, &w.Grid).Center())
	}
	w.Crowd.Step(&w.Grid, nil, 20)
}

func decoded(t *testing.T, data []byte) *world {
	t.Helper()
	w := new(world)
	if err := sim.Decode(w, data); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestColdAndRolledBackWorldsAgreeOnEveryTick(t *testing.T) {
	w, guessed := &town().World, new(world)
	for tick := range rounds(townTicks) {
		cold := decoded(t, sim.Encode(w))
		sim.Copy(guessed, w)
		stepTown(guessed, 4*tick+1003) // another future, with another edit
		sim.Copy(guessed, w)
		for _, each := range []*world{w, cold, guessed} {
			stepTown(each, tick)
			if d := sim.Diff(w, each); len(d) > 0 {
				t.Fatalf("tick %d, cold %v: %v", tick, each == cold, d[0])
			}
		}
	}
}

// The test runs itself, with a tick in the environment and a snapshot on stdin.
func TestAFreshProcessAgreesAfterAnEdit(t *testing.T) {
	const variable, last = "NAV_TEST_FROM_TICK", 20
	finish := func(w *world, from int) string {
		for tick := from; tick < last; tick++ {
			stepTown(w, tick)
		}
		return fmt.Sprintf("checksum %x.", sim.Checksum(w))
	}
	var from int
	if _, err := fmt.Sscan(os.Getenv(variable), &from); err == nil {
		var snapshot bytes.Buffer
		if _, err := snapshot.ReadFrom(os.Stdin); err != nil {
			t.Fatal(err)
		}
		fmt.Println(finish(decoded(t, snapshot.Bytes()), from))
		return
	}
	if testing.Short() || runtime.GOARCH == "wasm" {
		t.Skip("it starts processes")
	}
	w, always := &town().World, finish(&town().World, 0)
	for tick := range last {
		if tick > 3 {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env, cmd.Stdin = append(os.Environ(), fmt.Sprint(variable, "=", tick)), bytes.NewReader(sim.Encode(w))
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), always) {
				t.Fatalf("from tick %d: %v, %s; want %s", tick, err, out, always)
			}
		}
		stepTown(w, tick)
	}
}

// preview asks what an interface would, and returns the answers with their work.
func preview(g *nav.Grid, r *sim.Rand, size int32) string {
	var b nav.Budget
	b.Refill(1 << 20)
	from, to := anyCell(r, g), anyCell(r, g)
	to, _ = g.Nearest(from, to, size)
	path, result := g.Search(nil, nav.Query{From: from, To: to, Size: size, Straight: r.IntN(2) == 0}, &b)
	next, _ := g.Flow(&nav.Field{Goal: to, Size: size}, from, &b)
	return fmt.Sprintln(path, result, next, g.LineOfSight(from, to), b.Left())
}

func TestTwoSizesGetThePathsOfAnEmptyCacheInEitherOrder(t *testing.T) {
	snapshot := sim.Encode(&town().World)
	for _, sizes := range [][2]int32{{1, 3}, {3, 1}} {
		warm := decoded(t, snapshot)
		for i := range rounds(64) {
			r, same := sim.NewRand(uint64(i/2)), sim.NewRand(uint64(i/2))
			if got, want := preview(&warm.Grid, &r, sizes[i%2]), preview(&decoded(t, snapshot).Grid, &same, sizes[i%2]); got != want {
				t.Fatalf("query %d of sizes %v: got %s, want %s", i, sizes, got, want)
			}
		}
	}
}

func TestPreviewsInParallelMoveNoChecksum(t *testing.T) {
	quiet, busy := &town().World, &town().World
	for tick := range 9 {
		var readers sync.WaitGroup
		for reader := range 4 {
			readers.Go(func() {
				r := sim.NewRand(uint64(tick*4 + reader))
				for i := range rounds(250) {
					busy.Grid.AppendPath(nil, anyCell(&r, &busy.Grid), anyCell(&r, &busy.Grid))
					if i%10 == 0 { // in all, more fields than the cache keeps
						preview(&busy.Grid, &r, int32(1+reader))
					}
				}
			})
		}
		readers.Wait()
		stepTown(quiet, tick)
		stepTown(busy, tick)
		if sim.Checksum(quiet) != sim.Checksum(busy) {
			t.Fatalf("tick %d: %v", tick, sim.Diff(quiet, busy))
		}
	}
}

func TestAWarmTickAndAWarmQueryAllocateNothing(t *testing.T) {
	s, saved := town(), new(world)
	s.Crowd.Work = 0
	sim.Copy(saved, &s.World)
	path, blocked := make([]nav.Cell, 0, 100), false
	run := func() {
		sim.Copy(&s.World, saved)
		for range 20 {
			blocked = !blocked
			s.Grid.SetBlocked(cell(30, 20), blocked)
			s.Step()
			path, _ = s.Grid.Search(path[:0], nav.Query{From: cell(20, 16), To: cell(50, 20), Straight: true}, nil)
		}
	}
	run()
	if n := testing.AllocsPerRun(2, run); n != 0 || len(path) == 0 {
		t.Errorf("%v allocations, and the path %v", n, path)
	}
}
