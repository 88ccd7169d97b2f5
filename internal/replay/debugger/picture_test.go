package debugger

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/physics"
)

func (v visitor) picture(query string) (head pictureHead, spots, shapes []float32, cells []byte) {
	b := v.post("picture", query)
	end := 4 + binary.LittleEndian.Uint32(b)
	rt.Check(v.t, json.Unmarshal(b[4:end], &head))
	floats := make([]float32, 8*head.Spots+head.Shapes)
	n, err := binary.Decode(b[end:], binary.LittleEndian, floats)
	rt.Check(v.t, err)
	return head, floats[:8*head.Spots], floats[8*head.Spots:], b[int(end)+n:]
}

func TestTransformsAreDrawnWithTheirParents(t *testing.T) {
	v := serve(t, OfReplays(t.Context(), sideOf(t, rt.Game, rt.Recording{Last: 9}.Of(t, rt.Game))))
	for query, x := range map[string]float32{`{"tick":8}`: 2, `{"tick":8,"system":3}`: 1.75} { // before "propagate"
		head, spots, _, _ := v.picture(query)
		y := spots[1]
		if want := []float32{x, y, 0, 0, -1, 0, 0, -1, x + 5, y, 0, 0, -1, 1, 0, 0}; head.Spots != 20 || !slices.Equal(spots[:16], want) {
			t.Errorf("%s: %d spots begin with %v, want %v", query, head.Spots, spots[:16], want)
		}
	}
}

type yard struct {
	Entities ecs.Entities
	Looks    ecs.Column[struct {
		Team   int8
		Radius fixed.Real
	}]
	Scene  physics.Scene
	Ground nav.Grid
	Crowd  nav.Crowd
}

func TestShapesTerrainGridsAndAgentsAreDrawnWithoutTheGamesHelp(t *testing.T) {
	at := func(x, y int) fixed.Vector2 { return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }
	terrain, err := physics.NewTerrain(1, physics.Circle(2*fixed.One).At(at(100, 0)))
	rt.Check(t, err)
	g := sim.Game[yard, rt.Input]{
		Name: "yard", Version: "1", TickRate: 60,
		Init: func(w *yard, _ sim.Match) {
			w.Scene.Gravity.Y = -fixed.One
			ball, walker := w.Entities.Spawn(), w.Entities.Spawn()
			rt.Check(t, w.Scene.Add(ball, physics.Body{Kind: physics.Kinematic, Position: at(-3, 4), NoSleep: true}, physics.Circle(fixed.One)))
			rt.Check(t, w.Crowd.Add(walker, nav.Agent{Position: at(1, 1), Radius: fixed.Half}))
			w.Looks.Put(ball, struct {
				Team   int8
				Radius fixed.Real
			}{2, 3 * fixed.One})
			w.Ground.Reset(3, 2)
			w.Ground.SetBlocked(nav.Cell{X: 2}, true)
			w.Ground.SetCost(nav.Cell{Y: 1}, 7)
		},
		Step: func(w *yard, t *sim.Tick[rt.Input]) {
			w.Scene.Attach(terrain)
			w.Scene.Step(nil, 60)
			if t.AfterSystem != nil {
				t.AfterSystem("physics")
			}
		},
	}
	v := serve(t, OfReplays(t.Context(), sideOf(t, g, rt.Play(t, g, match.Setup{Slots: 1}, 100, func(*yard, *sim.Tick[rt.Input]) {}))))
	colour := ask[overview](v, "overview", "{}").Colour
	head, spots, shapes, cells := v.picture(`{"tick":90,"system":1,"colour":"` + colour + `"}`)
	const want = "[-3 4 NaN 3 2 0 0 -1 1 1 NaN 0.5 -1 1 0 -1] [-1 0 2 2 1 100 0 0 0 0 1 1 -3 4] [1 1 0 7 1 1]"
	if got := fmt.Sprint(spots, shapes, cells); got != want || !head.Up {
		t.Errorf("%+v\n got %s\nwant %s", head, got, want)
	}
	head, _, shapes, cells = v.picture(`{"tick":91,"within":[-9,-9,9,9],"grids":["` + head.Grids[0].Hash + `"]}`)
	if len(shapes) != 7 || len(cells) != 0 || len(head.Grids) != 1 {
		t.Errorf("what is far or known was sent: %+v, %v, %v", head, shapes, cells)
	}
}
