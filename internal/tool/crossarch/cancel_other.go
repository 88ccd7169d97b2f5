//go:build !unix

package crossarch

import "os/exec"

// cancelWithChildren has nothing to do: Ctrl-C reaches every process of a console.
func cancelWithChildren(*exec.Cmd) {}
