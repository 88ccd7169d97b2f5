// Package history gets an earlier commit of this repository, for the tests and
// benchmarks that compare today's code with it.
package history

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// Baseline is the commit against which speed is measured.
const Baseline = "6387b50"

// Checkout puts a commit in a new folder, and returns the root of today's tree.
// It must be called from inside that tree.
func Checkout(ctx context.Context, commit, folder string) (today string, err error) {
	if today, err = Output(ctx, ".", "git", "rev-parse", "--show-toplevel"); err != nil {
		return "", err
	}
	today = strings.TrimSpace(today)
	if _, err := Output(ctx, ".", "git", "clone", "--quiet", "--shared", "--no-checkout", today, folder); err != nil {
		return "", err
	}
	if _, err := Output(ctx, folder, "git", "checkout", "--quiet", commit); err != nil {
		return "", fmt.Errorf("commit %s is not in this clone; fetch it with git fetch --unshallow: %w", commit, err)
	}
	return today, nil
}

// Output runs a program in a folder, and returns what it printed to stdout. An
// error holds all that it printed.
func Output(ctx context.Context, folder, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = folder, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return string(out), err
}
