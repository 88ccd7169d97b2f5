package sim

import (
	"reflect"

	"github.com/lockstep/lockstep/internal/world/observe"
)

// stepObserved is a traced Step that simtest watches.
func (s *Schedule[W, I]) stepObserved(o observe.Observer, w *W, t *Tick[I]) {
	for _, group := range s.groups {
		var enabled []*System[W, I]
		for i := range group {
			o.Declare(group[i].Name)
			if group[i].enabled(w) {
				enabled = append(enabled, &group[i])
			}
		}
		for _, system := range enabled {
			if !system.Parallel {
				system.run(w, t)
				continue
			}
			declared := observe.System{Name: system.Name, Reads: system.Reads, Writes: system.Writes, World: reflect.ValueOf(w).Elem()}
			o.Parallel(declared, func() { system.Run(w, t) })
			t.AfterSystem(system.Name)
		}
	}
}
