package fixed

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestScanReadsDecimals(t *testing.T) {
	for _, c := range []struct{ format, text string }{
		{"%v %v", "1.5 -22.5"},
		{"%v %v", " +15e-1  -22.5°\r\n"},
		{"(%v, %s)", "(1.5, -22.5°)"},
		{"%v%v", "1.5-22.5"},
		{"%fm %g", "1.5m -22.5"},
		{"%3f5 %v", "1.55 -22.5"},
		{"%d,%x", "6442450944,-10000000"},
	} {
		var r Real
		var a Angle
		if _, err := fmt.Sscanf(c.text, c.format, &r, &a); err != nil || r != One+Half || a != -Turn/16 {
			t.Errorf("%q as %q: %v and %v, %v", c.text, c.format, r, a, err)
		}
	}
}

func TestScanReadsWhatPrintWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		raw := int64(random.Uint64()) >> random.IntN(64)
		var r Real
		var a Angle
		if _, err := fmt.Sscan(fmt.Sprintln(Real(raw), Angle(raw)), &r, &a); err != nil || r != Real(raw) || a != Angle(raw) {
			t.Fatalf("%d came back as %d and %d: %v", raw, r, a, err)
		}
	}
}

func TestScanRefusesWhatIsNoNumber(t *testing.T) {
	for text, want := range map[string]error{
		"NaN": strconv.ErrSyntax, "0x10": strconv.ErrSyntax, "1_000": strconv.ErrSyntax, "1.2.3": strconv.ErrSyntax,
		"?": strconv.ErrSyntax, "1e10": strconv.ErrRange, " ": io.ErrUnexpectedEOF,
	} {
		r := Half
		if _, err := fmt.Sscan(text, &r); !errors.Is(err, want) || r != Half {
			t.Errorf("%q: %v, %v", text, r, err)
		}
	}
}
