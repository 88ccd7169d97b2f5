package playback

import (
	"context"
	"io"
	"math"
	"slices"
	"sort"
	"unsafe"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// minKeyframes lets a past move on: the first, one that ages until it can take the
// first's place, and the newest.
const minKeyframes = 3

// Past is a replay in memory that grows at one end and is forgotten at the other.
// Players may be on it meanwhile, on the same goroutine.
type Past struct {
	interval int64 // the ticks between new keyframes
	keep     int64 // ticks
	budget   int64 // bytes

	setup     match.Setup
	ticks     ring.Ring[pastTick] // the first has a keyframe, and is never played
	keyframes []checkpoint
	spare     match.World
	edition   uint64
	tickBytes int64
	size      int64 // of the largest world
}

type pastTick struct {
	replayfile.Record
	edition uint64 // that added it; it rises with the tick
}

func (t *pastTick) bytes() int64 {
	n := int64(unsafe.Sizeof(*t)) + int64(len(t.Tick.Inputs))
	for _, c := range t.Tick.Commands {
		n += int64(unsafe.Sizeof(c)) + int64(len(c.Data))
	}
	for _, p := range t.Tick.Profiles {
		n += int64(unsafe.Sizeof(p)) + int64(len(p.Vouched)+len(p.Claimed))
	}
	return n
}

// NewPast returns an empty past. It will hold at least the last keep ticks, unless
// they take more than half of the budget.
func NewPast(tickRate int, keep, budget int64) *Past {
	return &Past{interval: int64(tickRate), keep: keep, budget: budget}
}

// NewPlayer returns a player at the first tick, or without worlds if there is none.
func (p *Past) NewPlayer() *Player {
	player := &Player{source: p, kept: checkpoints{source: p}}
	_ = player.SeekTick(context.Background(), 0) // it can only find the past empty
	return player
}

// Restart forgets everything, and begins with the world of a tick.
func (p *Past) Restart(setup match.Setup, tick int64, w match.World) {
	p.dropFrom(p.ticks.First)
	p.setup, p.size = setup, 0
	p.ticks.Reset(tick)
	p.push(&match.Tick{}, w.Checksum())
	p.addKeyframe(tick, w)
}

// Return forgets the ticks after one whose world had this checksum. It reports
// false, and does nothing, if it holds no such tick.
func (p *Past) Return(tick int64, checksum uint64) bool {
	held := p.ticks.Has(tick) && p.ticks.At(tick).Checksum == checksum
	if held {
		p.dropFrom(tick + 1)
	}
	return held
}

// Add takes the tick after the last, the world before it and the checksum after it.
func (p *Past) Add(t *match.Tick, before match.World, checksum uint64) {
	last := p.ticks.End - 1
	if last-p.keyframes[len(p.keyframes)-1].tick >= p.interval {
		p.addKeyframe(last, before)
	}
	p.push(t, checksum)
	for len(p.keyframes) > 1 && (t.Number-p.keyframes[1].tick >= p.keep || p.tickBytes > p.budget/2) {
		p.dropKeyframe(0)
		for ; p.ticks.First < p.keyframes[0].tick; p.ticks.First++ {
			p.release(p.ticks.First)
		}
	}
	// One world is spare, so that a steady past allocates none.
	unused := (int64(p.ticks.Cap()) - (p.ticks.End - p.ticks.First)) * int64(unsafe.Sizeof(pastTick{}))
	slots := min(max((p.budget-p.tickBytes-unused)/p.size-1, minKeyframes), maxKept)
	for int64(len(p.keyframes)) > slots {
		p.dropKeyframe(p.leastMissed())
	}
}

func (p *Past) push(t *match.Tick, checksum uint64) {
	p.edition++
	added := p.ticks.Push()
	added.Tick.Set(t)
	added.Checksum, added.Agreed, added.edition = checksum, true, p.edition
	p.tickBytes += added.bytes()
}

// release lets go of what a tick shares with others. The ring reuses the rest.
func (p *Past) release(tick int64) {
	t := p.ticks.At(tick)
	p.tickBytes -= t.bytes()
	t.Tick.Commands, t.Tick.Profiles = nil, nil
}

func (p *Past) dropFrom(tick int64) {
	for ; p.ticks.End > tick; p.ticks.End-- {
		p.release(p.ticks.End - 1)
	}
	for n := firstAfter(p.keyframes, tick-1); len(p.keyframes) > n; {
		p.dropKeyframe(len(p.keyframes) - 1)
	}
}

func (p *Past) addKeyframe(tick int64, w match.World) {
	k := checkpoint{tick: tick, world: w.CopyTo(p.spare)}
	p.keyframes, p.spare, p.size = append(p.keyframes, k), nil, max(p.size, k.world.Bytes(), 1)
}

func (p *Past) dropKeyframe(i int) {
	p.spare = p.keyframes[i].world
	p.keyframes = slices.Delete(p.keyframes, i, i+1)
}

// leastMissed returns the index of a keyframe other than the first and the newest.
// Gaps come to grow with the square root of their age: a kill-cam starts at once
// in however long a past, and the oldest gaps are only about twice the mean.
func (p *Past) leastMissed() (index int) {
	least := math.Inf(1)
	for i := 1; i < len(p.keyframes)-1; i++ {
		from := p.keyframes[i-1].tick
		gap := float64(p.keyframes[i+1].tick - from)
		if loss := gap * gap / float64(p.ticks.End-from); loss < least {
			index, least = i, loss
		}
	}
	return index
}

// Span returns the ticks of the first and the last world: 0 and -1 if there is none.
func (p *Past) Span() (first, last int64) { return p.ticks.First, p.ticks.End - 1 }

func (p *Past) matchSetup() *match.Setup { return &p.setup }

func (p *Past) record(tick int64) (*replayfile.Record, error) {
	if !p.ticks.Has(tick) {
		return nil, io.EOF
	}
	return &p.ticks.At(tick).Record, nil
}

func (p *Past) keyframeAt(tick int64) int64 {
	return p.keyframes[max(firstAfter(p.keyframes, tick)-1, 0)].tick
}

func (p *Past) keyframe(tick int64) (match.World, error) {
	return p.keyframes[firstAfter(p.keyframes, tick)-1].world, nil
}

func (p *Past) longestRun() int64 {
	return longestRun(p.ticks.First, p.ticks.End-1, p.keyframes, func(k checkpoint) int64 { return k.tick })
}

func (p *Past) newSince(edition uint64) (int64, uint64) {
	first := p.ticks.First
	old := sort.Search(int(p.ticks.End-first), func(i int) bool { return p.ticks.At(first+int64(i)).edition > edition })
	return first + int64(old), p.edition
}
