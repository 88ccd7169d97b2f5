//go:build unix

package bisect

import (
	"context"
	"os/exec"
	"syscall"
)

func shellCommand(ctx context.Context, line string, args []string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", line + ` "$@"`, "sh"}, args...)...)
}

// killWithChildren makes cancelling cmd end what a shell or "go run" has started too.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
