package nav_test

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/transform"
)

type World struct {
	Entities ecs.Entities
	Space    transform.Space2
	Grid     nav.Grid
	Crowd    nav.Crowd
}

// walled returns a world with a wall that leaves three cells free at its end.
func walled() *World {
	w := new(World)
	w.Grid.Reset(20, 10)
	for y := range int32(7) {
		w.Grid.SetBlocked(nav.Cell{X: 10, Y: y}, true)
	}
	return w
}

func ExampleGrid() {
	w := walled()
	path, ok := w.Grid.AppendPath(nil, nav.Cell{X: 2, Y: 4}, nav.Cell{X: 17, Y: 4})
	fmt.Println(path, ok)
	// Output: [{2 4} {5 7} {11 7} {14 4} {17 4}] true
}

func ExampleQuery() {
	w := walled()
	q := nav.Query{From: nav.Cell{X: 2, Y: 4}, To: nav.Cell{X: 10, Y: 1}, Size: 3, Straight: true}
	q.To, _ = w.Grid.Nearest(q.From, q.To, q.Size) // the click was on the wall
	fmt.Println(w.Grid.Search(nil, q, nil))
	// Output: [{2 4} {8 1}] Found
}

func ExampleField() {
	w := walled()
	var budget nav.Budget // in a game, both are in the world
	field := nav.Field{Goal: nav.Cell{X: 17, Y: 4}}
	for range 2 {
		budget.Refill(150)
		fmt.Println(w.Grid.Flow(&field, nav.Cell{X: 9, Y: 4}, &budget))
	}
	// Output:
	// {9 4} Deferred
	// {9 5} Found
}

func ExampleBudget() {
	w := walled()
	var budget nav.Budget
	budget.Refill(1)
	for range 2 {
		_, result := w.Grid.Search(nil, nav.Query{To: nav.Cell{X: 17}}, &budget)
		fmt.Println(result, budget.Left() < 0)
	}
	// Output:
	// Found true
	// Deferred true
}

func ExampleCrowd() {
	const tickRate = 20
	w := walled()
	e := w.Entities.Spawn()
	err := w.Crowd.Add(e, nav.Agent{Position: nav.Cell{X: 2, Y: 4}.Center(), Radius: fixed.Half, Speed: 4 * fixed.One})
	if err != nil {
		panic(err)
	}
	w.Crowd.MoveTo(e, nav.Cell{X: 17, Y: 4}.Center())

	for range 5 * tickRate {
		w.Crowd.Step(&w.Grid, &w.Space, tickRate) // once in the game's Step
	}
	agent, _ := w.Crowd.Agent(e)
	fmt.Println(agent.Status, nav.CellAt(agent.Position))
	// Output: Arrived {17 4}
}
