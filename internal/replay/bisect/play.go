package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/probe"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// never is a tick that no replay reaches.
const never = match.MaxTick + 1

// played is a tick, and what each probe made of it. That of a replay's first world
// has only its number.
type played struct {
	replayfile.Record
	answers [2]probe.Answer
	traced  bool
}

func (p *played) parted() bool { return p.answers[0].Checksum != p.answers[1].Checksum }

// play has fresh probes run the replay, and shows each tick to visit, the first world
// too, until that returns false. One probe may be nil. From the tick traceFrom on,
// the probes trace their systems, and stand at the tick that visit is shown.
func (s *search) play(ctx context.Context, probes [2]*process, traceFrom int64, visit func(*played) bool) error {
	h := &s.file.Header
	var waiting []*played
	send := func(p *played, request probe.Request) {
		waiting = append(waiting, p)
		for _, process := range probes {
			if process != nil {
				process.requests <- request
			}
		}
	}
	start := &played{traced: h.FirstTick >= traceFrom}
	start.Tick.Number = h.FirstTick
	send(start, probe.Request{
		Do: probe.Start, Game: h.Game.Name, Setup: probe.Packed(h.Setup.Pack), Profiles: packProfiles(h.Setup.Profiles), Snapshot: s.firstWorld,
	})
	var unreadable error // counts only if the builds agree up to it
	for reader := s.file.Reader(); ; {
		for unreadable == nil && len(waiting) < ahead && (len(waiting) == 0 || !waiting[len(waiting)-1].traced) {
			var rec *replayfile.Record
			if rec, unreadable = reader.Next(); unreadable == nil {
				p := &played{Record: replayfile.Record{Checksum: rec.Checksum, Agreed: rec.Agreed}, traced: rec.Tick.Number >= traceFrom}
				p.Tick.Set(&rec.Tick)
				send(p, probe.Request{Do: probe.Step, Tick: probe.Packed(p.Tick.Pack), Profiles: packProfiles(p.Tick.Profiles), Trace: p.traced})
			}
		}
		if len(waiting) == 0 && unreadable == io.EOF {
			return nil
		} else if len(waiting) == 0 {
			return fmt.Errorf("%s: %w", s.Replay, unreadable)
		}
		p := waiting[0]
		waiting = waiting[1:]
		if err := p.collect(ctx, probes); err != nil || !visit(p) {
			return err
		}
	}
}

func packProfiles(profiles []match.Profile) []byte {
	if !match.HasProfiles(profiles) {
		return nil
	}
	return probe.Packed(func(w *pack.Writer) { match.PackProfiles(w, profiles) })
}

func (p *played) collect(ctx context.Context, probes [2]*process) error {
	var faults []error
	for i, process := range probes {
		if process == nil {
			continue
		}
		var err error
		p.answers[i], err = process.answer(ctx, p.Tick.Number)
		if _, faulty := errors.AsType[fault](err); faulty {
			faults = append(faults, err)
		} else if err != nil {
			return err
		}
	}
	if len(faults) == 1 && probes[0] != nil && probes[1] != nil {
		return &OneSidedError{p.Tick.Number, faults[0]}
	}
	return errors.Join(faults...)
}

// OneSidedError is a panic of the game in one build, on a tick that the other plays.
type OneSidedError struct {
	Tick int64
	Err  error
}

func (e *OneSidedError) Error() string {
	return fmt.Sprintf("the builds part at tick %d, where %v", e.Tick, e.Err)
}
