//go:build unix

package crossarch

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes cancelling cmd interrupt its test binaries too. The
// go command passes no signal on; it waits for them, and then cleans up.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
}
