// Package bisect runs two builds of a game over one replay, each in a process of its
// own, and finds the first tick and system after which their worlds differ. It needs
// no game's code: package probe is the other end.
package bisect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/probe"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// Job says what to bisect.
type Job struct {
	Replay   string
	Builds   [2]Build
	Patience time.Duration // for each answer of a build; 0 for no limit
	Limit    int           // of the differences that are listed; 0 for none
}

// search is a job under way.
type search struct {
	Job
	file       *replayfile.File
	firstWorld []byte // of a replay that does not begin with Init

	games     [2]match.Game
	platforms [2]match.Platform
	left      [2]int64 // the first tick on which each build is not the recording, or never
	notes     []string
}

func (s *search) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *search) label(side int) string {
	return fmt.Sprintf("build %c (%s)", 'A'+side, s.Builds[side].Name)
}

// Run does the job. Builds that part are a result, unless one panics: see [OneSidedError].
func (j Job) Run(ctx context.Context) (*Result, error) {
	file, err := replayfile.Open(j.Replay)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &search{Job: j, file: file, games: [2]match.Game{file.Header.Game, file.Header.Game}, left: [2]int64{never, never}}
	if err := s.readFirstWorld(); err != nil {
		return nil, fmt.Errorf("%s: %w", j.Replay, err)
	}
	if file.Cut {
		s.notef("The replay is cut short after tick %d.", file.LastTick)
	}
	probes, err := s.launch(ctx)
	defer stop(probes)
	if err == nil {
		err = s.checkGames(probes)
	}
	switch {
	case err != nil:
		return nil, err
	case probes[0] == nil || probes[1] == nil:
		return s.withReleased(ctx, probes)
	}
	var last *played
	err = s.play(ctx, probes, never, func(p *played) bool {
		s.compareWithRecording(p, probes)
		last = p
		return !p.parted()
	})
	stop(probes)
	switch {
	case err != nil:
		return nil, err
	case !last.parted():
		return s.agreement(last.Tick.Number, last.answers[0].Checksum), nil
	}
	s.noteRecording(last.Tick.Number)
	report, err := s.examine(ctx, last)
	if err != nil {
		return nil, err
	}
	return s.parting(ctx, report)
}

func (s *search) readFirstWorld() error {
	first := s.file.Header.FirstTick
	if s.file.LastTick == first {
		return errors.New("the replay holds no tick")
	}
	if first == 0 {
		return nil
	}
	k, found := s.file.KeyframeAt(first)
	if !found {
		return fmt.Errorf("the replay begins at tick %d, and lacks that keyframe", first)
	}
	at, err := s.file.Resume(k)
	s.firstWorld = at.Snapshot
	return err
}

// launch starts both builds. One of the first release is left nil. The caller must
// stop them, even after an error.
func (s *search) launch(ctx context.Context) (probes [2]*process, err error) {
	for i, build := range s.Builds {
		if probes[i], err = launch(ctx, build, s.label(i), s.Patience); err != nil {
			return probes, err
		}
	}
	for i, p := range probes {
		if err = p.greet(ctx); err == errReleased {
			p.stop()
			probes[i], err = nil, s.checkReleased(ctx, i, p)
		}
		if err != nil {
			return probes, err
		}
	}
	return probes, nil
}

func stop(probes [2]*process) {
	for _, p := range probes {
		if p != nil {
			p.stop()
		}
	}
}

// examine runs the builds again, now with an eye on each system of the tick at which
// they parted. Fresh processes play from the start, since what a game keeps outside
// its world is in no snapshot.
func (s *search) examine(ctx context.Context, first *played) (*match.Report, error) {
	report, again, err := s.trace(ctx, first.Tick.Number)
	if err == nil && report == nil && again != nil { // they parted before the tracing began
		report, again, err = s.trace(ctx, 0)
	}
	switch {
	case err != nil:
		return nil, err
	case report == nil:
		s.notef("They did not part when they were run again with their systems traced, one at a time, so no field is known. " +
			"Look for parallel systems that share data, or for a clock or a map's order.")
		return s.report(first), nil
	case again.Tick.Number != first.Tick.Number:
		s.notef("A first run parted at tick %d instead, so Step depends on something outside the world and the tick.", first.Tick.Number)
	default:
		for i := range again.answers {
			if again.answers[i].Checksum != first.answers[i].Checksum {
				s.notef("Build %c computed another world on its first run, so it depends on something outside the match.", 'A'+i)
			}
		}
	}
	return report, nil
}

// trace returns the tick at which fresh probes part, or nil, and its report if it
// was not before the tick from.
func (s *search) trace(ctx context.Context, from int64) (*match.Report, *played, error) {
	probes, err := s.launch(ctx)
	defer stop(probes)
	if err == nil && (probes[0] == nil || probes[1] == nil) {
		err = errors.New("a command started another build than it did at first")
	}
	if err != nil {
		return nil, nil, err
	}
	var before, last *played
	err = s.play(ctx, probes, from, func(p *played) bool {
		before, last = last, p
		return !p.parted()
	})
	switch {
	case err != nil || !last.parted():
		return nil, nil, err
	case !last.traced:
		return nil, last, nil
	}
	report := s.report(last)
	at := [2]moment{{0, "Init"}, {0, "Init"}}
	if before != nil {
		for i, answer := range last.answers {
			if len(answer.Systems) == 0 {
				return nil, nil, fmt.Errorf("%s did not trace tick %d", s.label(i), report.Tick)
			}
		}
		at = firstDifference(before.answers[0].Checksum, last.answers[0].Systems, last.answers[1].Systems)
		if report.Agreed, err = probes[0].world(ctx, report.Tick, 0); err != nil {
			return nil, nil, err
		}
	}
	for i, p := range probes {
		run := &report.Bisection.Runs[i]
		run.System = at[i].system
		if run.World, err = p.world(ctx, report.Tick, at[i].done); err != nil {
			return nil, nil, err
		}
		if report.Sides[i].World, err = p.world(ctx, report.Tick, len(last.answers[i].Systems)); err != nil {
			return nil, nil, err
		}
	}
	if at[0].system == probe.Outside && at[1].system == probe.Outside {
		s.notef(`"%s" is what the game does after its last system. A sim.Schedule, or calls of Tick.AfterSystem, narrow that down.`, probe.Outside)
	}
	return report, last, nil
}

// report returns that of a tick at which the builds part, without any world.
func (s *search) report(p *played) *match.Report {
	r := &match.Report{Game: s.games[0], Setup: s.file.Header.Setup, Tick: p.Tick.Number, AgreedTick: p.Tick.Number - 1, Bisection: new(match.Bisection)}
	if p.Tick.Number > s.file.Header.FirstTick {
		r.Ticks = []match.Tick{p.Tick}
	}
	for i, answer := range p.answers {
		r.Sides = append(r.Sides, match.Side{Checksum: answer.Checksum, Peers: []match.Peer{{Platform: s.platforms[i]}}})
		r.Bisection.Runs[i].Name = s.Builds[i].Name
	}
	return r
}

func (s *search) parting(ctx context.Context, report *match.Report) (*Result, error) {
	report.Bisection.Notes = s.notes
	e, err := explain.Explain(ctx, report, nil, s.Limit)
	return &Result{Explanation: e, Report: report}, err
}
