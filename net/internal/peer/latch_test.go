package peer

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func TestLatch(t *testing.T) {
	// A digit is the input of a frame, and each dot a tick that it makes.
	for _, c := range []struct{ name, script, want string }{
		{"a press between ticks", "0010.0000.", "10"},
		{"a press on the frame of a tick", "0001.0000.", "10"},
		{"a press after a press", "0001.0100.0000.", "110"},
		{"a held key", "0011.1111.1000.", "110"},
		{"a moving stick does not lag", "1234.5678.", "48"},
		{"a flag on top of another", "1111.1311.1111.", "131"},
		{"a press on a slow frame", "0..1..0..", "000100"},
		{"presses on every other slow frame", "0..1..0..1..0..", "0001000100"},
		{"a held key on slow frames", "0..1..1..0..", "00011110"},
		{"a flag on a slow frame", "1..1..3..1..", "01111311"},
		{"a press on a frame without a tick", "0.10..", "010"},
	} {
		l := newLatch([]state.Leaf{{Offset: 0, Size: 1}, {Offset: 1, Size: 1}})
		var got []byte
		var frames byte
		for i, step := range []byte(c.script) {
			if step != '.' {
				frames++ // the other field changes all the time
				l.frame([]byte{step - '0', frames})
				continue
			}
			var in wire.Input
			l.take(&in, !strings.HasPrefix(c.script[i+1:], "."))
			got = append(got, '0'+in[0])
		}
		if string(got) != c.want {
			t.Errorf("%s: the ticks got %s, not %s", c.name, got, c.want)
		}
	}
}
