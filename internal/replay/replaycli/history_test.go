package replaycli

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"

	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/sim"
)

func TestHistory(t *testing.T) {
	inFolder(t)
	script{
		{"history a.replay Total --from 4 --to 5", 0, []string{`tick 4 (0:02.00) "count": Total: 3 -> 5` + "\n" + `tick 5 (0:02.50) "count": Total: 5 -> 7` + "\n"}},
		{"history a.replay Total --from 130 --json", 0, []string{`{"tick":130,"system":"count","path":"Total","from":"`, `","to":"`}},
		{"history a.replay Speeds", 0, []string{`tick 25 (0:12.50) "spawn": Speeds[entity 20:0]: missing -> 0.25`, "tick 125 "}},
		{"history late.replay 4:0 --to 46", 0, []string{`tick 46 (0:23.00) "move": Space.Locals[entity 4:0].Translation.X: 11.25 -> 11.5`, `"propagate": Space.Globals[entity 4:0]`}},
		{"history a.replay Speeds[0:0]", 0, []string{"Speeds[entity 0:0] stays 0.25 from tick 0 to 130."}},
		{"history a.replay Speeds[1:0]", 0, []string{"Speeds[entity 1:0] does not exist from tick 0 to 130."}},
		{"history cut.replay Speeds", 0, []string{"tick 100 ", "cut short after tick 120"}},
		{"history nudged.replay Speeds", 1, []string{"tick 125 ", "tick 70 differs"}},
		{"history a.desync Space.Locals[4:0]", 0, []string{"tick 11 ", "tick 13 "}},
		{"history a.desync Space.Locals[4:0] --side b", 1, []string{`tick 13 (0:06.50) "(recorded world)"`, "3.25 -> 3.2500000002"}},
		{"history a.desync Total --side c", 2, []string{`no side "c"`}},
		{"history a.replay Total --side a", 2, []string{"only a desync report has sides"}},
		{"history a.replay Totl", 2, []string{"did you mean Total?"}},
		{"history a.replay Speeds[entity 0:0]", 2, []string{"in quotes"}},
		{"history a.replay Total --from 9 --to 3", 2, []string{"--from 9 is after --to 3"}},
		{"history a.replay Total --from 131", 2, []string{"runs from 0 to 130"}},
		{"history older.replay Total", 2, []string{`version "0.9"`}},
		{"history damaged.replay Total", 2, []string{"damaged"}},
	}.run(t, rt.Bind(t, rt.Game))
	script{
		{"history a.replay Total", 1, []string{"tick 9 ", "oh; verify prints the stack"}},
	}.run(t, rt.Bind(t, rt.Sabotaged(9, func(*rt.World) { panic("oh") })))
	script{{"history a.replay Total", 2, []string{"replaycmd.Main"}}}.run(t)
}

func TestAPanicIsToldWithoutItsStack(t *testing.T) {
	inFolder(t)
	unborn := rt.Game
	unborn.Init = func(*rt.World, sim.Match) { panic("oh") }
	told := []string{"oh; verify prints the stack\n"}
	script{{"profile a.replay", 1, told}, {"history a.replay Total", 1, told}, {"inspect a.replay", 1, told}}.run(t, rt.Bind(t, unborn))
	script{{"profile a.replay", 1, told}}.run(t, rt.Bind(t, rt.Sabotaged(9, func(*rt.World) { panic("oh") })))
}

func TestAnInterruptionIsCalledThat(t *testing.T) {
	inFolder(t)
	for _, line := range []string{"history a.replay Total", "profile a.replay"} {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var stderr strings.Builder
		tool := Command("tool", rt.Bind(t, rt.Sabotaged(9, func(*rt.World) { interrupt() })))
		if status := cli.Run(ctx, tool, strings.Fields(line), io.Discard, &stderr); status != 2 || !strings.HasSuffix(stderr.String(), ": interrupted\n") {
			t.Errorf("%s: status %d: %s", line, status, &stderr)
		}
	}
}

func TestInspectRefusesBeforeItServes(t *testing.T) {
	inFolder(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	rt.Check(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	script{
		{"inspect a.replay --port " + port, 2, []string{"choose another --port"}},
		{"inspect a.replay a.desync", 2, []string{"inspect it alone"}},
		{"inspect a.replay older.replay", 2, []string{"older.replay", `version "0.9"`}},
		{"inspect foreign.replay", 2, []string{"foreign.replay"}},
	}.run(t, rt.Bind(t, rt.Game))
	script{{"inspect a.desync", 2, []string{"replaycmd.Main"}}}.run(t)
}
