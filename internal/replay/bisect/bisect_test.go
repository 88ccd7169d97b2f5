package bisect_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/bisect"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/replaycli"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/sim"
)

type (
	world = rt.World
	tick  = sim.Tick[rt.Input]
)

// within returns the game with a change at the end of one system, from a tick on.
func within(system string, from int64, change func(*world, *tick)) sim.Game[world, rt.Input] {
	g := rt.Game
	g.Step = func(w *world, t *tick) {
		own := *t
		own.AfterSystem = func(name string) {
			if name == system && t.Number >= from {
				change(w, t)
			}
			if t.AfterSystem != nil {
				t.AfterSystem(name)
			}
		}
		rt.Game.Step(w, &own)
	}
	return g
}

func more(w *world, _ *tick) { w.Total++ }

// variant returns a build of the game.
func variant(name string) (*match.Runner, error) {
	g, calls := rt.Game, 0
	switch name {
	case "constant":
		g = within("count", 300, more)
	case "version":
		g = within("count", 300, more)
		g.Version = "2"
	case "early":
		g = within("spawn", 5, more)
	case "early and late":
		g = within("spawn", 5, func(w *world, t *tick) { w.Total += 1 + t.Number/400 })
	case "init":
		g.Init = func(w *world, m sim.Match) { rt.Game.Init(w, m); w.Total = 7 }
	case "outside":
		g = rt.Sabotaged(9, rt.Nudge)
	case "counter": // no run from a snapshot would find this
		g = within("move", 1, func(w *world, _ *tick) { calls++; w.Total += int64(calls / 40) })
	case "untraced":
		g = within("move", 8, func(w *world, t *tick) {
			if t.AfterSystem == nil {
				w.Total++
			}
		})
	case "earlier each run":
		runs, _ := os.ReadFile("runs")
		os.WriteFile("runs", append(runs, 1), 0o666)
		g = within("move", 30-10*int64(len(runs)), more)
	case "chatty":
		fmt.Print("loading... ")
		g = within("count", 1, func(*world, *tick) { fmt.Print(`{"checksum":"1"}` + "\nno end of line") })
	case "panic":
		g = rt.Sabotaged(7, func(*world) { panic("boom") })
	case "exit":
		g = rt.Sabotaged(7, func(*world) { os.Exit(3) })
	case "fatal":
		g = rt.Sabotaged(7, func(*world) { go panic("boom"); time.Sleep(time.Hour) })
	case "hang":
		g = rt.Sabotaged(7, func(*world) { time.Sleep(time.Hour) })
	case "other game":
		g.Name = "chess"
	case "other world":
		type grown struct {
			world
			Mana int32
		}
		return bind.Game(sim.Game[grown, rt.Input]{Name: g.Name, Version: "2", TickRate: 2, Step: func(*grown, *tick) {}})
	case "other input":
		return bind.Game(sim.Game[world, struct{ Add int16 }]{Name: g.Name, Version: "2", TickRate: 2, Step: func(*world, *sim.Tick[struct{ Add int16 }]) {}})
	case "stillborn":
		panic("no assets")
	case "mute":
		time.Sleep(time.Hour)
	case "hello":
		fmt.Println("hello, world")
		os.Exit(0)
	}
	return bind.Game(g)
}

const variable = "BISECT_TEST_BUILD"

// The test binary becomes a replay tool when variable names a variant. One that
// begins with "old " has no probe; tests/release has the real thing.
func TestMain(m *testing.M) {
	name, old := strings.CutPrefix(os.Getenv(variable), "old ")
	if name == "" {
		os.Exit(m.Run())
	}
	game, err := variant(name)
	if err != nil {
		panic(err)
	}
	root := replaycli.Command("tool", game)
	for _, sub := range root.Commands() {
		if old && sub.Name() == "probe" {
			root.RemoveCommand(sub)
		}
	}
	if name == "other tool" {
		root = &cobra.Command{Use: "tool"}
		root.AddCommand(&cobra.Command{Use: "serve", Run: func(*cobra.Command, []string) {}})
	}
	cli.Main(root)
}

