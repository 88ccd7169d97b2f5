package peer

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match/bind"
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

type Input struct {
	Buttons uint8               `lockstep:"bits"`
	Stick   struct{ X, Y int8 } `lockstep:"whole"`
}

// latched returns what the ticks of a 60 Hz game get of frames drawn at fps.
func latched[I comparable](t *testing.T, fps int, frames []I) (ticks []I) {
	t.Helper()
	codec, err := bind.NewCodec[I]()
	if err != nil {
		t.Fatal(err)
	}
	l := newLatch(codec.Fields())
	for i, frame := range frames {
		l.frame(codec.AppendInput(nil, frame))
		for due := (i + 1) * 60 / fps; len(ticks) < due; {
			var in wire.Input
			l.take(&in, len(ticks) == due-1)
			ticks = append(ticks, codec.Input(in[:]))
		}
	}
	return ticks
}

func TestEachTapOfABitReachesOneTick(t *testing.T) {
	for _, fps := range []int{30, 60, 144} {
		var frames []Input
		for range 100 { // 13 frames, so that the taps fall on every phase of a tick
			frames = append(frames, Input{Buttons: 1}, Input{Buttons: 2})
			frames = append(frames, make([]Input, 11)...)
		}
		var first, second int
		for _, in := range latched(t, fps, frames) {
			first, second = first+int(in.Buttons&1), second+int(in.Buttons>>1)
		}
		if first != 100 || second != 100 {
			t.Errorf("%d fps: 100 taps of each button reached %d and %d ticks", fps, first, second)
		}
	}
}

func TestBitsAreLatchedAsBoolsAre(t *testing.T) {
	type packed struct {
		Before bool
		Words  [2]int16 `lockstep:"bits"`
	}
	unpack := func(packs []packed) [][32]bool {
		bools := make([][32]bool, len(packs))
		for i, p := range packs {
			for bit := range 32 {
				bools[i][bit] = p.Words[bit/16]>>(bit%16)&1 != 0
			}
		}
		return bools
	}
	random := rand.New(rand.NewPCG(1, 2))
	frames := make([]packed, 1000)
	for i := range frames {
		frames[i] = packed{i%3 == 0, [2]int16{int16(random.Uint32()), int16(random.Uint32() & random.Uint32())}}
	}
	for _, fps := range []int{30, 60, 144} {
		if !slices.Equal(unpack(latched(t, fps, frames)), latched(t, fps, unpack(frames))) {
			t.Errorf("%d fps: the bits and the bools differ", fps)
		}
	}
}

func TestAWholeStickIsNeverMixedFromTwoFrames(t *testing.T) {
	type stick = struct{ X, Y int8 }
	type untagged struct {
		Buttons uint8
		Stick   stick
	}
	held := []stick{{100, 0}, {0, -100}, {}}
	random := rand.New(rand.NewPCG(3, 4))
	var frames []Input
	var plain []untagged
	for range 1000 {
		s := held[random.IntN(len(held))]
		frames, plain = append(frames, Input{Stick: s}), append(plain, untagged{Stick: s})
	}
	for _, fps := range []int{30, 60, 144} {
		seen := map[stick]bool{}
		for _, in := range latched(t, fps, frames) {
			seen[in.Stick] = true
		}
		if len(seen) != len(held) || seen[stick{100, -100}] {
			t.Errorf("%d fps: the ticks got %v", fps, seen)
		}
	}
	if !slices.Contains(latched(t, 144, plain), untagged{Stick: stick{100, -100}}) {
		t.Error("without the tag, each axis must be latched by itself")
	}
}
