package nav_test

import (
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
)

// A lattice of pillars has many equally short paths between most cells.
func TestGoldenAGridFullOfTies(t *testing.T) {
	var g nav.Grid
	g.Reset(67, 45)
	for i := range int32(67 * 45) {
		g.SetBlocked(cell(i%67, i/67), i%67%4 == 2 && i/67%4 == 2)
	}
	r := sim.NewRand(1)
	for _, c := range []struct {
		name string
		want uint64
	}{{"jump point search", 0xf8296999ae83692}, {"A*", 0x27009d1901ebcd84}} {
		h := xxhash.New()
		for i := range int32(90) {
			h.WriteString(preview(&g, &r, 1+i%3))
		}
		if h.Sum64() != c.want {
			t.Errorf("%s: hash %#x, want %#x", c.name, h.Sum64(), c.want)
		}
		for i := range int32(67 * 5) {
			g.SetCost(cell(i%67, 20+i/67), 3)
		}
	}
}

func TestGoldenCrowd(t *testing.T) {
	s := town()
	seen := map[nav.Status]bool{}
	for tick := range 3 * townTicks {
		stepTown(&s.World, tick)
		for _, e := range s.Agents {
			seen[s.Agent(e).Status] = true
		}
	}
	if got, want := sim.Checksum(&s.World), uint64(0xde1bce0a728ce08f); got != want {
		t.Errorf("checksum %#x, want %#x", got, want)
	}
	for _, status := range []nav.Status{nav.Holding, nav.Moving, nav.Arrived, nav.Unreachable} {
		if !seen[status] {
			t.Errorf("no agent was %v, so the checksum does not cover that", status)
		}
	}
}

// A long column leaves its group lopsided, so that it moves up.
func TestGoldenAGroupMovesUp(t *testing.T) {
	s := navscene.New(70, 30)
	s.Speed = 8
	s.Send(at(52, 15), s.Block(2, 12, 40, 240)...)
	wait(s, 12)
	if got, want := sim.Checksum(&s.World), uint64(0x9386a7c642d6285d); got != want {
		t.Errorf("checksum %#x, want %#x", got, want)
	}
}
