package room

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	keyframeEvery = 30 * time.Second
	refereeBatch  = 256
	// refereeLimit is how long one step may take. By then the players have stood
	// still for all of it but maxUnsettled.
	refereeLimit = 45 * time.Second
)

// referee runs the game behind the votes, so that it can stop on the very tick
// of a desync and needs no history of worlds.
type referee struct {
	state   refereeState
	steps   int64         // as many as the job was last seen to have done
	movedAt time.Duration // when that was
	job     refereeJob
	last    *lastWorld // once the match is over
	savers  []func(*match.Save, error)
}

type lastWorld struct{ fields, snapshot []byte }

type refereeState uint8

const (
	idle refereeState = iota
	busy              // the job belongs to another goroutine
	lost              // the game panicked or hangs
)

// refereeJob is a batch of ticks to simulate.
type refereeJob struct {
	world match.World
	steps atomic.Int64 // in all

	ticks                                   []match.Tick
	votes                                   [][]vote
	keyframe, snapshot, anchor, final, save bool

	// Its outcome.
	checksums  []uint64
	over       bool
	digest     [sha256.Size]byte
	fields     []byte
	encoded    []byte // the last world, if it was disputed or asked for
	compressed []byte // nil if it is over the limit
	err        error
}

func (r *Room) consultReferee() {
	f, j := r.referee, &r.referee.job
	if r.config.Referee == nil || !r.stats.Started || f.state == lost || r.term.rescue != nil {
		return
	}
	if steps := j.steps.Load(); f.state == idle || steps != f.steps {
		f.steps, f.movedAt = steps, r.awake
	}
	if f.state == busy {
		if r.awake-f.movedAt > refereeLimit {
			r.loseReferee(fmt.Sprintf("the referee has not finished tick %d within %v", max(r.origin.Tick, r.term.judged)+f.steps+1, refereeLimit))
		}
		return
	}
	settled, every := r.tally.settled, r.ticks(keyframeEvery)
	anchors := r.anchorEvery() // which divides every
	last := min(r.tally.closed, r.last(), settled+refereeBatch, (settled/anchors+1)*anchors)
	n := int(max(last-settled, 0))
	j.final = r.phase == wire.Settling && !r.broken() && settled == r.last() && settled > r.origin.Tick && f.last == nil
	j.save = len(f.savers) > 0
	if n == 0 && !r.supply.searching && !j.final && !j.save {
		return
	}
	j.ticks, j.votes = slices.Grow(j.ticks[:0], n)[:n], slices.Grow(j.votes[:0], n)[:n]
	for i := range n {
		tick := settled + 1 + int64(i)
		j.ticks[i].Set(&r.log.At(tick).tick)
		j.votes[i] = append(j.votes[i][:0], r.tally.At(tick).votes...)
	}
	f.state, j.snapshot = busy, r.supply.searching
	j.keyframe = n > 0 && last%every == 0 && r.config.Hooks.Keyframe != nil
	j.anchor = n > 0 && last%anchors == 0 && r.config.Fleet != nil
	runner, setup, saved, limit := r.config.Referee, r.config.Setup, r.origin.world, r.config.MaxSnapshot
	r.config.Go(func() { j.run(runner, setup, saved, limit) }, func() { r.hearReferee(f) })
}

func (j *refereeJob) run(runner *match.Runner, setup match.Setup, saved []byte, limit int) {
	j.checksums = j.checksums[:0]
	if j.world == nil && saved != nil {
		j.world, j.err = runner.Decode(setup, saved)
	} else if j.world == nil {
		j.world, j.err = runner.Start(setup)
	}
	if j.err != nil {
		return
	}
	disputed := false
	for i := 0; i < len(j.ticks) && !disputed && !j.over; i++ {
		if j.err = j.world.Step(&j.ticks[i], nil); j.err != nil {
			return
		}
		sum := j.world.Checksum()
		if j.err = j.world.Audit(j.ticks[i].Number); j.err != nil {
			return
		}
		j.checksums, j.over, disputed = append(j.checksums, sum), j.world.Over(), disputes(j.votes[i], sum)
		j.steps.Add(1)
	}
	whole := len(j.checksums) == len(j.ticks)
	j.keyframe, j.anchor = j.keyframe && whole, j.anchor && whole
	if j.final {
		j.fields = j.world.Fields()
	}
	if disputed || j.keyframe || j.anchor || j.snapshot || j.final || j.save {
		j.encoded = j.world.Encode()
	}
	if j.anchor {
		j.digest = sha256.Sum256(j.encoded)
	}
	if j.snapshot && len(j.encoded) <= limit {
		j.compressed = squeeze.Compress(nil, j.encoded)
	}
}

func (r *Room) hearReferee(f *referee) {
	j := &f.job
	if f != r.referee || r.phase == wire.Ended || r.term.moved || f.state == lost {
		return
	}
	for i, sum := range j.checksums {
		tick := r.tally.settled + 1
		if votes := r.tally.At(tick).votes; disputes(votes, sum) {
			r.openInquest(dispute{tick: tick, sides: votes, verdict: match.ByReferee, winner: sum, refereeWorld: j.encoded})
		}
		r.accept(sum, true, j.over && i == len(j.checksums)-1)
	}
	if j.err != nil {
		r.loseReferee(j.err.Error())
		return
	}
	settled := r.tally.settled
	if j.final {
		f.last = &lastWorld{j.fields, j.encoded}
	}
	if j.anchor {
		r.anchorAt(settled, slices.Clone(j.digest[:]))
	}
	if j.save {
		r.answerSavers(j.encoded)
	}
	if j.keyframe {
		r.config.Hooks.Keyframe(settled, j.encoded)
	}
	if size := max(len(j.encoded), len(j.compressed)); j.snapshot && size > r.config.MaxSnapshot {
		r.supply.tooLarge(r.awake, int64(size))
	} else if j.snapshot {
		r.supply.found(&snapshot{settled, r.tally.At(settled).checksum, j.compressed, r.awake})
	}
	f.state, j.encoded, j.compressed = idle, nil, nil
}

func (r *Room) loseReferee(reason string) {
	r.referee.state = lost
	r.finish(wire.Crashed, r.tally.settled, reason)
}
