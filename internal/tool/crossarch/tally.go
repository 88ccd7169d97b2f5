package crossarch

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

// keptLines is how much of a failing test's output is shown: this many lines
// from its start, and as many from its end.
const keptLines = 60

// A tally reads the output of go test -json.
type tally struct {
	result      Result
	testsFailed bool // as opposed to builds
	output      strings.Builder

	partial []byte
	pending map[string]map[string]*excerpt // by package and test, until the outcome is known
	blamed  map[string]bool                // packages with a test among the failures
	strayed map[string][]mismatch          // by package, until it fails: a test may expect them
}

type event struct {
	Action, Package, Test, Output, FailedBuild string
}

func (t *tally) Write(p []byte) (int, error) {
	t.partial = append(t.partial, p...)
	for {
		line, rest, whole := bytes.Cut(t.partial, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Action: "build-output", Output: string(line) + "\n"}
		}
		t.add(e)
		t.partial = rest
	}
}

func (t *tally) add(e event) {
	if t.pending == nil {
		t.pending, t.blamed, t.strayed = map[string]map[string]*excerpt{}, map[string]bool{}, map[string][]mismatch{}
	}
	if t.pending[e.Package] == nil {
		t.pending[e.Package] = map[string]*excerpt{}
	}
	tests := t.pending[e.Package]
	topLevel := e.Test != "" && !strings.Contains(e.Test, "/")
	switch e.Action {
	case "build-output":
		t.output.WriteString(e.Output)
	case "output":
		m := mismatch{pkg: e.Package}
		if before, object, found := strings.Cut(e.Output, probe.MismatchPrefix); found && json.Unmarshal([]byte(object), &m.Mismatch) == nil {
			t.strayed[e.Package], e.Output = append(t.strayed[e.Package], m), before
		}
		if tests[e.Test] == nil {
			tests[e.Test] = new(excerpt)
		}
		tests[e.Test].add(e.Output)
	case "pass", "skip":
		delete(tests, e.Test)
		if topLevel && e.Action == "pass" {
			t.result.Passed++
		} else if topLevel {
			t.result.Skipped++
		}
	case "fail":
		t.testsFailed = t.testsFailed || e.FailedBuild == ""
		if e.Test != "" {
			t.fail(e.Package, e.Test)
			return
		}
		// A crash or a timeout leaves tests without an outcome.
		for _, test := range slices.Sorted(maps.Keys(tests)) {
			if test != "" {
				t.fail(e.Package, test)
			}
		}
		t.fail(e.Package, "")
		t.result.mismatches = append(t.result.mismatches, t.strayed[e.Package]...)
	}
}

// fail records the failure of a test, or with test "" that of its package.
func (t *tally) fail(pkg, test string) {
	if x := t.pending[pkg][test]; x != nil {
		t.output.WriteString(x.String())
		delete(t.pending[pkg], test)
	}
	switch {
	case test == "" && !t.blamed[pkg]:
		t.result.Failures = append(t.result.Failures, pkg)
	case test != "" && !strings.Contains(test, "/"):
		t.result.Failures = append(t.result.Failures, path.Base(pkg)+"."+test)
		t.blamed[pkg] = true
	}
}

// An excerpt is the start and the end of an output of any length.
type excerpt struct {
	head, tail []string
	cut        bool
}

func (x *excerpt) add(line string) {
	switch {
	case line == "", strings.HasPrefix(line, "=== "): // RUN, PAUSE and so on
	case len(x.head) < keptLines:
		x.head = append(x.head, line)
	case len(x.tail) < keptLines:
		x.tail = append(x.tail, line)
	default:
		x.tail, x.cut = append(x.tail[1:], line), true
	}
}

func (x *excerpt) String() string {
	gap := ""
	if x.cut {
		gap = "    [...]\n"
	}
	return strings.Join(x.head, "") + gap + strings.Join(x.tail, "")
}
