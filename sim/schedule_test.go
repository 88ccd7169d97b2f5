package sim_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Stores struct{ Food, FoodWaste ecs.Column[int64] }

type colony struct {
	Entities ecs.Entities
	Size     ecs.Column[int64]
	Stores
	Rand   sim.Rand
	Winter bool
}

type (
	colonySystem = sim.System[colony, int8]
	colonyStage  = sim.Stage[colony, int8]
	keys         = []ecs.ComponentKey
)

func colonySchedule(parallel bool) *sim.Schedule[colony, int8] {
	return sim.MustSchedule(
		colonyStage{Name: "begin", Systems: []colonySystem{{Name: "hatch", Run: func(w *colony, t *sim.Tick[int8]) {
			w.Winter = t.Number%3 == 0
			e := w.Entities.Spawn()
			w.Size.Put(e, w.Rand.Int64N(9))
			w.Food.Put(e, 0)
			w.FoodWaste.Put(e, 0)
		}}}},
		colonyStage{Name: "work", Systems: []colonySystem{
			{
				Name: "gather", Parallel: parallel, Reads: keys{"Size", "Winter"}, Writes: keys{"Stores.Food"},
				If: func(w *colony) bool { return !w.Winter },
				Run: func(w *colony, _ *sim.Tick[int8]) {
					for _, r := range ecs.Join(&w.Food, &w.Size) {
						*r.First += r.Second
					}
				},
			},
			{
				Name: "spoil", Parallel: parallel, Reads: keys{"Size"}, Writes: keys{"Stores.FoodWaste", "Rand"},
				Run: func(w *colony, _ *sim.Tick[int8]) {
					for e, r := range ecs.Pairs(&w.Size, &w.FoodWaste) {
						w.FoodWaste.Put(e, r.Second+w.Rand.Int64N(r.First+1))
					}
				},
			},
			{Name: "grow", Run: func(w *colony, _ *sim.Tick[int8]) {
				for _, r := range ecs.Join3(&w.Size, &w.Food, &w.FoodWaste) {
					*r.First = (r.Second + r.Third) % 9
				}
			}},
		}},
	)
}

func colonyChecksums(s *sim.Schedule[colony, int8]) (sums []uint64) {
	var w colony
	for n := range int64(200) {
		s.Step(&w, &sim.Tick[int8]{Number: n + 1})
		sums = append(sums, sim.Checksum(&w))
	}
	return sums
}

func TestParallelSystemsGiveTheChecksumsOfASerialRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	want, shared := colonyChecksums(colonySchedule(false)), colonySchedule(true)
	for _, threads := range []int{1, 2, 4} {
		runtime.GOMAXPROCS(threads)
		var worlds sync.WaitGroup
		for range 3 {
			worlds.Go(func() {
				if !slices.Equal(colonyChecksums(shared), want) {
					t.Errorf("the checksums differ with %d threads", threads)
				}
			})
		}
		worlds.Wait()
	}
}

func TestAfterSystemNamesTheSystemsThatRan(t *testing.T) {
	var w colony
	var ran []string
	tick := sim.Tick[int8]{AfterSystem: func(name string) { ran = append(ran, name) }}
	for _, tick.Number = range []int64{2, 3} {
		colonySchedule(true).Step(&w, &tick)
	}
	if got := strings.Join(ran, " "); got != "hatch gather spoil grow hatch spoil grow" {
		t.Errorf("ran %s", got)
	}
}

func parallelPair(first, second func()) *sim.Schedule[colony, int8] {
	return sim.MustSchedule(colonyStage{Systems: []colonySystem{
		{Name: "first", Parallel: true, Writes: keys{"Size"}, Run: func(*colony, *sim.Tick[int8]) { first() }},
		{Name: "second", Parallel: true, Writes: keys{"Rand"}, Run: func(*colony, *sim.Tick[int8]) { second() }},
	}})
}

func TestParallelSystemsOverlapAndPanicOnTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if runtime.GOMAXPROCS(0) < 2 {
		t.Skip("this platform has one thread")
	}
	// Neither system passes the channel unless both are running.
	meet, cause := make(chan bool), errors.New("no ammunition")
	fail, finished := true, 0
	s := parallelPair(
		func() {
			if <-meet {
				panic(cause)
			}
		},
		func() {
			meet <- fail
			finished++
			if fail {
				panic("later in the order")
			}
		})
	func() {
		defer func() {
			err, _ := recover().(error)
			if text := fmt.Sprint(err); !errors.Is(err, cause) || !strings.Contains(text, `"first"`) || !strings.Contains(text, "schedule_test.go:") {
				t.Errorf("panic = %s", text)
			}
		}()
		s.Step(new(colony), new(sim.Tick[int8]))
	}()
	fail = false
	if s.Step(new(colony), new(sim.Tick[int8])); finished != 2 {
		t.Errorf("the second system finished %d times, want 2", finished)
	}
}

func TestScheduleErrors(t *testing.T) {
	system := func(name string, reads, writes keys) colonySystem {
		return colonySystem{Name: name, Reads: reads, Writes: writes, Parallel: true, Run: func(*colony, *sim.Tick[int8]) {}}
	}
	writesSize, readsSize := system("w", nil, keys{"Size"}), system("r", keys{"Size"}, nil)
	for want, systems := range map[string][]colonySystem{
		"without a Name":                            {system("", keys{"Size"}, nil)},
		`two systems are named "r"`:                 {readsSize, readsSize},
		`"idle" has no Run`:                         {{Name: "idle"}},
		"must list its Reads and Writes":            {system("a", nil, nil)},
		`has no field "Sise"`:                       {system("a", keys{"Sise"}, nil)},
		`has no field ""`:                           {system("a", keys{""}, nil)},
		`put "Stores." before it`:                   {system("a", nil, keys{"Food"})},
		"Column[int64] has no parts":                {system("a", nil, keys{"Size.s"})},
		"bool has no parts":                         {system("a", nil, keys{"Winter.X"})},
		`"w" writes Size and "r" uses Size`:         {readsSize, system("a", keys{"Rand"}, nil), writesSize},
		`"w" writes Size and "b" uses Size`:         {writesSize, system("b", nil, keys{"Size"})},
		`"a" writes Stores and "b" uses Stores.Foo`: {system("a", nil, keys{"Stores"}), system("b", keys{"Stores.Food"}, nil)},
		`writes Stores.Food and "b" uses Stores;`:   {system("a", nil, keys{"Stores.Food"}), system("b", keys{"Stores"}, nil)},
	} {
		if _, err := sim.NewSchedule(colonyStage{Systems: systems}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error = %v, want one with %s", err, want)
		}
	}
	if _, err := sim.NewSchedule(colonyStage{Systems: []colonySystem{writesSize}}, colonyStage{}, colonyStage{Systems: []colonySystem{readsSize}}); err != nil {
		t.Errorf("separate stages: %v", err)
	}
}

// AllocsPerRun would run on one thread, where no goroutine is started. The
// runtime makes a goroutine now and then, so the count is rounded down.
func TestParallelStepsDoNotAllocate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	s, w, tick := parallelPair(func() {}, func() {}), new(colony), new(sim.Tick[int8])
	const steps = 2000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range steps {
		s.Step(w, tick)
	}
	runtime.ReadMemStats(&after)
	if n := after.Mallocs - before.Mallocs; n/steps != 0 {
		t.Errorf("%d allocations in %d steps", n, steps)
	}
}
