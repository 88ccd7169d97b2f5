package crossarch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func TestMain(m *testing.M) {
	ServeWasm()
	os.Exit(m.Run())
}

func TestOutcomes(t *testing.T) {
	sample, narrow := []string{"./testdata/sample"}, []string{"./testdata/narrow"}
	for _, c := range []struct {
		job             Job
		status          Status
		passed, skipped int
		failure         string
		output          []string
	}{
		{job: Job{Packages: sample, Run: "Good"}, status: Passed, passed: 2},
		{job: Job{Packages: sample, Run: "Unless", Short: true}, status: NoTests, skipped: 1},
		{job: Job{Packages: narrow}, status: NoTests},
		{job: Job{Packages: narrow, Tags: "narrow"}, status: BuildFailed, failure: "narrow", output: []string{"overflows"}},
		{job: Job{Packages: sample}, status: Failed, passed: 2, failure: "sample.TestBad", output: []string{"line 0", "[...]", "the cause"}},
		{job: Job{Packages: []string{"./testdata/crash"}, Timeout: 200 * time.Millisecond}, status: Failed, failure: "crash", output: []string{"timed out"}},
	} {
		r, err := c.job.On(t.Context(), Target{Arch: runtime.GOARCH})
		if err != nil || r.Status != c.status || r.Passed != c.passed || r.Skipped != c.skipped || r.Runner != "native" ||
			len(r.Failures) != min(len(c.failure), 1) || !strings.Contains(strings.Join(r.Failures, ""), c.failure) {
			t.Errorf("%+v: %v, %+v", c.job, err, r)
		}
		for _, want := range c.output {
			if !strings.Contains(r.Output, want) {
				t.Errorf("%+v: no %q in\n%s", c.job, want, r.Output)
			}
		}
		if strings.Contains(r.Output, "noise") || strings.Contains(r.Output, "line 500") {
			t.Errorf("%+v: too much output:\n%s", c.job, r.Output)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := (Job{Packages: []string{"./testdata/crash"}}).On(ctx, Target{Arch: runtime.GOARCH}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	for pattern, want := range map[string]string{"./absent": "not found", "-exec=sh": "not a package", "./testdata/sample/x...": "no packages"} {
		if err := (Job{Packages: []string{pattern}}).Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
	if err := (Job{Packages: []string{"./testdata/sample"}}).Check(t.Context()); err != nil {
		t.Error(err)
	}
}

func installed(programs ...string) func(string) (string, error) {
	return func(name string) (string, error) {
		if slices.Contains(programs, name) {
			return name, nil
		}
		return "", exec.ErrNotFound
	}
}

func TestRunners(t *testing.T) {
	for _, c := range []struct {
		host host
		want string // for each target in order
	}{
		{host{"linux", "amd64", "", installed()}, "native native wazero - - - -"},
		{host{"linux", "amd64", "", installed("qemu-i386", "qemu-s390x-static")}, "native native+qemu-i386 wazero - - - qemu-s390x"},
		{host{"linux", "arm64", "", installed("qemu-x86_64", "qemu-arm")}, "qemu-x86_64 - wazero native qemu-arm - -"},
		{host{"windows", "amd64", "", installed("qemu-arm")}, "native native wazero - - - -"},
		{host{"darwin", "amd64", "", installed()}, "native - wazero - - - -"},
	} {
		var got []string
		for _, target := range targets {
			runners, remedy := c.host.runners(target)
			var names []string
			for _, r := range runners {
				names = append(names, r.name)
			}
			if names == nil && strings.Contains(remedy, "qemu-user") {
				names = []string{"-"}
			}
			got = append(got, strings.Join(names, "+"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s/%s: got %v, want %s", c.host.os, c.host.arch, got, c.want)
		}
	}
}

func TestExecFlagQuotes(t *testing.T) {
	if got, want := execFlag([]string{`/my tools/it's`, "a b"}), `-exec="/my tools/it's" 'a b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		statuses []Status
		require  bool
		want     int
	}{
		{[]Status{Passed, Passed}, true, cli.StatusOK},
		{[]Status{Passed, Skipped}, false, cli.StatusOK},
		{[]Status{Passed, Skipped}, true, cli.StatusFailure},
		{[]Status{Skipped}, false, cli.StatusFailure},
		{[]Status{Passed, NoTests}, false, cli.StatusFailure},
		{[]Status{BuildFailed, BuildFailed}, false, cli.StatusFailure},
		{[]Status{Passed, BuildFailed}, false, cli.StatusFinding},
		{[]Status{Skipped, Failed}, true, cli.StatusFinding},
	} {
		var results []Result
		for i, s := range c.statuses {
			results = append(results, Result{Target: targets[i].Arch, Status: s})
		}
		got := cli.StatusOK
		if err := Verdict(results, c.require); errors.Is(err, cli.ErrFinding) {
			got = cli.StatusFinding
		} else if err != nil {
			got = cli.StatusFailure
		}
		if got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestTable(t *testing.T) {
	results := []Result{
		{Target: "amd64", Runner: "native", Status: Passed, Passed: 12, Skipped: 1, Seconds: 0.52},
		{Target: "386", Runner: "native", Status: Failed, Passed: 8, Failures: []string{"a", "b", "c", "d"}, Output: "why\n"},
		{Target: "arm", Runner: "qemu-arm", Status: Failed, Passed: 11, Failures: []string{"a"}, Output: "why\n"},
		{Target: "s390x", Status: Skipped, Remedy: "install it"},
	}
	var b strings.Builder
	WriteHeader(&b)
	for _, r := range results {
		r.WriteRow(&b)
	}
	WriteFailures(&b, results)
	const want = `TARGET   RUNNER        RESULT        PASSED    TIME
amd64    native        ok                12    0.5s  1 skipped
386      native        failed             8    0.0s  a, b, c, 1 more
arm      qemu-arm      failed            11    0.0s  a
s390x    -             skipped            -       -  install it

=== 386, arm
why
`
	if b.String() != want {
		t.Errorf("got\n%s", &b)
	}
}
