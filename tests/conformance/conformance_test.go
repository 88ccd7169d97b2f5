// Package conformance holds programs, written with the public API alone, whose
// output must be the same on every architecture and in every release. They run
// inside the test binary, so that emulators and wasm can run them too.
package conformance

import (
	"embed"
	"fmt"
	"io"
	"strings"
	"testing"
)

//go:embed testdata
var expected embed.FS

// A budget covers a whole run, from empty worlds to the last line printed.
var programs = []struct {
	name   string
	run    func(out io.Writer)
	budget float64
}{
	{"data", dataProgram, 520},
	{"hierarchy", hierarchyProgram, 1125},
	{"cycle", cycleProgram, 120},
}

func TestOutput(t *testing.T) {
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			want, err := expected.ReadFile("testdata/" + p.name + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			if p.run(&got); got.String() != string(want) {
				t.Errorf("%s\nthe whole output:\n%s", firstDifference(got.String(), string(want)), &got)
			}
		})
	}
}

func TestAllocationBudget(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector empties pools at random")
	}
	for _, p := range programs {
		n := testing.AllocsPerRun(5, func() { p.run(io.Discard) })
		if t.Logf("%s: %v allocations", p.name, n); n > p.budget {
			t.Errorf("%s is over its budget of %v", p.name, p.budget)
		}
	}
}

func firstDifference(got, want string) string {
	g, w := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	i := 0
	for i < min(len(g), len(w))-1 && g[i] == w[i] {
		i++
	}
	return fmt.Sprintf("line %d is %q, want %q", i+1, g[i], w[i])
}