func job(t *testing.T, recording rt.Recording, a, b string) bisect.Job {
	dir := t.TempDir()
	self, err := os.Executable()
	rt.Check(t, err)
	j := bisect.Job{Replay: filepath.Join(dir, "a.replay"), Patience: time.Minute}
	rt.Check(t, os.WriteFile(j.Replay, recording.Of(t, rt.Game), 0o666))
	for i, name := range []string{a, b} {
		j.Builds[i] = bisect.Build{Name: name, Command: func(ctx context.Context, args ...string) *exec.Cmd {
			cmd := exec.CommandContext(ctx, self, args...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), variable+"="+name)
			return cmd
		}}
	}
	return j
}

var match420 = rt.Recording{Last: 420}

func TestBuildsThatPart(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want []string
	}{
		{"same", "constant", []string{"tick 300 ", `part in "count"`, "Side A", ": same", ": constant", "1 difference after", "Total: 600 != 601\n      written by \"count\"", "agrees with build A"}},
		{"version", "chatty", []string{"tick 300 ", `part in "count"`, "Total: 601 != 600", `Build A is not the game of the replay, which was recorded with version "1"`, "agrees with build B"}},
		{"early", "early and late", []string{"tick 400 ", `part in "spawn"`, "Total: ", "Neither build agrees with the recording, which both leave at tick 5."}},
		{"same", "init", []string{"tick 0 ", `part in "Init"`, "Total: 0 != 7"}},
		{"same", "outside", []string{"tick 9 ", `part in "Step"`, "Translation.X: 2.25 != 2.2500000002", "after its last system"}},
		{"same", "counter", []string{"tick 40 ", `part in "move"`, "Total: "}},
		{"same", "untraced", []string{"tick 8 ", "part on this tick", "did not part when they were run again"}},
		{"same", "earlier each run", []string{"tick 10 ", `part in "move"`, "Total: ", "A first run parted at tick 30 instead"}},
		{"old chatty", "version", []string{"tick 300 ", "Total: 600 != 601\n      written by \"count\"", "agrees with build A", "Build A is of a release without bisect"}},
		{"same", "old version", []string{"tick 300 ", "Total: 600 != 601", `Build B is version "2"`, "agrees with build A"}},
		{"old constant", "old same", []string{"tick 300 ", "agrees with build B", "Both builds are of a release without bisect"}},
	} {
		t.Run(c.a+" and "+c.b, func(t *testing.T) {
			t.Parallel()
			result, err := job(t, match420, c.a, c.b).Run(t.Context())
			rt.Check(t, err)
			rt.Contains(t, result.Text(), c.want...)

			stored, err := replayfile.ReadReport(bytes.NewReader(rt.ReportFile(t, result.Report)))
			rt.Check(t, err)
			e, err := explain.Explain(t.Context(), stored, nil, 0)
			rt.Check(t, err)
			if old := strings.Contains(t.Name(), "old"); !old && e.Text() != result.Text() {
				t.Errorf("the report is explained as:\n%s", e.Text())
			}
			var page strings.Builder
			rt.Check(t, result.Explanation.WriteHTML(&page))
			rt.Contains(t, page.String(), c.b, "</html>")
		})
	}
}

func TestALateRecordingStartsFromItsKeyframe(t *testing.T) {
	for _, a := range []string{"same", "old same"} {
		result, err := job(t, rt.Recording{First: 290, Last: 310}, a, "constant").Run(t.Context())
		rt.Check(t, err)
		rt.Contains(t, result.Text(), "tick 300 ", "Total: 600 != 601")
	}
}

func TestALinkedGameOnlyVotes(t *testing.T) {
	result, err := job(t, match420, "counter", "same").Run(t.Context())
	rt.Check(t, err)
	e, err := explain.Explain(t.Context(), result.Report, rt.Bind(t, rt.Game), 0)
	rt.Check(t, err)
	rt.Contains(t, e.Text(), "Total: ", `written by "move"`, "agrees with side B.") // here only "count" writes it
	object, err := json.Marshal(result)
	rt.Check(t, err)
	rt.Contains(t, string(object), `{"parted":true,`, `"tick":40,"system":"move"`, `"run":"counter"`, `"path":"Total"`)
}

