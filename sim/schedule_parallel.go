package sim

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// groupRun is one run of a group of parallel systems.
type groupRun[W any, I comparable] struct {
	world   *W
	tick    *Tick[I]
	jobs    []systemJob[W, I]
	claimed atomic.Int32
	helpers sync.WaitGroup
	help    func() // made once, so that starting a goroutine allocates nothing
}

type systemJob[W any, I comparable] struct {
	system *System[W, I]
	failed *systemPanic
}

func (s *Schedule[W, I]) runGroup(group []System[W, I], w *W, t *Tick[I]) {
	r := s.takeRun()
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

func (s *Schedule[W, I]) takeRun() *groupRun[W, I] {
	r := s.runs.Get()
	if r.help == nil {
		r.help = func() {
			defer r.helpers.Done()
			r.work()
		}
	}
	return r
}

// runTogether leaves no goroutine behind, even when it panics.
func (r *groupRun[W, I]) runTogether(w *W, t *Tick[I]) {
	r.world, r.tick = w, t
	r.claimed.Store(0)
	for range min(len(r.jobs), runtime.GOMAXPROCS(0)) - 1 { //lockstep:ignore any number of helpers gives the same world
		r.helpers.Add(1)
		go r.help() //lockstep:ignore the systems of a group share nothing that they write
	}
	r.work()
	r.helpers.Wait()
	r.world, r.tick = nil, nil
	for _, job := range r.jobs {
		if job.failed != nil {
			panic(job.failed)
		}
	}
}

func (r *groupRun[W, I]) work() {
	for i := int(r.claimed.Add(1)); i <= len(r.jobs); i = int(r.claimed.Add(1)) {
		r.jobs[i-1].run(r.world, r.tick)
	}
}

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
