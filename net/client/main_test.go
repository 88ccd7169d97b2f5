package client_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/lockstep/lockstep/net/internal/nettest"
)

// TestMain looks for leaks after all tests, since a parallel one cannot tell its
// own goroutines from the others'.
func TestMain(m *testing.M) {
	// The tests mostly wait for the clock, so more can run at once than there are cores.
	flag.Set("test.parallel", "6")
	before := runtime.NumGoroutine()
	status := m.Run()
	if err := nettest.Leaks(before); err != nil && status == 0 {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}
