package replayfile

import (
	"github.com/lockstep/lockstep/internal/base/pack"
)

// maxIndexed is the most keyframes in an index: 11 days at one in 30 seconds.
const maxIndexed = 1 << 15

// Keyframe says where the snapshot of a tick is stored.
type Keyframe struct {
	Tick   int64
	offset int64
}

// index lists keyframes in the order of their ticks. When it is full it drops
// every second one, so that a match of any length needs bounded memory.
type index struct {
	keyframes []Keyframe
	seen      int64
	thinned   int // times; only every 2^thinned-th keyframe is listed
}

func (x *index) add(k Keyframe) {
	listed := x.seen%(1<<x.thinned) == 0
	x.seen++
	if !listed {
		return
	}
	if len(x.keyframes) == maxIndexed {
		for i := range maxIndexed / 2 {
			x.keyframes[i] = x.keyframes[2*i]
		}
		x.keyframes = x.keyframes[:maxIndexed/2]
		x.thinned++
	}
	x.keyframes = append(x.keyframes, k)
}

func (x *index) pack(w *pack.Writer) {
	w.Array(len(x.keyframes))
	for _, k := range x.keyframes {
		w.Array(2)
		w.Int64(k.Tick)
		w.Int64(k.offset)
	}
}

// unpackIndex decodes an index that is stored at offset end.
func unpackIndex(content []byte, firstTick, lastTick, end int64) ([]Keyframe, error) {
	var keyframes []Keyframe
	r := pack.NewReader(content)
	previous := Keyframe{Tick: firstTick - 1}
	for n := r.Array("index", maxIndexed); n > 0 && r.Err() == nil; n-- {
		r.Fields("entry of the index", 2)
		previous.Tick = r.Int64("tick of a keyframe", previous.Tick+1, lastTick)
		previous.offset = r.Int64("offset of a keyframe", previous.offset+1, end-1)
		keyframes = append(keyframes, previous)
	}
	return keyframes, r.End()
}
