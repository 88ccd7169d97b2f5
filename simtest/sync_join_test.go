package simtest_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type maze struct {
	Walls [4]bool
	Bumps int32
}

// mazeGame builds a wall on tick 30, and bumps into the walls that look returns.
func mazeGame(look func(w *maze) [4]bool) sim.Game[maze, bool] {
	schedule := sim.MustSchedule(sim.Stage[maze, bool]{Systems: []sim.System[maze, bool]{
		{Name: "build", Run: func(w *maze, t *sim.Tick[bool]) { w.Walls[1] = t.Number >= 30 }},
		{Name: "walk", Run: func(w *maze, t *sim.Tick[bool]) {
			if look(w)[t.Number%4] {
				w.Bumps++
			}
		}},
	}})
	return sim.Game[maze, bool]{Name: "maze", Version: "1", TickRate: 60, Step: schedule.Step}
}

func soundMaze() sim.Game[maze, bool] { return mazeGame(func(w *maze) [4]bool { return w.Walls }) }

// staleMaze keeps the first map that it sees.
func staleMaze() sim.Game[maze, bool] {
	var first *[4]bool
	return mazeGame(func(w *maze) [4]bool {
		if first == nil {
			first = new(w.Walls)
		}
		return *first
	})
}

var mazeScript = simtest.Script[maze, bool]{Match: sim.Match{Slots: 2}, Ticks: 100}

func TestANewInstanceFindsAClosureThatKeepsTheFirstMap(t *testing.T) {
	s := mazeScript
	if err := simtest.Sync(staleMaze(), s); err != nil {
		t.Fatalf("the fault shows without a joiner: %v", err)
	}
	s.NewGame = staleMaze
	wantText(t, simtest.Sync(staleMaze(), s), `tick 33: system "walk" gave another result in a new instance of the game that joined after tick 32, `+
		"so the game keeps something outside the world:\n\tBumps: 0 != 1")
	s.NewGame = soundMaze
	if err := simtest.Sync(soundMaze(), s); err != nil {
		t.Error(err)
	}
}

func needProcesses(t *testing.T) {
	self, err := os.Executable()
	if err == nil {
		err = exec.Command(self, "-test.list=^$").Run()
	}
	if err != nil {
		t.Skipf("no process can be started: %v", err)
	}
}

var sharedMaze = staleMaze()

func TestAFreshProcessFindsWhatAPackageKeeps(t *testing.T) {
	needProcesses(t)
	t.Run("first map (a/b)", func(t *testing.T) {
		t.Chdir(t.TempDir())
		s := mazeScript
		if err := simtest.Sync(sharedMaze, s); err != nil { // it must not warm the fresh process
			t.Fatal(err)
		}
		s.Test = t
		if err := simtest.Sync(soundMaze(), s); err != nil {
			t.Fatal(err)
		}
		wantText(t, simtest.Sync(sharedMaze, s), `tick 33: system "walk" gave another result in a fresh process that joined after tick 32, `+
			"so the game keeps something outside the world:\n\tBumps: 0 != 1")
	})
	t.Run("start-up", func(t *testing.T) {
		g, s := soundMaze(), mazeScript
		g.Init, s.Test = func(w *maze, _ sim.Match) { w.Bumps = int32(os.Getpid()) }, t
		wantText(t, simtest.Sync(g, s), `tick 0: system "Init" gave another result in a fresh process that played from the start`)
	})
	t.Run("a test that stops early there", func(t *testing.T) {
		s := mazeScript
		if simtest.Sync(soundMaze(), simtest.Script[maze, bool]{}) == nil {
			t.Fatal("the last words")
		}
		s.Test = t
		err := simtest.Sync(soundMaze(), s)
		wantText(t, err, "a subtest of its own")
		wantText(t, err, "the last words")
	})
}

// This one also runs where no process can be started.
func TestASoundGamePassesWithEverythingOn(t *testing.T) {
	s := mazeScript
	s.Chaos, s.NewGame, s.Test, s.NeverRan = true, soundMaze, t, func(system string) { t.Errorf("%s never ran", system) }
	if err := simtest.Sync(soundMaze(), s); err != nil {
		t.Error(err)
	}
}

func TestAJoinerLoadsItsOwnData(t *testing.T) {
	newGame := func() sim.Game[maze, bool] {
		maps := sim.NewLoader(func(settings []byte) (int32, uint64, error) {
			return int32(len(settings)), 1 + uint64(len(settings)), nil
		})
		var first int32
		return sim.Game[maze, bool]{Name: "maze", Version: "1", TickRate: 60, Load: maps.Load, Step: func(w *maze, t *sim.Tick[bool]) {
			if first == 0 {
				first = maps.From(t.Data)
			}
			w.Bumps += first
		}}
	}
	g, s := newGame(), mazeScript
	s.NewGame, s.Match.Settings = newGame, []byte("cave")
	if err := simtest.Sync(g, s); err != nil {
		t.Fatal(err)
	}
	s.Match.Settings = []byte("desert")
	wantText(t, simtest.Sync(g, s), "that played from the start, so the game keeps something outside the world:\n\tBumps: 4 != 6")
}
