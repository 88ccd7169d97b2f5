package netsim

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

const (
	// A command must have its tick after this many seconds in which its sender's
	// inputs were on time, plus one for each commandBytes of it.
	commandSeconds = 8
	commandBytes   = 4 << 10
)

func (r *run[W, I]) judge() error {
	if r.result == nil || !r.room.Done() && !r.reign.dead {
		return cmp.Or(r.watchdog.err, fmt.Errorf("the match is stuck after tick %d", r.room.Stats().Tick))
	}
	return r.judgeMatch()
}

func (r *run[W, I]) judgeMatch() error {
	misled, fields, err := r.judgeChecksums()
	if err != nil {
		return r.blameCaches(err)
	}
	if r.fleet.lost {
		return cmp.Or(r.judgeCommands(), r.watchdog.err, r.judgeLoss())
	}
	return cmp.Or(r.judgeCommands(), r.watchdog.err, r.judgeProgress(misled), r.judgeProfiles(), r.judgeHints(), r.judgeSummary(fields))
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
		sums, _, _ := r.offline(runner)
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

// offline returns the checksums of a run of the confirmed ticks, and the plain fields of
// its world on the result's tick.
func (r *run[W, I]) offline(runner *match.Runner) (checksums []uint64, fields []byte, err error) {
	world, err := runner.Start(r.room.Setup())
	if err != nil {
		return nil, nil, err
	}
	for i := range r.recorded {
		t := &r.recorded[i].tick
		if t.Number != int64(i+1) {
			return nil, nil, fmt.Errorf("the room recorded tick %d after tick %d", t.Number, i)
		}
		if err := world.Step(t, nil); err != nil {
			return nil, nil, err
		}
		checksums = append(checksums, world.Checksum())
		if t.Number == r.result.Tick {
			fields = world.Fields()
		}
	}
	return checksums, fields, nil
}

func (r *run[W, I]) sabotaged() bool {
	return slices.ContainsFunc(r.config.Clients, func(c Client[W, I]) bool { return c.Step != nil })
}

// judgeChecksums also reports whether saboteurs have had the room agree on a wrong world,
// and returns the plain fields of the right one.
func (r *run[W, I]) judgeChecksums() (bool, []byte, error) {
	offline, fields, err := r.offline(r.runner)
	if err != nil {
		return false, nil, err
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
			case n > int64(len(offline)), c.retired: // beyond the end
			case c.strayed && (got.checksum != offline[n-1] || !sameTick(&got.tick, &r.recorded[n-1].tick)):
			case !sameTick(&got.tick, &r.recorded[n-1].tick):
				return false, nil, fmt.Errorf("client %d has another tick %d than the room", c.index, n)
			case c.config.Step != nil, excused && n >= misled:
			case got.checksum != offline[n-1]:
				return false, nil, fmt.Errorf("client %d has checksum %016x on tick %d, and an offline run %016x", c.index, got.checksum, n, offline[n-1])
			}
		}
	}
	switch agreed := r.result.Agreed; {
	case misled <= int64(len(offline)) && !excused:
		return false, nil, fmt.Errorf("the room agreed on another checksum of tick %d than an offline run has", misled)
	case agreed > 0 && !excused && r.result.Checksum != offline[agreed-1]:
		return false, nil, fmt.Errorf("the result has checksum %016x for tick %d, and an offline run %016x", r.result.Checksum, agreed, offline[agreed-1])
	case len(r.result.Desyncs) > 0 && !r.sabotaged():
		return false, nil, fmt.Errorf("the room found a desync on tick %d, and there was none", r.result.Desyncs[0].Tick)
	}
	return misled <= int64(len(offline)), fields, nil
}

func sameTick(a, b *match.Tick) bool {
	masks := func(t *match.Tick) [6]uint64 {
		return [...]uint64{t.Present, t.Replaced, t.Joined, t.Left, t.Dropped, t.Rejoined}
	}
	return masks(a) == masks(b) && a.Paused == b.Paused && a.Resumed == b.Resumed && bytes.Equal(a.Inputs, b.Inputs) && slices.Equal(a.Profiles, b.Profiles) &&
		slices.EqualFunc(a.Commands, b.Commands, func(a, b match.Command) bool { return a.Slot == b.Slot && bytes.Equal(a.Data, b.Data) })
}

func (r *run[W, I]) judgeCommands() error {
	type sender struct {
		client *Control[W, I]
		next   int
		waited int
	}
	senders := make([]sender, len(r.clients))
	var holders [match.MaxSlots]*sender
	tenures := r.tenures
	for i := int(r.first); i < len(r.recorded); i++ {
		t := &r.recorded[i].tick
		for ; len(tenures) > 0 && tenures[0].from == t.Number; tenures = tenures[1:] {
			c := tenures[0].client
			holders[tenures[0].slot], senders[c.index].client = &senders[c.index], c
		}
		for _, command := range t.Commands {
			s := holders[command.Slot]
			if s == nil || s.next == len(s.client.sent) || !bytes.Equal(command.Data, s.client.sent[s.next].data) || command.Slot != s.client.sent[s.next].slot {
				return fmt.Errorf("tick %d has a command that is not the next one of slot %d", t.Number, command.Slot)
			}
			s.next, s.waited = s.next+1, 0
		}
		for slot, s := range holders[:r.rules.Setup.Slots] {
			if (t.Present&^t.Replaced)>>slot&1 == 0 || s == nil || s.next == len(s.client.sent) {
				continue
			}
			if oldest := s.client.sent[s.next]; oldest.tick < t.Number && oldest.slot == slot {
				s.waited++
				if s.waited > (commandSeconds+len(oldest.data)/commandBytes)*r.game.TickRate*int(r.watchdog.fastest)/int(wire.NormalSpeed) {
					return fmt.Errorf("command %d of client %d, sent on tick %d, has no tick by %d", s.next, s.client.index, oldest.tick, t.Number)
				}
			}
		}
	}
	return nil
}
