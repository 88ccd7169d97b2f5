package art

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/lockstep/lockstep/examples/brawl"
)

// SampleRate is that of Sound, in hertz.
const SampleRate = 22050

// note is a tone that slides from one pitch to another as it dies away. Its noise has that pitch too.
type note struct{ start, seconds, from, to, noise, loudness float64 }

func tune(gap float64, pitches ...float64) (notes []note) {
	for i, hertz := range pitches {
		notes = append(notes, note{gap * float64(i), 3.5 * gap, hertz, hertz, 0, 0.22})
	}
	return notes
}

var sounds = map[brawl.EventKind][]note{
	brawl.Jumped:     {{0, 0.13, 260, 560, 0, 0.16}},
	brawl.AirJumped:  {{0, 0.16, 420, 980, 0.1, 0.16}},
	brawl.Landed:     {{0, 0.08, 130, 60, 0.4, 0.2}},
	brawl.Swung:      {{0, 0.12, 400, 1400, 1, 0.14}},
	brawl.Hit:        {{0, 0.2, 220, 50, 0.1, 0.5}, {0, 0.09, 1500, 400, 1, 0.45}},
	brawl.CrateHit:   {{0, 0.09, 310, 200, 0.3, 0.35}, {0.04, 0.09, 230, 150, 0.3, 0.25}},
	brawl.Threw:      {{0, 0.2, 700, 300, 0.3, 0.16}},
	brawl.Exploded:   {{0, 0.7, 420, 40, 1, 0.55}, {0, 0.4, 110, 35, 0, 0.4}},
	brawl.KnockedOut: {{0, 0.9, 700, 50, 1, 0.45}, {0, 0.7, 1300, 110, 0, 0.22}, {0, 0.5, 90, 35, 0, 0.3}},
	brawl.Respawned:  tune(0.06, 523, 784, 1047),
	brawl.Began:      tune(0.09, 392, 523, 784),
	brawl.Won:        tune(0.13, 523, 659, 784, 1047, 784, 1047),
}

// Sound returns that of a kind of event, as little-endian float32 samples.
func Sound(kind brawl.EventKind) (samples []byte) {
	var mix []float64
	for _, n := range sounds[kind] {
		first, length := int(n.start*SampleRate), int(n.seconds*SampleRate)
		mix = append(mix, make([]float64, max(first+length-len(mix), 0))...)
		var phase, noise float64
		for i := range length {
			t := float64(i) / float64(length)
			step := n.from * math.Pow(n.to/n.from, t) / SampleRate
			phase += step
			noise = lerp(noise, 4*rand.Float64()-2, min(8*step, 1))
			triangle := 4*math.Abs(math.Mod(phase, 1)-0.5) - 1
			mix[first+i] += n.loudness * lerp(triangle, noise, n.noise) * min(float64(i)/60, 1) * (1 - t) * (1 - t)
		}
	}
	for _, v := range mix {
		samples = binary.LittleEndian.AppendUint32(samples, math.Float32bits(float32(math.Tanh(v))))
	}
	return samples
}
