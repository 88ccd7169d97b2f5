package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	keyframeEvery = 30 * time.Second
	refereeBatch  = 256
)

// referee runs the game behind the votes, so that it can stop on the very tick
// of a desync and needs no history of worlds. While it is busy, all its other
// fields belong to the job.
type referee struct {
	busy  bool
	world match.World

	// The job.
	ticks              []match.Tick
	votes              [][]vote
	keyframe, snapshot bool

	// Its outcome.
	checksums  []uint64
	over       bool
	encoded    []byte // the last world, if it was disputed or asked for
	compressed []byte
	err        error
}

func (r *Room) consultReferee() {
	f := &r.referee
	if r.config.Referee == nil || f.busy || r.phase == lobby {
		return
	}
	every := r.ticks(keyframeEvery)
	last := min(r.closed, r.last(), r.settled+refereeBatch, (r.settled/every+1)*every)
	n := int(max(last-r.settled, 0))
	if n == 0 && !r.supply.fetching {
		return
	}
	f.ticks, f.votes = slices.Grow(f.ticks[:0], n)[:n], slices.Grow(f.votes[:0], n)[:n]
	for i := range n {
		e := r.log.At(r.settled + 1 + int64(i))
		f.ticks[i].Set(&e.tick)
		f.votes[i] = append(f.votes[i][:0], e.votes...)
	}
	f.busy, f.snapshot = true, r.supply.fetching
	f.keyframe = n > 0 && last%every == 0 && r.config.Hooks.Keyframe != nil
	runner, setup := r.config.Referee, r.config.Setup
	r.config.Go(func() { f.run(runner, setup) }, r.hearReferee)
}

func (f *referee) run(runner *match.Runner, setup match.Setup) {
	f.checksums = f.checksums[:0]
	if f.world == nil {
		if f.world, f.err = runner.Start(setup); f.err != nil {
			return
		}
	}
	disputed := false
	for i := 0; i < len(f.ticks) && !disputed && !f.over; i++ {
		if f.err = f.world.Step(&f.ticks[i], nil); f.err != nil {
			return
		}
		sum := f.world.Checksum()
		if f.err = f.world.Audit(f.ticks[i].Number); f.err != nil {
			return
		}
		f.checksums, f.over = append(f.checksums, sum), f.world.Over()
		disputed = slices.ContainsFunc(f.votes[i], func(v vote) bool { return v.checksum != sum })
	}
	f.keyframe = f.keyframe && len(f.checksums) == len(f.ticks)
	if disputed || f.keyframe || f.snapshot {
		f.encoded = f.world.Encode()
	}
	if f.snapshot {
		f.compressed = squeeze.Compress(nil, f.encoded)
	}
}

func (r *Room) hearReferee() {
	f := &r.referee
	if r.phase == ended {
		return
	}
	for i, sum := range f.checksums {
		e, newest := r.log.At(r.settled+1), i == len(f.checksums)-1
		if slices.ContainsFunc(e.votes, func(v vote) bool { return v.checksum != sum }) {
			r.openInquest(e, e.votes, match.ByReferee, sum, f.encoded)
		}
		r.accept(e, sum, true, f.over && newest)
	}
	if f.err != nil {
		r.finish(wire.Crashed, r.settled, f.err.Error())
		return // and stays busy
	}
	if f.keyframe {
		r.config.Hooks.Keyframe(r.settled, f.encoded)
	}
	if f.snapshot {
		r.stock(r.settled, r.log.At(r.settled).checksum, f.compressed)
	}
	f.busy, f.encoded, f.compressed = false, nil, nil
}
