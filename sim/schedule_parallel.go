package sim

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/lockstep/lockstep/internal/base/crew"
)

// groupRun is one run of a group of parallel systems.
type groupRun[W any, I comparable] struct {
	world *W
	tick  *Tick[I]
	jobs  []systemJob[W, I]
	crew  crew.Crew
}

type systemJob[W any, I comparable] struct {
	system *System[W, I]
	failed *systemPanic
}

func (s *Schedule[W, I]) runGroup(group []System[W, I], w *W, t *Tick[I]) {
	r := s.runs.Get()
	r.jobs = r.jobs[:0]
	for i := range group {
		if group[i].enabled(w) {
			r.jobs = append(r.jobs, systemJob[W, I]{system: &group[i]})
		}
	}
	if t.AfterSystem != nil {
		for _, job := range r.jobs {
			job.system.run(w, t)
		}
	} else {
		r.runTogether(w, t)
	}
	s.runs.Put(r)
}

// runTogether leaves no goroutine behind, even when it panics.
func (r *groupRun[W, I]) runTogether(w *W, t *Tick[I]) {
	r.world, r.tick = w, t
	r.crew.Run(r, len(r.jobs), len(r.jobs))
	r.world, r.tick = nil, nil
	for _, job := range r.jobs {
		if job.failed != nil {
			panic(job.failed)
		}
	}
}

// Do runs one system of the group, for the crew.
func (r *groupRun[W, I]) Do(task int) { r.jobs[task].run(r.world, r.tick) }

func (j *systemJob[W, I]) run(w *W, t *Tick[I]) {
	defer func() {
		if value := recover(); value != nil {
			j.failed = &systemPanic{j.system.Name, panicSite(), value}
		}
	}()
	j.system.Run(w, t)
}

// systemPanic carries a panic to the goroutine that called Step, whose own
// stack does not show where it happened.
type systemPanic struct {
	system, site string
	value        any
}

func (p *systemPanic) Error() string {
	return fmt.Sprintf("%v (in parallel system %q, at %s)", p.value, p.system, p.site)
}

func (p *systemPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

// panicSite returns the innermost frames of the system that is panicking. It
// must be called by the deferred function itself.
func panicSite() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	var sites []string
	for more := true; more && len(sites) < 6; {
		var f runtime.Frame
		f, more = frames.Next()
		if strings.Contains(f.Function, ".(*systemJob[") {
			break
		}
		if !strings.HasPrefix(f.Function, "runtime.") {
			sites = append(sites, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
	}
	return strings.Join(sites, " from ")
}
