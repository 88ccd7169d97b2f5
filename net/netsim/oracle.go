package netsim

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

const (
	// A command must have its tick after this many seconds in which its sender's
	// inputs were on time, plus one for each commandBytes of it.
	commandSeconds = 8
	commandBytes   = 4 << 10
)

func (r *run[W, I]) judge() error {
	if r.result == nil || !r.room.Done() {
		return cmp.Or(r.watchdog.err, fmt.Errorf("the match is stuck after tick %d", r.room.Stats().Tick))
	}
	misled, err := r.judgeChecksums()
	if err != nil {
		return r.blameCaches(err)
	}
	return cmp.Or(r.judgeCommands(), r.watchdog.err, r.judgeProgress(misled))
}

// blameCaches adds to a wrong checksum the caches that can cause one on the
// confirmed ticks: those that make a run differ from one that never keeps any.
func (r *run[W, I]) blameCaches(failure error) error {
	if len(r.plan.Caches()) == 0 {
		return failure
	}
	var cold []uint64
	guilty := r.plan.BlameCaches(func(beforeStep func(*W)) bool {
		g := r.game
		g.Step = func(w *W, t *sim.Tick[I]) {
			beforeStep(w)
			r.game.Step(w, t)
		}
		runner, _ := bind.Game(g) // the game is valid
		sums, _ := r.offline(runner)
		if cold == nil {
			cold = sums // the first run keeps no cache
		}
		return !slices.Equal(sums, cold)
	})
	if len(guilty) == 0 {
		return failure
	}
	return fmt.Errorf("the cache %s changes a result: %w", strings.Join(guilty, " with "), failure)
}

// offline returns the checksums of a run of the confirmed ticks.
func (r *run[W, I]) offline(runner *match.Runner) (checksums []uint64, err error) {
	world, err := runner.Start(r.room.Setup())
	if err != nil {
		return nil, err
	}
	for i := range r.recorded {
		t := &r.recorded[i].tick
		if t.Number != int64(i+1) {
			return nil, fmt.Errorf("the room recorded tick %d after tick %d", t.Number, i)
		}
		if err := world.Step(t, nil); err != nil {
			return nil, err
		}
		checksums = append(checksums, world.Checksum())
	}
	return checksums, nil
}

func (r *run[W, I]) sabotaged() bool {
	return slices.ContainsFunc(r.config.Clients, func(c Client[W, I]) bool { return c.Step != nil })
}

// judgeChecksums also reports whether saboteurs have had the room agree on a wrong world.
func (r *run[W, I]) judgeChecksums() (bool, error) {
	offline, err := r.offline(r.runner)
	if err != nil {
		return false, err
	}
	// Without a referee, a sabotaged client can be all who vote, and a donor.
	misled := int64(len(offline) + 1)
	for i, sum := range slices.Backward(offline) {
		if r.recorded[i].agreed && r.recorded[i].checksum != sum {
			misled = int64(i + 1)
		}
	}
	excused := r.sabotaged() && !r.config.Referee
	for _, c := range r.clients {
		for _, got := range c.recorded {
			switch n := got.tick.Number; {
			case n > int64(len(offline)): // beyond the end
			case !sameTick(&got.tick, &r.recorded[n-1].tick):
				return false, fmt.Errorf("client %d has another tick %d than the room", c.index, n)
			case c.config.Step != nil, excused && n >= misled:
			case got.checksum != offline[n-1]:
				return false, fmt.Errorf("client %d has checksum %016x on tick %d, and an offline run %016x", c.index, got.checksum, n, offline[n-1])
			}
		}
	}
	switch agreed := r.result.Agreed; {
	case misled <= int64(len(offline)) && !excused:
		return false, fmt.Errorf("the room agreed on another checksum of tick %d than an offline run has", misled)
	case agreed > 0 && !excused && r.result.Checksum != offline[agreed-1]:
		return false, fmt.Errorf("the result has checksum %016x for tick %d, and an offline run %016x", r.result.Checksum, agreed, offline[agreed-1])
	case len(r.result.Desyncs) > 0 && !r.sabotaged():
		return false, fmt.Errorf("the room found a desync on tick %d, and there was none", r.result.Desyncs[0].Tick)
	}
	return misled <= int64(len(offline)), nil
}

func sameTick(a, b *match.Tick) bool {
	masks := func(t *match.Tick) [6]uint64 {
		return [...]uint64{t.Present, t.Replaced, t.Joined, t.Left, t.Dropped, t.Rejoined}
	}
	return masks(a) == masks(b) && a.Paused == b.Paused && a.Resumed == b.Resumed && bytes.Equal(a.Inputs, b.Inputs) &&
		slices.EqualFunc(a.Commands, b.Commands, func(a, b match.Command) bool { return a.Slot == b.Slot && bytes.Equal(a.Data, b.Data) })
}

func (r *run[W, I]) judgeCommands() error {
	type sender struct {
		client *Control[W, I]
		next   int
		waited int
	}
	var senders [match.MaxSlots]sender
	tenures := r.tenures
	for i := range r.recorded {
		t := &r.recorded[i].tick
		for ; len(tenures) > 0 && tenures[0].from == t.Number; tenures = tenures[1:] {
			senders[tenures[0].slot] = sender{client: tenures[0].client}
		}
		for _, command := range t.Commands {
			s := &senders[command.Slot]
			if s.client == nil || s.next == len(s.client.sent) || !bytes.Equal(command.Data, s.client.sent[s.next].data) {
				return fmt.Errorf("tick %d has a command that is not the next one of slot %d", t.Number, command.Slot)
			}
			s.next, s.waited = s.next+1, 0
		}
		for slot := range r.rules.Setup.Slots {
			s := &senders[slot]
			if (t.Present&^t.Replaced)>>slot&1 == 0 || s.client == nil || s.next == len(s.client.sent) {
				continue
			}
			if oldest := s.client.sent[s.next]; oldest.tick < t.Number {
				s.waited++
				if s.waited > (commandSeconds+len(oldest.data)/commandBytes)*r.game.TickRate {
					return fmt.Errorf("command %d of client %d, sent on tick %d, has no tick by %d", s.next, s.client.index, oldest.tick, t.Number)
				}
			}
		}
	}
	return nil
}
