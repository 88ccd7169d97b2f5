package main

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	if err := cli.CheckHelp(rootCommand()); err != nil {
		t.Error(err)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	const url = "lockstep://127.0.0.1:0" // refused before anything is sent
	for args, want := range map[string]string{
		"demo --players 0":                    "--players is 0",
		"demo --players 9":                    "from 1 to 8",
		"demo --players two":                  "--players",
		"demo --ticks -1":                     "--ticks is -1",
		"demo --entities 100001":              "--entities is 100001",
		"demo --rtt 100":                      "--rtt",
		"demo --rtt -1ms":                     "--rtt is -1ms",
		"demo --jitter 1h":                    "--jitter is 1h",
		"demo --loss 100%":                    "--loss is 100%",
		"demo --sabotage 0":                   "--sabotage is 0",
		"demo --sabotage 601 --ticks 600":     "from 1 to 600",
		"demo --sabotage 10 --players 1":      "second player",
		"demo now":                            "now",
		"bot URL --local-players 9":           "--local-players is 9",
		"bot URL --local-players 3 --slots 2": "--slots is 2",
		"bot URL --matches 0":                 "--matches is 0",
		"bot":                                 "one URL",
		"bot URL --load no-such-file":         "no-such-file",
		"bot URL --load flags.go --seed 1":    "--seed cannot go with --load",
		"bot URL --save internal":             "is a folder",
		"web --offline --rtt 1ms":             "--rtt cannot go with --offline",
		"bot URL --slots 1":                   "--slots is 1",
		"bot URL --token-file no-such-file":   "no-such-file",
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), rootCommand(), strings.Fields(strings.Replace(args, "URL", url, 1)), &stdout, &stderr)
		if line := stderr.String(); status != cli.StatusFailure || stdout.Len() > 0 || strings.Count(line, "\n") != 1 || !strings.Contains(line, want) {
			t.Errorf("%s: status %d, %q; want %q", args, status, line, want)
		}
	}
}
