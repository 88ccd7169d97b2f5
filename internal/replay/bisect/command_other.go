//go:build !unix && !windows

package bisect

import (
	"context"
	"os/exec"
)

// These systems start no processes, and exec says so.

func shellCommand(ctx context.Context, line string, args []string) *exec.Cmd {
	return exec.CommandContext(ctx, line, args...)
}

func killWithChildren(*exec.Cmd) {}
