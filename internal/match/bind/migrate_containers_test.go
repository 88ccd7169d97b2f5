package bind_test

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type (
	stopV1 struct {
		X, Y int16
		Name ecs.Text
	}
	stopV2 struct {
		Name ecs.Text
		Y    int16
		Wait uint8
		X    int64
	}
	railway[Stop comparable] struct {
		Entities ecs.Entities
		Routes   ecs.Lists[Stop]
		Next     ecs.Map[Stop, Stop]
	}
)

// newRailway leaves gaps between the lists, and entries out of their first order.
func newRailway[Stop comparable](stop func(x, y int16, name ecs.Text) Stop) *railway[Stop] {
	w := new(railway[Stop])
	trains := []ecs.Entity{w.Entities.Spawn(), w.Entities.Spawn(), w.Entities.Spawn()}
	for i := range int16(20) {
		w.Routes.Append(trains[i%3], stop(i, -i, ecs.NewText("halt")))
		w.Next.Put(stop(i, -i, ecs.Text{}), stop(-i, 7, ecs.NewText("Zoë")))
	}
	w.Routes.Delete(trains[0], 0)
	sim.Despawn(w, trains[1])
	w.Next.Delete(stop(3, -3, ecs.Text{}))
	return w
}

func TestItemsKeysAndValuesGainAndSwapFields(t *testing.T) {
	old := newRailway(func(x, y int16, name ecs.Text) stopV1 { return stopV1{x, y, name} })
	arrives(t, old, newRailway(func(x, y int16, name ecs.Text) stopV2 { return stopV2{Name: name, Y: y, X: int64(x)} }))

	loaded := must(into[railway[stopV2]](old))
	if next, ok := loaded.Next.Get(stopV2{X: 5, Y: -5}); !ok || next != (stopV2{Name: ecs.NewText("Zoë"), Y: 7, X: -5}) {
		t.Errorf("today's key finds %v, %v", next, ok)
	}
}

func TestKeysThatBecomeEqualRefuseASave(t *testing.T) {
	old := newRailway(func(x, y int16, name ecs.Text) stopV1 { return stopV1{x, y, name} })
	_, err := into[railway[struct{ Name ecs.Text }]](old)
	says(t, err, "railway.Next has keys that cannot hold all that its saved keys did")
}

func TestASetGainsValues(t *testing.T) {
	var old struct{ Seen ecs.Map[int8, struct{}] }
	var want struct {
		Seen ecs.Map[int8, struct{ At int64 }]
	}
	old.Seen.Put(4, struct{}{})
	want.Seen.Put(4, struct{ At int64 }{})
	arrives(t, &old, &want)
}

func TestContainersAreRefusedByTheirNames(t *testing.T) {
	says(t, refusal[struct{ F [64]byte }, struct{ F ecs.Text }](), "World.F is ecs.Text, and was saved as [64]uint8")
	says(t, refusal[struct{ F ecs.Map[int8, int8] }, struct{ F ecs.Lists[int8] }](), "World.F is ecs.Lists, and was saved as ecs.Map")
}
