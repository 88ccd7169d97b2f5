package crossarch

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

// The columns have fixed widths, so that a row can be printed as it is known.
func writeColumns(w io.Writer, target, runner, status, passed, time, note string) {
	line := fmt.Sprintf("%-7s  %-12s  %-12s  %6s  %6s  %s", target, runner, status, passed, time, note)
	fmt.Fprintln(w, strings.TrimRight(line, " "))
}

// WriteHeader starts the table.
func WriteHeader(w io.Writer) { writeColumns(w, "TARGET", "RUNNER", "RESULT", "PASSED", "TIME", "") }

// WriteRow prints r's line of the table.
func (r Result) WriteRow(w io.Writer) {
	if r.Status == Skipped {
		writeColumns(w, r.Target, "-", string(r.Status), "-", "-", r.Remedy)
		return
	}
	const named = 3
	notes := slices.Clone(r.Failures[:min(named, len(r.Failures))])
	if more := len(r.Failures) - named; more > 0 {
		notes = append(notes, fmt.Sprintf("%d more", more))
	}
	if r.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("%d skipped", r.Skipped))
	}
	writeColumns(w, r.Target, r.Runner, string(r.Status), fmt.Sprint(r.Passed), fmt.Sprintf("%.1fs", r.Seconds), strings.Join(notes, ", "))
}

// WriteFailures prints the output of what failed, once for targets that agree.
func WriteFailures(w io.Writer, results []Result) {
	printed := map[string]bool{"": true}
	for _, r := range results {
		if !printed[r.Output] {
			printed[r.Output] = true
			fmt.Fprintf(w, "\n=== %s\n%s", targetsWhere(results, func(other Result) bool { return other.Output == r.Output }), r.Output)
		}
	}
}

func targetsWhere(results []Result, match func(Result) bool) string {
	var names []string
	for _, r := range results {
		if match(r) {
			names = append(names, r.Target)
		}
	}
	return strings.Join(names, ", ")
}

// Verdict returns nil if the run succeeded. A difference between targets or a
// failing test is a finding; having been unable to test is a plain error.
func Verdict(results []Result, requireAll bool) error {
	with := func(s Status) string { return targetsWhere(results, func(r Result) bool { return r.Status == s }) }
	switch {
	case with(Failed) != "":
		return cli.Findingf("tests failed on %s", with(Failed))
	case with(BuildFailed) != "" && with(Passed) != "":
		return cli.Findingf("the tests do not build for %s", with(BuildFailed))
	case with(BuildFailed) != "":
		return fmt.Errorf("the tests do not build for %s", with(BuildFailed))
	case with(NoTests) != "":
		return fmt.Errorf("no test ran on %s", with(NoTests))
	case with(Skipped) != "" && (requireAll || with(Passed) == ""):
		first := results[slices.IndexFunc(results, func(r Result) bool { return r.Status == Skipped })]
		return fmt.Errorf("could not run on %s: %s", with(Skipped), first.Remedy)
	}
	return nil
}
