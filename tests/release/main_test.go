//go:build release

// Package release holds today's code to the promises of docs/architecture.md,
// by building the last release from the repository's history and comparing the
// two. It needs git and apidiff: .ci/run promises runs it.
package release

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/history"
	"github.com/lockstep/lockstep/internal/tool/needs"
)

const (
	commit = "6387b50"
	module = "github.com/lockstep/lockstep"

	// patience bounds every process. A passing test comes nowhere near it.
	patience = 5 * time.Minute
)

// A build is a source tree and its installed commands.
type build struct{ name, source, bin string }

var released, today build

func TestMain(m *testing.M) {
	flag.Set("test.parallel", "4") // matches mostly wait for the clock
	temp, err := os.MkdirTemp("", "lockstep-release-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(temp)
	released = build{"released", filepath.Join(temp, "source"), filepath.Join(temp, "released")}
	today = build{"today", "../..", filepath.Join(temp, "today")}
	m.Run()
}

// output runs a program in dir, and returns what it printed to stdout.
func output(dir, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return history.Output(ctx, dir, program, args...)
}

func must(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	out, err := output(dir, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var install = sync.OnceValue(func() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if _, err := history.Checkout(ctx, commit, released.source); err != nil {
		return err
	}
	for _, b := range []build{released, today} {
		if _, err := output(b.source, "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", b.bin+"/", "./cmd/...", "./examples/replaytool"); err != nil {
			return err
		}
	}
	return nil
})

// parallel starts a test that uses both builds.
func parallel(t *testing.T) {
	t.Helper()
	needs.Program(t, "git", "git")
	t.Parallel()
	if err := install(); err != nil {
		t.Fatal(err)
	}
}

func (b build) program(name string) string { return filepath.Join(b.bin, name) }

// start runs a command until the test ends, and returns its first line.
func (b build) start(t *testing.T, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := exec.CommandContext(ctx, b.program(program), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		cmd.Wait()
		if t.Failed() {
			t.Logf("%s %s:\n%s", b.name, program, &stderr)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%s %s printed no line: %v", b.name, program, err)
	}
	return strings.TrimSpace(line)
}

// keeps fails for each thing that the release had and today's build lacks.
// least guards against a comparison of nothing.
func keeps(t *testing.T, least int, list func(build) map[string]bool) {
	t.Helper()
	was, is := list(released), list(today)
	if len(was) < least {
		t.Errorf("found %d in the release, want at least %d", len(was), least)
	}
	for thing := range was {
		if !is[thing] {
			t.Errorf("gone or changed: %s", thing)
		}
	}
}
