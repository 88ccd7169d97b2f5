package replaycli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

// inFolder changes to a new folder of sample files.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := rt.Recording{Last: 130}.Of(t, rt.Game)
	damaged := bytes.Clone(whole)
	damaged[len(damaged)/2] ^= 1
	older := rt.Game
	older.Version = "0.9"
	for name, data := range map[string][]byte{
		"a.replay":       whole,
		"cut.replay":     whole[:len(whole)-100],
		"damaged.replay": damaged,
		"empty.replay":   nil,
		"foreign.replay": []byte("PK\x03\x04 and so on, and so on"),
		"lfs.replay":     []byte("version https://git-lfs.github.com/spec/v1\n"),
		"relay.replay":   rt.Recording{Last: 130, Relay: true}.Of(t, rt.Game),
		"late.replay":    rt.Recording{First: 45, Last: 100}.Of(t, rt.Game),
		"older.replay":   rt.Recording{Last: 10}.Of(t, older),
		"nudged.replay":  rt.Recording{Last: 130}.Of(t, rt.Sabotaged(70, rt.Nudge)),
		"label.replay":   rt.Recording{Last: 5, Header: func(h *replayfile.Header) { h.Label = "a\x1b[2J\nb" }}.Of(t, rt.Game),
		"a.desync":       rt.ReportFile(t, rt.Report(t, 13, rt.Nudge)),
	} {
		rt.Check(t, os.WriteFile(name, data, 0o666))
	}
}

