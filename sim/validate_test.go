package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type holder[T any] struct{ Field T }

func validateField[T any]() error { return sim.Validate[holder[T]]() }

func gameWith[I comparable]() sim.Game[busyWorld, I] {
	return sim.Game[busyWorld, I]{Name: "g", Version: "1", TickRate: 60, Step: func(*busyWorld, *sim.Tick[I]) {}}
}

func TestValidateNamesTheFieldAndTheRemedy(t *testing.T) {
	game := func(change func(g *sim.Game[busyWorld, int8])) error {
		g := gameWith[int8]()
		change(&g)
		return g.Validate()
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{validateField[ecs.Column[struct{ speed float32 }]](), "holder.Field.speed is float32; use fixed.Real"},
		{validateField[[3]int](), "holder.Field[] is int; use int32 or int64"},
		{validateField[uint](), "is uint; use uint32"},
		{validateField[*int32](), "is *int32; hold the value"},
		{validateField[map[int8]int8](), "use an ecs.Column"},
		{validateField[[]byte](), "use an ecs.List"},
		{validateField[string](), "is string; use a byte array"},
		{validateField[error](), "is error; use a number"},
		{validateField[func()](), "is func(); use a number"},
		{validateField[time.Time](), "is time.Time; count ticks"},
		{validateField[struct{ _ *int8 }](), "holder.Field._ is *int8"},
		{validateField[struct{ _ ecs.List[int8] }](), "holder.Field._ holds a container"},
		{sim.Validate[*busyWorld](), "the pointer *sim_test.busyWorld; use sim_test.busyWorld"},
		{validateField[ecs.Events[ecs.List[int8]]](), "holder.Field has a container in each row"},
		{validateField[[9000]ecs.List[int8]](), "holder.Field is too large"},
		{validateField[ecs.List[holder[ecs.Cache[int]]]](), "holder.Field has a cache in each row"},
		{validateField[[9000]ecs.Cache[int]](), "holder has more than 8192 caches"},
		{validateField[ecs.Mirror[int8]](), "holder.Field is an ecs.Mirror; keep it in the value of an ecs.Cache"},
		{gameWith[holder[ecs.Cache[int]]]().Validate(), "holder holds a cache; put it in the world"},
		{gameWith[[33]byte]().Validate(), "Input has 33 bytes, and the limit is 32"},
		{gameWith[struct{ Aim float64 }]().Validate(), "Input.Aim is float64"},
		{game(func(g *sim.Game[busyWorld, int8]) { g.Name = "" }), "Game.Name"},
		{game(func(g *sim.Game[busyWorld, int8]) { g.Version = "1\n" }), `Game.Version is "1\n"`},
		{game(func(g *sim.Game[busyWorld, int8]) { g.TickRate = 0 }), "Game.TickRate is 0"},
		{game(func(g *sim.Game[busyWorld, int8]) { g.Step = nil }), "Game.Step is nil"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
	for _, err := range []error{gameWith[[32]byte]().Validate(), gameWith[struct{}]().Validate(), validateField[time.Duration]()} {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestChecksumOfAnInvalidWorldPanicsWithTheField(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "holder.Field is float64") {
			t.Errorf("panic %q", got)
		}
	}()
	sim.Checksum(&holder[float64]{})
}
