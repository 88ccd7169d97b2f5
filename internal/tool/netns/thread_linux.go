package netns

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const ownNamespace = "/proc/thread-self/ns/net"

func create() (namespace *os.File, err error) {
	err = away(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		namespace, err = os.Open(ownNamespace)
		return err
	})
	return namespace, err
}

func enter(namespace *os.File, f func() error) error {
	return away(func() error {
		if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return err
		}
		return f()
	})
}

// away runs f on a thread that may change its namespace. The thread stays locked,
// so that it ends with the goroutine and no other ever runs there.
func away(f func() error) error {
	done := make(chan error, 1)
	go func() {
		defer close(done) // f may end its test
		runtime.LockOSThread()
		done <- f()
	}()
	return <-done
}
