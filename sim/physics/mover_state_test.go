package physics

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

func TestMoverStateIsValidated(t *testing.T) {
	var entities ecs.Entities
	e, other, huge := entities.Spawn(), entities.Spawn(), fixed.Vector2{Y: fixed.MinReal}
	for _, c := range []struct {
		e    ecs.Entity
		m    mover
		want string
	}{
		{other, mover{}, "no body"},
		{e, mover{MaxSlope: fixed.Turn / 4}, "MaxSlope"},
		{e, mover{StepHeight: -1}, "StepHeight"},
		{e, mover{carried: huge}, "speed"},
		{e, mover{footing: footing{conveyor: fixed.MinReal}}, "speed"},
		{e, mover{Wall: huge}, "normal"},
		{e, mover{footing: footing{Normal: huge}}, "normal"},
		{e, mover{position: huge}, "position"},
		{e, mover{footing: footing{point: huge}}, "position"},
		{e, mover{footing: footing{position: huge}}, "position"},
	} {
		var s Scene
		if err := s.Add(e, Body{}, Circle(fixed.One)); err != nil {
			t.Fatal(err)
		}
		s.movers.Put(c.e, c.m)
		if err := s.validate(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v, want an error about %s", c.m, err, c.want)
		}
	}
}
