package crossarch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

// A Job says which tests to run. The program that runs one must call
// [ServeWasm] first thing.
type Job struct {
	Dir      string // of the module; "" is the current directory
	Packages []string
	Run      string // go test's -run
	Tags     string
	Short    bool
	Timeout  time.Duration // for each package on each target; 0 is none
	Reports  string        // the folder for the desync reports of [Job.Bisect]
}

// A Status is the outcome for one target.
type Status string

// The statuses.
const (
	Passed      Status = "ok"
	Failed      Status = "failed"
	BuildFailed Status = "build failed"
	NoTests     Status = "no tests"
	Skipped     Status = "skipped"
)

// A Result is what happened on one target. Subtests are not counted.
type Result struct {
	Target   string   `json:"target"`
	Runner   string   `json:"runner,omitempty"`
	Status   Status   `json:"status"`
	Passed   int      `json:"passed"`
	Skipped  int      `json:"skipped"`
	Failures []string `json:"failures,omitempty"` // tests, or packages that failed outside any
	Seconds  float64  `json:"seconds"`
	Remedy   string   `json:"remedy,omitempty"` // for a skipped target
	Output   string   `json:"output,omitempty"` // of the failures
	Desyncs  []Desync `json:"desyncs,omitempty"`

	runner     runner
	mismatches []mismatch
}

// Check reports a job that could run on no target, such as one outside a module.
func (j Job) Check(ctx context.Context) error {
	for _, pattern := range j.Packages {
		if strings.HasPrefix(pattern, "-") {
			return fmt.Errorf("%q is not a package", pattern)
		}
	}
	out, err := j.goCommand(ctx, "list").Output()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		return errors.New(string(exit.Stderr))
	case err != nil:
		return fmt.Errorf("running the go command: %w", err)
	case len(out) == 0:
		return fmt.Errorf("no packages match %s", strings.Join(j.Packages, " "))
	}
	return nil
}

// On runs the job on one target. A failing test is a result, not an error.
func (j Job) On(ctx context.Context, t Target) (Result, error) {
	h, err := thisHost()
	if err != nil {
		return Result{}, err
	}
	return j.on(ctx, h, t)
}

func thisHost() (host, error) {
	self, err := os.Executable()
	return host{runtime.GOOS, runtime.GOARCH, self, exec.LookPath}, err
}

func (j Job) on(ctx context.Context, h host, t Target) (Result, error) {
	runners, remedy := h.runners(t)
	for _, r := range runners {
		result, err := j.test(ctx, t, r)
		// Some kernels have dropped their support for 32-bit programs.
		cannotRun := result.Passed == 0 && strings.Contains(result.Output, ".test: exec format error")
		if err != nil || !cannotRun {
			return result, err
		}
	}
	return Result{Target: t.Arch, Status: Skipped, Remedy: remedy}, nil
}

func (j Job) test(ctx context.Context, t Target, r runner) (Result, error) {
	args := []string{"test", "-json", "-count=1", "-vet=off", "-timeout=" + j.Timeout.String()}
	if r.command != nil {
		args = append(args, execFlag(r.command))
	}
	if j.Run != "" {
		args = append(args, "-run="+j.Run)
	}
	if j.Short {
		args = append(args, "-short")
	}
	cmd := j.goCommand(ctx, args...)
	cmd.Env = r.environ(cmd, t.Arch)
	var events tally
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &events, &stderr

	start := time.Now()
	err := cmd.Run()
	var exit *exec.ExitError
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	} else if err != nil && !errors.As(err, &exit) {
		return Result{}, fmt.Errorf("running go test for %s: %w", t.Arch, err)
	}

	result := events.result
	result.Target, result.Runner, result.runner = t.Arch, r.name, r
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	switch {
	case events.testsFailed:
		result.Status = Failed
	case err != nil:
		result.Status = BuildFailed
	case result.Passed == 0:
		result.Status = NoTests
	default:
		result.Status = Passed
	}
	if err != nil {
		result.Output = stderr.String() + events.output.String()
	}
	return result, nil
}

// environ returns the environment in which cmd builds or runs tests for arch.
func (r runner) environ(cmd *exec.Cmd, arch string) []string {
	env := append(cmd.Environ(), "GOOS="+r.goos, "GOARCH="+arch, "CGO_ENABLED=0", probe.Variable+"=1")
	if arch == "s390x" {
		env = append(env, "QUIC_GO_DISABLE_GSO=true") // qemu does not swap that socket option's bytes
	}
	return env
}

func (j Job) goCommand(ctx context.Context, args ...string) *exec.Cmd {
	if j.Tags != "" {
		args = append(args, "-tags="+j.Tags)
	}
	cmd := exec.CommandContext(ctx, "go", append(args, j.Packages...)...)
	cmd.Dir = j.Dir
	cmd.WaitDelay = 5 * time.Second
	cancelWithChildren(cmd)
	return cmd
}