func run(games []*match.Runner, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Run(context.Background(), Command("tool", games...), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

type script []struct {
	line   string
	status int
	want   []string // in stdout and then stderr
}

func (s script) run(t *testing.T, games ...*match.Runner) {
	for _, c := range s {
		status, stdout, stderr := run(games, c.line)
		if status != c.status {
			t.Errorf("%s: status %d, want %d\n%s%s", c.line, status, c.status, stdout, stderr)
		}
		rt.Contains(t, stdout+stderr, c.want...)
		if !text.Printable(strings.ReplaceAll(stdout+stderr, "\n", "")) {
			t.Errorf("%s: the output has control characters: %q", c.line, stdout+stderr)
		}
		if status == 2 && !strings.Contains(stderr, " files could not") && strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: stderr is not one line: %q", c.line, stderr)
		}
		for line := range strings.Lines(stdout) {
			if strings.Contains(c.line, "--json") && !json.Valid([]byte(line)) {
				t.Errorf("%s: not JSON: %s", c.line, line)
			}
		}
	}
}

func TestWithoutTheGame(t *testing.T) {
	inFolder(t)
	script{
		{"info a.replay", 0, []string{"pairs, version 1", "3 slots, seed 5", "130, from 0 to 130 (1:05.00), with 130 checksums and 5 commands", "2, from tick 60 to 120"}},
		{"info cut.replay", 0, []string{"cut short, and plays up to tick 120"}},
		{"info label.replay", 0, []string{`a\x1b[2J\nb`}},
		{"info a.desync", 0, []string{"tick 13", "majority", "slots 0, 2", "slot 1"}},
		{"info --json late.replay a.desync", 0, []string{`"first_tick":45,"last_tick":100`, `"keyframes":[45,60]`, "\n", `"tick":13`}},
		{"info damaged.replay", 2, []string{"damaged.replay: the file is damaged at byte"}},
		{"info empty.replay a.replay foreign.replay", 2, []string{"pairs", "is empty", "not a lockstep replay", "2 of 3 files"}},
		{"info --json empty.replay a.replay", 2, []string{`{"file":"empty.replay","error":`, `"game":"pairs"`}},
		{"info lfs.replay", 2, []string{"git lfs pull"}},
		{"info missing.replay", 2, []string{"missing.replay"}},
		{"info", 2, []string{"--help"}},

		{"dump a.replay --tick 60", 0, []string{"Space.Locals[entity 4:0]: {Translation:{X:15 ", "Total: 120"}},
		{"dump a.replay --tick 60 --json", 0, []string{`"Total":120`}},
		{"dump a.replay --tick 61", 2, []string{"the keyframe before it is tick 60", "replaycmd.Main"}},
		{"dump cut.replay --tick 125", 2, []string{"runs from 0 to 120, where it is cut short"}},
		{"dump a.replay --side B", 2, []string{"only a desync report"}},
		{"dump a.desync --side b", 0, []string{"X:3.2500000002"}},
		{"dump a.desync --tick 10", 0, []string{"X:2.5 "}},
		{"dump a.desync --tick 11", 2, []string{"ticks 10 and 13"}},
		{"dump a.desync --side C", 2, []string{`no side "C"`}},

		{"diff a.replay late.replay", 0, []string{"agree on ticks 46 to 100, with 55 checksums", "B from 45 to 100"}},
		{"diff a.replay older.replay", 0, []string{`B was recorded with version "0.9"`}},
		{"diff a.replay nudged.replay", 1, []string{"tick 70, by state", "keyframes of tick 120", "Space.Locals[entity 4:0].Translation.X: 30 != 30.0000000002"}},
		{"diff --json relay.replay nudged.replay", 1, []string{`"cause":"state","tick":70`}},
		{"diff a.replay a.desync", 2, []string{"a.desync: the file is a desync report"}},
		{"diff late.replay older.replay", 2, []string{"no tick is in both"}},

		{"explain a.desync", 0, []string{"tick 13", "slot 1", "Space.Locals[entity 4:0].Translation.X: 3.25 != 3.2500000002", "does not link"}},
		{"explain a.desync --json", 0, []string{`"tick":13`, `"slots":[1]`, `"rerun":null`, `"a":"3.25"`}},
		{"explain a.desync --limit -1", 2, []string{"--limit"}},
		{"explain a.replay", 2, []string{"is a replay, not a desync report"}},
		{"explain a.desync --html page.html", 0, []string{"wrote page.html"}},
		{"explain a.desync --html page.html", 2, []string{"never overwritten"}},
		{"explain --html a.desync", 0, []string{"wrote a.html"}},
		{"explain --html a.desync a.desync", 2, []string{"never overwritten"}},

		{"verify a.replay", 2, []string{`recorded with the game "pairs", and this program links no game`}},
	}.run(t)
	page, err := os.ReadFile("a.html")
	rt.Check(t, err)
	rt.Contains(t, string(page), "<svg", "</html>")
}

func TestWithTheGame(t *testing.T) {
	inFolder(t)
	last := fmt.Sprintf("%016x", rt.WorldAt(t, rt.Game, 130).Checksum())
	script{
		{"verify a.replay", 0, []string{"a.replay: ok: 130 ticks up to tick 130, checksum " + last}},
		{"verify --json a.replay", 0, []string{`"ok":true`, `"checksum":"` + last}},
		{"verify cut.replay late.replay", 0, []string{"up to tick 120", "cut short", "55 ticks up to tick 100"}},
		{"verify nudged.replay a.replay", 1, []string{"FAILED: tick 70 differs", "a.replay: ok"}},
		{"verify --json nudged.replay", 1, []string{`"ok":false`, `"mismatch":{"tick":70`}},
		{"verify nudged.replay empty.replay", 2, []string{"FAILED", "1 of 2 files"}},
		{"verify older.replay", 2, []string{`version "0.9" of "pairs", not version "1"`}},
		{"verify damaged.replay", 2, []string{"damaged at byte"}},

		{"verify relay.replay --keyframes copy.replay", 0, []string{"wrote copy.replay"}},
		{"info copy.replay", 0, []string{last, "2, from tick 60 to 120"}},
		{"verify relay.replay --keyframes relay.replay", 2, []string{"never overwritten"}},
		{"verify relay.replay", 0, nil},
		{"verify nudged.replay --keyframes none.replay", 1, nil},
		{"info none.replay", 2, []string{"open none.replay"}},
		{"verify a.replay relay.replay --keyframes none.replay", 2, []string{"copies one replay"}},

		{"dump relay.replay --tick 0", 0, []string{"Total: 0"}},
		{"dump a.replay", 0, []string{"Space.Locals[entity 4:0]: {Translation:{X:32.5 "}},
		{"dump nudged.replay --tick 71", 1, []string{"X:17.75 ", "tick 71 differs"}},
		{"diff nudged.replay a.replay", 1, []string{"This machine agrees with B."}},
		{"explain a.desync", 0, []string{`written by "move"`, "agrees with side A"}},
	}.run(t, rt.Bind(t, rt.Game))

	script{
		{"verify a.replay", 1, []string{`FAILED: the game panicked on tick 7: \x1b`, "command_test.go"}},
		{"dump a.replay --tick 9", 1, []string{"a.replay: the game panicked on tick 7: \\x1b; verify prints the stack\n"}},
	}.run(t, rt.Bind(t, rt.Sabotaged(7, func(*rt.World) { panic("\x1b") })))
}

func TestInfoReadsAReportFromAPipe(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/fd")
	}
	report := rt.ReportFile(t, rt.Report(t, 13, rt.Nudge))
	r, w, err := os.Pipe()
	rt.Check(t, err)
	defer r.Close()
	go func() {
		w.Write(report)
		w.Close()
	}()
	script{{fmt.Sprint("info /dev/fd/", r.Fd()), 0, []string{"desync report", "tick 13"}}}.run(t)
}

func TestInterruptedVerifyLeavesNoCopy(t *testing.T) {
	inFolder(t)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	game := rt.Bind(t, rt.Sabotaged(70, func(*rt.World) { cancel() }))
	var out strings.Builder
	status := cli.Run(ctx, Command("tool", game), []string{"verify", "a.replay", "--keyframes", "copy.replay"}, &out, &out)
	if _, err := os.Stat("copy.replay"); status != 2 || err == nil || out.String() != "tool verify: interrupted\n" {
		t.Errorf("status %d, output %q, the copy: %v", status, &out, err)
	}
}

func TestProgressBarClearsItsLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := &progress{out: &out, files: []fileProgress{{size: 100}, {size: 300}}}
		p.files[1].read.Store(100)
		done := make(chan struct{})
		time.AfterFunc(150*time.Millisecond, func() { close(done) })
		p.showUntil(done)
		const bar = "[######------------------]  25%"
		if want := "\r" + bar + "\r" + bar + "\r" + strings.Repeat(" ", len(bar)) + "\r"; out.String() != want {
			t.Errorf("got %q", &out)
		}
	})
}

func TestHelp(t *testing.T) {
	rt.Check(t, cli.CheckHelp(Command("tool")))
}
