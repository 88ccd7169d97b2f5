package netsim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A command must have its tick after this many seconds in which its sender's
	// inputs were on time, plus one for each commandBytes of it.
	commandSeconds = 8
	commandBytes   = 4 << 10

	// tooLong is the outage after which a client may give up.
	tooLong = 8 * time.Second
)

func (r *run[W, I]) judge() error {
	if r.result == nil || !r.room.Done() {
		return fmt.Errorf("the match is stuck after tick %d", r.room.Stats().Tick)
	}
	return cmp.Or(r.judgeChecksums(), r.judgeCommands(), r.judgeProgress())
}

func (r *run[W, I]) sabotaged() bool {
	return slices.ContainsFunc(r.config.Clients, func(c Client[W, I]) bool { return c.Step != nil })
}

func (r *run[W, I]) judgeChecksums() error {
	world, err := r.runner.Start(r.room.Setup())
	if err != nil {
		return err
	}
	offline := make([]uint64, len(r.recorded))
	for i := range r.recorded {
		t := &r.recorded[i].tick
		if t.Number != int64(i+1) {
			return fmt.Errorf("the room recorded tick %d after tick %d", t.Number, i)
		}
		if err := world.Step(t, nil); err != nil {
			return err
		}
		offline[i] = world.Checksum()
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
				return fmt.Errorf("client %d has another tick %d than the room", c.index, n)
			case c.config.Step != nil, excused && n >= misled:
			case got.checksum != offline[n-1]:
				return fmt.Errorf("client %d has checksum %016x on tick %d, and an offline run %016x", c.index, got.checksum, n, offline[n-1])
			}
		}
	}
	switch agreed := r.result.Agreed; {
	case misled <= int64(len(offline)) && !excused:
		return fmt.Errorf("the room agreed on another checksum of tick %d than an offline run has", misled)
	case agreed > 0 && !excused && r.result.Checksum != offline[agreed-1]:
		return fmt.Errorf("the result has checksum %016x for tick %d, and an offline run %016x", r.result.Checksum, agreed, offline[agreed-1])
	case len(r.result.Desyncs) > 0 && !r.sabotaged():
		return fmt.Errorf("the room found a desync on tick %d, and there was none", r.result.Desyncs[0].Tick)
	}
	return nil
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
				if s.waited++; s.waited > (commandSeconds+len(oldest.data)/commandBytes)*r.game.TickRate {
					return fmt.Errorf("command %d of client %d, sent on tick %d, has no tick by %d", s.next, s.client.index, oldest.tick, t.Number)
				}
			}
		}
	}
	return nil
}

func (r *run[W, I]) judgeProgress() error {
	for _, c := range r.clients {
		stats := c.Stats()
		var closed *wire.Error
		shutOut := errors.As(stats.Err, &closed) && (closed.Code == wire.Gone || closed.Code == wire.Timeout)
		switch {
		case c.config.Step != nil, c.gone && stats.Err == nil:
		case shutOut && (c.lastSeen == r.room.Stats().Tick || c.unreachable >= tooLong):
		case stats.Err != nil:
			return fmt.Errorf("client %d: %w", c.index, stats.Err)
		case !stats.Finished:
			return fmt.Errorf("client %d is stuck after tick %d", c.index, stats.Verified)
		case r.result.Outcome == wire.Abandoned && r.result.Tick > 0 && stats.Slot >= 0:
			return fmt.Errorf("the match was abandoned on tick %d with client %d still in it", r.result.Tick, c.index)
		}
	}
	return nil
}