func TestBuildsThatAgree(t *testing.T) {
	for _, c := range [][3]string{
		{"same", "chatty", "have the same build"},
		{"constant", "version", "both leave at tick 300"},
		{"old constant", "constant", "both leave at tick 300"},
		{"old same", "old same", "held against the recording"},
	} {
		result, err := job(t, match420, c[0], c[1]).Run(t.Context())
		rt.Check(t, err)
		rt.Contains(t, result.Text(), "The builds agree on ticks 0 to 420", c[2])
		if result.Report != nil {
			t.Errorf("%s and %s have a report", c[0], c[1])
		}
	}
}

func TestCommandsThatFail(t *testing.T) {
	for b, want := range map[string]string{
		"panic":       "the builds part at tick 7, where build B (panic) crashed: the game panicked on tick 7: boom",
		"exit":        "build B (exit) crashed on tick 7 (exit status 3)",
		"fatal":       "build B (fatal) crashed on tick 7 (exit status 2): panic: boom",
		"stillborn":   "build B (stillborn) crashed at its start (exit status 2): panic: no assets",
		"hang":        "build B (hang) hangs on tick 7",
		"mute":        "build B (mute) hangs, or is no replay tool",
		"hello":       "it ended (exit status 0) without an answer: hello, world",
		"other tool":  "build B (other tool) is no replay tool",
		"other game":  `the replay is of the game "pairs", and build B (other game) links chess`,
		"other world": "their types differ at World.",
		"other input": "cannot read the replay's inputs: its type differs at Input.Add",
		"old panic":   "build B (old panic) crashed: the game panicked on tick 7",
		"old exit":    "build B (old exit) crashed in its verify (exit status 3)",
		"old hang":    "build B (old hang) hangs: its verify did not end",

		"old other world": "its verify refuses the match",
	} {
		t.Run(b, func(t *testing.T) {
			t.Parallel()
			j := job(t, rt.Recording{Last: 10}, "same", b)
			if strings.Contains(want, "hangs") {
				j.Patience = 3 * time.Second
			}
			_, err := j.Run(t.Context())
			rt.Contains(t, fmt.Sprint(err), want)
			if _, finding := errors.AsType[*bisect.OneSidedError](err); finding != (b == "panic") {
				t.Errorf("%v is a finding: %v", err, finding)
			}
		})
	}
}

func TestCommandLines(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the lines are for sh")
	}
	self, err := os.Executable()
	rt.Check(t, err)
	spaced := filepath.Join(t.TempDir(), "my game's tool")
	rt.Check(t, os.Symlink(self, spaced))
	t.Setenv(variable, "same")
	j := job(t, rt.Recording{Last: 10}, "same", "")
	for line, want := range map[string]string{
		spaced + "\n": "The builds agree",
		fmt.Sprintf("%s='early and late' %q", variable, spaced): `part in "spawn"`,
		"./no-such-tool --fast":                                 "build B (./no-such-tool --fast) cannot be started: ",
		"'unclosed":                                             "is no replay tool",
	} {
		j.Builds[1] = bisect.Shell(line)
		result, err := j.Run(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = result.Text()
		}
		rt.Contains(t, got, want)
	}
}

func TestDamageCountsOnlyBeforeTheParting(t *testing.T) {
	for b, want := range map[string]string{"early": "tick 5 ", "same": "the file is damaged"} {
		j := job(t, rt.Recording{Last: 100, Relay: true}, "same", b)
		file, err := os.ReadFile(j.Replay)
		rt.Check(t, err)
		file[len(file)-120] ^= 1
		rt.Check(t, os.WriteFile(j.Replay, file, 0o666))
		result, err := j.Run(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = result.Text()
		}
		rt.Contains(t, got, want)
	}
}
