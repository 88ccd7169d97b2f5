package rollback

import (
	"slices"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

// localTicks is how many ticks of local input are remembered. One that is
// forgotten too early is guessed, which can cost a rollback but never a desync.
const localTicks = 2 * maxWindow

// inputs knows what to simulate each unverified tick with.
type inputs[I comparable] struct {
	confirmed ring.Ring[sim.Tick[I]]
	last      sim.Tick[I]       // the newest confirmed tick; no players before the first
	local     []*localInputs[I] // by slot; nil for a slot that was never given an input
	hints     []*hints[I]       // by slot, from the first hint on; nil for a slot without any
	guess     func(last I, ahead int) I
}

// localInputs are one slot's, each at its tick modulo localTicks.
type localInputs[I comparable] [localTicks]localInput[I]

type localInput[I comparable] struct {
	tick  int64
	input I
}

func (in *inputs[I]) setLocal(slot int, tick int64, input I) {
	if in.local[slot] == nil {
		in.local[slot] = new(localInputs[I])
	}
	in.local[slot][tick%localTicks] = localInput[I]{tick, input}
}

// forgetLocal keeps the memory, since a game may rewind on every frame.
func (in *inputs[I]) forgetLocal() {
	for _, local := range in.local {
		if local != nil {
			clear(local[:])
		}
	}
}

func (in *inputs[I]) newest() int64 { return in.confirmed.End - 1 }

// restart forgets the confirmed ticks, and expects the one after this.
func (in *inputs[I]) restart(tick int64) {
	in.confirmed.Reset(tick + 1)
	in.last.Players = in.last.Players[:0]
}

// canPredict reports whether it is known who plays.
func (in *inputs[I]) canPredict() bool { return len(in.last.Players) > 0 }

func (in *inputs[I]) confirm(t *sim.Tick[I]) {
	copyTick(in.confirmed.Push(), t)
	copyTick(&in.last, t)
	in.judgeHints(t)
}

// fill sets dst to the confirmed or the predicted tick. It reports false if the
// game's Predict panicked.
func (in *inputs[I]) fill(dst *sim.Tick[I], tick int64) bool {
	if in.confirmed.Has(tick) {
		copyTick(dst, in.confirmed.At(tick))
		return true
	}
	ahead := int(tick - in.newest())
	*dst = sim.Tick[I]{
		Number: tick, Resumed: in.last.Paused && ahead == 1,
		Players: append(dst.Players[:0], in.last.Players...), Commands: dst.Commands[:0],
	}
	for slot := range dst.Players {
		p, local := &dst.Players[slot], in.local[slot]
		p.Change = sim.Unchanged
		switch {
		case !p.Present:
		case local != nil && local[tick%localTicks].tick == tick:
			p.Input, p.Replaced = local[tick%localTicks].input, false
		case !p.Replaced: // or the room will go on replacing it, whatever the hints say
			var known int64
			p.Input, known = in.latest(slot, tick)
			if in.guess == nil || known == tick {
				continue
			}
			var err error
			if p.Input, err = bind.Predict(in.guess, p.Input, int(tick-known), tick); err != nil {
				return false
			}
		}
	}
	return true
}

func copyTick[I comparable](dst, src *sim.Tick[I]) {
	*dst = sim.Tick[I]{
		Number: src.Number, Paused: src.Paused, Resumed: src.Resumed,
		Players: append(dst.Players[:0], src.Players...), Commands: append(dst.Commands[:0], src.Commands...),
		Profiles: bind.Profiles[sim.Profile](src.Profiles, len(src.Players)),
	}
}

// sameTick reports whether a step cannot tell a from b. Only confirmed ticks
// have commands and profiles, and those never change, so it is enough to count them.
func sameTick[I comparable](a, b *sim.Tick[I]) bool {
	return a.Paused == b.Paused && a.Resumed == b.Resumed &&
		len(a.Profiles) == len(b.Profiles) && len(a.Commands) == len(b.Commands) && slices.Equal(a.Players, b.Players)
}
