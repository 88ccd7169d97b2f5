package replays_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Duel struct {
	Fired int32
	Shots ecs.Events[int32]
}

func Shots(w *Duel) *ecs.Events[int32] { return &w.Shots }

var duel = sim.Game[Duel, bool]{
	Name: "duel", Version: "1", TickRate: 60,
	Step: func(w *Duel, t *sim.Tick[bool]) {
		w.Shots.Advance()
		if t.Players[0].Input {
			w.Fired++
			w.Shots.Send(w.Fired)
		}
	},
}

// fakeClient stands in for a client.Client, whose Watch is the same.
type fakeClient struct{ *rollback.Session[Duel, bool] }

func connect() fakeClient {
	s, err := rollback.New(duel, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 4})
	check(err)
	return fakeClient{s}
}

// run lets some ticks of the match pass. Every hundredth has a shot.
func (c fakeClient) run(ticks int) {
	for range ticks {
		n := c.Confirmed() + 1
		check(c.Confirm(&sim.Tick[bool]{Number: n, Players: []sim.Player[bool]{{Present: true, Input: n%100 == 0}}}))
		_, err := c.Advance(n + 4)
		check(err)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// show serves a replay and a past alike.
func show(player *replays.Player[Duel, bool]) {
	previous, current := player.Worlds()
	for _, shot := range replays.AppendEffects(nil, player, Shots) {
		fmt.Println("tick", player.Tick(), "shot", shot, "trigger", player.Inputs().Players[0].Input)
		fmt.Println("draw from", previous.Fired, "to", current.Fired)
	}
}

// A kill-cam shows the last two seconds while the match goes on.
func ExamplePast() {
	ctx, c := context.Background(), connect()
	past, err := replays.NewPast(duel, replays.PastConfig{Keep: 5 * time.Second})
	check(err)
	c.Watch(past)
	cam := past.NewPlayer()

	c.run(1000) // the player dies

	_, death := cam.Span()
	check(cam.SeekTick(ctx, death-2*60))
	for cam.Tick() < death {
		c.run(1)
		check(cam.Step())
		show(cam)
	}
	// Output:
	// tick 900 shot 9 trigger true
	// draw from 8 to 9
	// tick 1000 shot 10 trigger true
	// draw from 9 to 10
}

// A spectator pauses, rewinds, and catches up at three times the speed.
func ExamplePastConfig() {
	ctx, c := context.Background(), connect()
	past, err := replays.NewPast(duel, replays.PastConfig{Keep: time.Hour})
	check(err)
	c.Watch(past)
	viewer := past.NewPlayer()
	c.run(600)

	_, live := viewer.Span()
	check(viewer.SeekTick(ctx, live)) // pause
	c.run(300)
	for range 100 { // rewind
		c.run(1)
		check(viewer.StepBack())
	}
	fmt.Println("at", viewer.Tick(), "of", c.Verified())
	for viewer.Tick() < live { // catch up
		c.run(1)
		check(viewer.SeekTick(ctx, viewer.Tick()+3))
		_, live = viewer.Span()
	}
	fmt.Println("live again at", viewer.Tick())
	// Output:
	// at 500 of 1000
	// live again at 1250
}

func ExamplePlayer_StepBack() {
	player, err := replays.NewPlayer(open(record(3)), Game)
	check(err)
	check(player.SeekTick(context.Background(), 3))
	for err == nil {
		_, current := player.Worlds()
		fmt.Println(player.Tick(), current.Total, player.Inputs() != nil)
		err = player.StepBack()
	}
	fmt.Println(err == io.EOF)
	// Output:
	// 3 6 true
	// 2 4 true
	// 1 2 true
	// 0 0 false
	// true
}
