package server_test

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	flag.Set("test.parallel", "6") // the tests mostly wait for the clock
	os.Exit(m.Run())
}
