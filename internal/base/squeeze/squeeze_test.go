package squeeze

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
)

// This comes first, so that the coders' first use is inside the bubble.
func TestUseInsideAndOutsideSynctest(t *testing.T) {
	roundTrip := func(t *testing.T) {
		if got, err := Expand(nil, Compress(nil, []byte("abc")), 3); string(got) != "abc" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	synctest.Test(t, roundTrip)
	roundTrip(t)
}

func TestRoundTripAtTheLimit(t *testing.T) {
	for _, n := range []int{0, 1, 255, 256, 70_000, 3 * window} {
		src := bytes.Repeat([]byte("lockstep"), n/8+1)[:n]
		frame := Compress(nil, src)
		got, err := Expand([]byte("x"), frame, n)
		if err != nil || got[0] != 'x' || !bytes.Equal(got[1:], src) {
			t.Fatalf("%d bytes: %v", n, err)
		}
		if _, err := Expand(nil, frame, n-1); err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Errorf("%d bytes under a lower limit: %v", n, err)
		}
	}
}

func TestBadFrames(t *testing.T) {
	frame := Compress(nil, []byte("some bytes, some bytes, some bytes"))
	for n := range frame {
		if _, err := Expand(nil, frame[:n], 1000); err == nil {
			t.Errorf("cut at %d was accepted", n)
		}
	}
	if _, err := Expand(nil, Compress(frame, make([]byte, 1<<20)), 1000); err == nil {
		t.Error("a second frame slipped past the limit")
	}
	boast := []byte{0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0x10, 1, 0, 0}
	if _, err := Expand(nil, boast, 1<<30); err == nil || !strings.Contains(err.Error(), "cannot hold") {
		t.Errorf("12 bytes that state 256 MiB: %v", err)
	}
}
