package main

import (
	"net"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func TestWebRefusesBeforeItBuilds(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for flag, want := range map[string]string{
		"--game=chess":                      "must be arena or brawl",
		"--game=brawl --bots=4":             "from 1 to 3",
		"--game=brawl --entities=9":         "only for arena",
		"--game=brawl --offline --record=x": "cannot go with --offline",
		"--bots=0":                          "--bots is 0",
		"--bots=8":                          "from 1 to 7",
		"--entities=-1":                     "--entities is -1",
		"--loss=100%":                       "--loss is 100%",
		"--listen=8080":                     "bad address",
		"--listen=:0":                       "not a loopback address",
		"--listen=" + taken.Addr().String(): "cannot serve the page",
	} {
		var output strings.Builder
		status := cli.Run(t.Context(), rootCommand(), strings.Fields("web "+flag), &output, &output)
		if got := output.String(); status != cli.StatusFailure || !strings.HasPrefix(got, "client web: ") || !strings.Contains(got, want) {
			t.Errorf("%s: status %d, %q; want %q", flag, status, got, want)
		}
	}
}
