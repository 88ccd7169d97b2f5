//go:build !unix

package servercmd

// Other systems have no SIGHUP or SIGPIPE to end the process.
func outliveTheTerminal() {}
