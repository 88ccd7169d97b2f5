//go:build unix

package servercmd

import (
	"os/signal"
	"syscall"
)

// outliveTheTerminal keeps matches going when the terminal is closed, a log
// rotator says so, or the reader of the log exits. Each would end the process
// with no drain, and cut the replays.
func outliveTheTerminal() { signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE) }
