package simtest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

const shrinkTime = 10 * time.Second

// shrunk is a failure with the script that leads to it.
type shrunk struct {
	cause error
	text  string
}

func (s *shrunk) Error() string { return brief(s.cause) + "\n" + s.text }
func (s *shrunk) Unwrap() error { return s.cause }

// shrink returns the failure of the smallest part of p that it finds to fail.
func (t *trial[W, I]) shrink(p plot, failure error) error {
	if p.ticks == 0 || errors.Is(failure, errNoAnswer) {
		return failure
	}
	s := &shrinker{slots: t.script.Match.Slots, deadline: time.Now().Add(shrinkTime)}
	s.play = func(p plot) (int64, error) {
		ticks, err := t.play(t.instance(), t.scriptOf(p), tookProcess(failure))
		return int64(len(ticks)), err
	}
	// Most panics need no check to be seen, and a bare match is many times quicker.
	if _, err := t.playBare(p); isPanic(failure) && isPanic(err) {
		s.play = t.playBare
	}
	if !s.try(p) {
		return &shrunk{failure, fmt.Sprintf("The match of seed %d did not fail when it was played again, so it was not shrunk.", t.script.Match.Seed)}
	}
	s.run()
	// This is the run that the source stands for.
	if _, err := t.play(t.instance(), t.scriptOf(s.best), true); err != nil {
		s.failure = err
	}
	return &shrunk{s.failure, "This script fails so:\n\n" + t.source(s.best, tookProcess(s.failure))}
}

// playBare plays p with no checks, and returns the number of ticks that it began.
func (t *trial[W, I]) playBare(p plot) (ticks int64, err error) {
	s := t.scriptOf(p)
	runner, director, err := prepare(t.instance(), &s)
	if err != nil {
		return 0, err
	}
	w, err := runner.Start(bind.Setup(s.Match))
	for err == nil {
		tick, _ := director.next(w) // a plot makes no invalid tick
		if tick == nil {
			break
		}
		ticks, err = tick.Number, w.Step(tick, nil)
	}
	return ticks, err
}

// shrinker makes a failing plot smaller for as long as it fails.
type shrinker struct {
	play     func(plot) (ticks int64, err error)
	slots    int
	deadline time.Time

	best    plot
	failure error
	gains   int
}

// try makes p the best plot if it fails.
func (s *shrinker) try(p plot) bool {
	if s.failure != nil && s.late() {
		return false
	}
	p = p.possible(s.slots)
	ticks, err := s.play(p)
	if err == nil || ticks == 0 {
		return false
	}
	s.best, s.failure = plot{ticks, p.events}.possible(s.slots), err
	s.gains++
	return true
}

func (s *shrinker) late() bool { return time.Now().After(s.deadline) }

func (s *shrinker) run() {
	for before := 0; before != s.gains; {
		before = s.gains
		s.dropEvents()
		s.dropTicks()
		for i := 0; i < len(s.best.events) && !s.late(); i++ {
			s.simplify(i)
		}
	}
}

// cut offers drop ever shorter runs of a list, whose length changes when drop succeeds.
func (s *shrinker) cut(length func() int, drop func(from, to int) bool) {
	for size := length(); size > 0; size /= 2 {
		for from := 0; from < length() && !s.late(); {
			if !drop(from, min(from+size, length())) {
				from += size
			}
		}
	}
}

func (s *shrinker) dropEvents() {
	s.cut(func() int { return len(s.best.events) }, func(from, to int) bool {
		return s.try(plot{s.best.ticks, slices.Delete(slices.Clone(s.best.events), from, to)})
	})
}

// dropTicks removes ticks on which nothing happens, and moves the rest up.
func (s *shrinker) dropTicks() {
	s.cut(func() int { return int(s.best.ticks) - 1 }, func(from, to int) bool {
		p := plot{s.best.ticks - int64(to-from), slices.Clone(s.best.events)}
		for i, e := range p.events {
			if e.tick > int64(to) {
				p.events[i].tick -= int64(to - from)
			} else if e.tick > int64(from) {
				return false
			}
		}
		return s.try(p)
	})
}

// simplify shortens the command of event i, and lowers what it can of its bytes.
func (s *shrinker) simplify(i int) {
	current := func() event {
		if i < len(s.best.events) { // the failure may have moved before it
			return s.best.events[i]
		}
		return event{}
	}
	change := func(edit func(*event)) bool {
		p := plot{s.best.ticks, slices.Clone(s.best.events)}
		p.events[i].data = bytes.Clone(p.events[i].data)
		edit(&p.events[i])
		return s.try(p)
	}
	if current().profile != (sim.Profile{}) {
		change(func(e *event) { e.profile = sim.Profile{} })
	}
	if current().kind == commandEvent {
		s.cut(func() int { return len(current().data) }, func(from, to int) bool {
			return change(func(e *event) { e.data = slices.Delete(e.data, from, to) })
		})
	}
	for at := 0; at < len(current().data) && !s.late(); at++ {
		for _, lower := range [...]byte{0, 1, 2, 4, 8, 16, 32, 64, 128} {
			if lower >= current().data[at] || change(func(e *event) { e.data[at] = lower }) {
				break
			}
		}
	}
}
