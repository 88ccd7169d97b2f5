package laps

import "time"

// Steps times a game's steps, and the systems in them. The zero value is ready.
type Steps struct {
	whole   Series
	systems []*system // in the order in which they first ran
	byName  map[string]*system
	after   func(name string)

	begun, lapped time.Time
}

type system struct {
	Series
	name  string
	ran   bool          // in this step
	spent time.Duration // a system may run several times in one
}

// Begin starts a step, and returns what to call after each of its systems. A step
// that never ends, as after a panic, is not counted.
func (s *Steps) Begin() (afterSystem func(name string)) {
	if s.after == nil {
		s.byName, s.after = map[string]*system{}, s.lap
	}
	for _, system := range s.systems {
		system.ran, system.spent = false, 0
	}
	s.begun = time.Now()
	s.lapped = s.begun
	return s.after
}

func (s *Steps) lap(name string) {
	spent := time.Since(s.lapped)
	s.lapped = s.lapped.Add(spent)
	done := s.byName[name]
	if done == nil {
		done = &system{name: name}
		s.byName[name], s.systems = done, append(s.systems, done)
	}
	done.ran, done.spent = true, done.spent+spent
}

// End counts the step as one of this tick.
func (s *Steps) End(tick int64) {
	s.whole.Add(time.Since(s.begun), tick)
	for _, system := range s.systems {
		if system.ran {
			system.Add(system.spent, tick)
		}
	}
}

// Timings returns that of the whole step, and those of its systems.
func (s *Steps) Timings() (step Timing, systems []Timing) {
	systems = []Timing{}
	for _, system := range s.systems {
		systems = append(systems, system.Timing(system.name))
	}
	return s.whole.Timing("Step"), systems
}
