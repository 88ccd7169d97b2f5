package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func TestVetAndCrossarchStatuses(t *testing.T) {
	t.Chdir("internal")
	native := "crossarch --targets " + runtime.GOARCH + " ../../../internal/tool/crossarch/testdata/sample "
	for _, c := range []struct {
		args           string
		status         int
		stdout, stderr string
	}{
		{"vet ./vet/testdata/reach", 1, "\n" + filepath.FromSlash("vet/testdata/systems/systems.go:"), ""},
		{"vet ./vet/testdata/leaf", 2, "", "no sim.Game"},
		{native + "--run Good --require --json", 0, `"status":"ok","passed":2`, ""},
		{native, 1, "sample.TestBad", "tests failed on " + runtime.GOARCH},
		{native + "--run (", 2, "", "--run"},
		{"crossarch --targets mips", 2, "", `unknown target "mips"`},
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), rootCommand(), strings.Fields(c.args), &stdout, &stderr)
		if status != c.status || !strings.Contains(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("lockstep %s: status %d\n%s%s", c.args, status, &stdout, &stderr)
		}
	}
}
