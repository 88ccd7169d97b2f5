// Package e2e tests whole matches over real QUIC on loopback, mostly through
// the installed commands. The tests assert what must hold on any machine
// however busy, and log the figures that depend on its speed (go test -v).
package e2e

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	module = "github.com/lockstep/lockstep"

	// patience bounds every wait. A passing test comes nowhere near it.
	patience = 2 * time.Minute
)

var (
	checkout string // the root of this module
	outside  string // a folder for this run, in no module
)

func TestMain(m *testing.M) {
	// A match mostly waits for the clock, so more can run at once than there
	// are cores. The command line, parsed later, may still choose otherwise.
	flag.Set("test.parallel", "5")
	var err error
	if checkout, err = filepath.Abs("../.."); err == nil {
		outside, err = os.MkdirTemp("", "lockstep-e2e-")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(outside)
	m.Run()
}

// newModule makes a module in dir that requires the checkout.
func newModule(dir string) error {
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o644); err != nil {
		return err
	}
	mod := fmt.Sprintf("module example.com/game\n\ngo 1.26.0\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, checkout)
	return os.WriteFile(filepath.Join(dir, "go.mod"), []byte(mod), 0o644)
}

// goTool runs the go command in a module that newModule made.
func goTool(dir string, env []string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(append(cmd.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=mod -buildvcs=false -ldflags=-s", "GOWORK=off"), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

// install builds every program as a user would, from outside the checkout.
var install = sync.OnceValue(func() error {
	// go test reuses a result unless a file that the test looked at has changed.
	err := filepath.WalkDir(checkout, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == ".git" && filepath.Dir(path) == checkout {
			if info, err := os.Lstat(path); err == nil && info.IsDir() {
				return fs.SkipDir
			}
		}
		if err == nil && (strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".s")) {
			_, err = os.Stat(path)
		}
		return err
	})
	if err == nil {
		err = newModule(outside)
	}
	if err != nil {
		return err
	}
	return goTool(outside, []string{"GOBIN=" + filepath.Join(outside, "bin")}, "install",
		module+"/cmd/client", module+"/cmd/server", module+"/cmd/lockstep", module+"/examples/minimal")
})

// parallel starts a test that uses the installed programs.
func parallel(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the commands and plays in real time")
	}
	t.Parallel()
	if err := install(); err != nil {
		t.Fatal(err)
	}
}

func exe(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}

// output may be read while a process writes it.
type output struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.String()
}

// A process is killed at the end of its test, or when patience runs out.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr output
	ended          chan struct{}
}

// command prepares an installed program, or the one at an absolute path, in an
// empty working folder.
func command(t *testing.T, program string, args ...string) *process {
	if !filepath.IsAbs(program) {
		program = exe(filepath.Join(outside, "bin", program))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, program, args...), t: t, ended: make(chan struct{})}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = t.TempDir(), &p.stdout, &p.stderr, time.Second
	temp := t.TempDir()
	p.Env = append(os.Environ(), "TMPDIR="+temp, "TMP="+temp)
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	go func() {
		p.Wait()
		close(p.ended)
	}()
	p.t.Cleanup(func() { <-p.ended })
	return p
}

func (p *process) describe() string {
	out := p.stdout.String()
	return fmt.Sprintf("%s\nstdout:\n%s\nstderr:\n%s", p, out[max(len(out)-4000, 0):], &p.stderr)
}

// finish waits for an exit status, and returns what went to stdout.
func (p *process) finish(status int) string {
	p.t.Helper()
	<-p.ended
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("exit status %d, want %d: %s", got, status, p.describe())
	}
	return p.stdout.String()
}

// await waits until the process has printed some text.
func (p *process) await(text string) {
	p.t.Helper()
	for ended := false; !strings.Contains(p.stdout.String(), text); {
		if ended {
			p.t.Fatalf("ended without printing %q: %s", text, p.describe())
		}
		select {
		case <-p.ended:
			ended = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func run(t *testing.T, status int, program string, args ...string) string {
	t.Helper()
	return command(t, program, args...).start().finish(status)
}

// serve starts the stock server and returns its URL.
func serve(t *testing.T, args ...string) (url string) {
	t.Helper()
	p := command(t, "server", append(args, "--listen", "127.0.0.1:0")...).start()
	p.await("\n")
	url, _, _ = strings.Cut(p.stdout.String(), "\n")
	return url
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
