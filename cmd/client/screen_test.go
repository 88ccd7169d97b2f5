package main

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

func emptyReplay(t *testing.T, name, version string) []byte {
	game := arena.Game
	game.Name, game.Version = name, version
	var file bytes.Buffer
	w, err := replays.NewWriter(&file, game, sim.Match{Slots: 2})
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestPlayAndWatchNameWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := emptyReplay(t, "arena", arena.Game.Version)
	for name, data := range map[string][]byte{
		"whole": whole, "empty": nil, "stub": whole[:40], "tickless": whole[:len(whole)-1],
		"letter": []byte("Dear reader, this is something else altogether.\n"),
		"chess":  emptyReplay(t, "chess", "1"), "old": emptyReplay(t, "arena", "0.9"),
	} {
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	notTerminal, err := os.Open("letter")
	if err != nil {
		t.Fatal(err)
	}
	defer notTerminal.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = notTerminal

	const url = "lockstep://127.0.0.1:0" // refused before anything is sent
	for args, want := range map[string]string{
		"play":                        "needs a terminal",
		"play URL":                    "needs a terminal",
		"play URL URL":                "at most 1",
		"play URL --rtt 10ms":         "--rtt is for the embedded server",
		"play --room friday":          "--room needs the URL",
		"play URL --offline":          "cannot go with a URL",
		"play --load whole":           "--load needs --offline",
		"play --offline --load whole": "replay",
		"play --players 9":            "from 1 to 8",
		"play --loss 100%":            "--loss is 100%",
		"watch":                       "one URL or one replay",
		"watch URL":                   "needs a terminal",
		"watch whole":                 "needs a terminal",
		"watch whole --room north":    "--room is for a live match",
		"watch absent":                "absent",
		"watch empty":                 "empty: ",
		"watch letter":                "not a lockstep replay",
		"watch stub":                  "cut short",
		"watch tickless":              "cut short",
		"watch chess":                 "chess",
		"watch old":                   "0.9",
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), rootCommand(), strings.Fields(strings.ReplaceAll(args, "URL", url)), &stdout, &stderr)
		if line := stderr.String(); status != cli.StatusFailure || strings.Count(line, "\n") != 1 || !strings.Contains(line, want) {
			t.Errorf("%s: status %d, %q; want %q", args, status, line, want)
		}
	}
}

func TestOnlyADesyncIsAFinding(t *testing.T) {
	for name, test := range map[string]struct {
		result           client.Result
		desync           int64
		err              error
		failure, finding bool
	}{
		"quit":           {},
		"players left":   {result: client.Result{Outcome: client.Abandoned}},
		"server stopped": {result: client.Result{Outcome: client.Stopped}, failure: true},
		"nobody vouched": {result: client.Result{Outcome: client.Undecided}, failure: true},
		"came too late":  {result: client.Result{Ticks: 9}, err: &client.Error{Code: client.Gone}, failure: true},
		"timeout":        {err: &client.Error{Code: client.Timeout}, failure: true},
		"diverged":       {err: &client.Error{Code: client.Diverged}, failure: true, finding: true},
		"quit after one": {desync: 7, failure: true, finding: true},
		"repaired":       {result: client.Result{Outcome: client.Completed, Desyncs: []client.Desync{{Tick: 7}}}, failure: true, finding: true},
	} {
		if err := verdict(test.result, test.desync, test.err); (err != nil) != test.failure || errors.Is(err, cli.ErrFinding) != test.finding {
			t.Errorf("%s: %v", name, err)
		}
	}
}
