package replays_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

type World struct{ Total int64 }

type Input struct{ Add int8 }

var Game = sim.Game[World, Input]{
	Name: "tally", Version: "1", TickRate: 60,
	Step: func(w *World, t *sim.Tick[Input]) { w.Total += int64(t.Players[0].Input.Add) },
}

// record returns the replay of a match in which the player adds 2 on each tick.
func record(ticks int64) []byte {
	var file bytes.Buffer
	writer, err := replays.NewWriter(&file, Game, sim.Match{Slots: 1})
	if err != nil {
		log.Fatal(err)
	}
	var world World
	tick := sim.Tick[Input]{Players: []sim.Player[Input]{{Present: true, Input: Input{Add: 2}}}}
	for tick.Number = 1; tick.Number <= ticks; tick.Number++ {
		Game.Step(&world, &tick)
		if err := writer.Write(&tick, &world); err != nil {
			log.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}
	return file.Bytes()
}

func open(data []byte) *replays.File {
	file, err := replays.NewFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		log.Fatal(err)
	}
	return file
}

func ExampleWriter() {
	var file bytes.Buffer
	writer, err := replays.NewWriter(&file, Game, sim.Match{Slots: 1})
	if err != nil {
		log.Fatal(err)
	}
	var world World
	tick := sim.Tick[Input]{Number: 1, Players: []sim.Player[Input]{{Present: true, Input: Input{Add: 5}}}}
	Game.Step(&world, &tick)
	fmt.Println(writer.Write(&tick, &world), writer.Close())
	fmt.Println("last tick:", open(file.Bytes()).Info().LastTick)
	// Output:
	// <nil> <nil>
	// last tick: 1
}

func ExampleVerify() {
	result, err := replays.Verify(context.Background(), bytes.NewReader(record(600)), Game)
	fmt.Println(result.Compared, "ticks match; error:", err)

	newer := Game
	newer.Version = "2"
	_, err = replays.Verify(context.Background(), bytes.NewReader(record(600)), newer)
	fmt.Println(err)
	// Output:
	// 600 ticks match; error: <nil>
	// recorded with version "1" of "tally", not version "2"
}

func ExampleResult() {
	data := record(600)
	result, err := replays.Verify(context.Background(), bytes.NewReader(data[:len(data)-100]), Game)
	fmt.Println(result.LastTick, result.Cut, err)
	// Output: 540 true <nil>
}

func ExampleMismatchError() {
	capped := Game
	capped.Step = func(w *World, t *sim.Tick[Input]) {
		Game.Step(w, t)
		w.Total = min(w.Total, 100)
	}
	_, err := replays.Verify(context.Background(), bytes.NewReader(record(600)), capped)
	if mismatch, ok := errors.AsType[*replays.MismatchError](err); ok {
		fmt.Println("the change shows on tick", mismatch.Tick)
	}
	// Output: the change shows on tick 51
}

func ExampleOpen() {
	file, err := replays.Open("testdata/tally.replay")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Println(file.Info().LastTick)
	// Output: 10
}

func ExampleFile() {
	data := record(90)
	file, err := replays.NewFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Info().Game)
	// Output: tally
}

func ExampleInfo() {
	info := open(record(4000)).Info()
	fmt.Println(info.Game, info.Version, info.FirstTick, info.LastTick, info.Keyframes, info.Cut)
	// Output: tally 1 0 4000 [1800 3600] false
}

func ExamplePlayer() {
	player, err := replays.NewPlayer(open(record(4000)), Game)
	if err != nil {
		log.Fatal(err)
	}
	if err := player.SeekTick(context.Background(), 3998); err != nil {
		log.Fatal(err)
	}
	for player.Step() == nil {
		previous, current := player.Worlds()
		fmt.Println(player.Tick(), previous.Total, current.Total)
	}
	// Output:
	// 3999 7996 7998
	// 4000 7998 8000
}

func readReport() *replays.Report {
	data, err := os.ReadFile("testdata/tally.desync")
	if err != nil {
		log.Fatal(err)
	}
	report, err := replays.ReadReport(bytes.NewReader(data))
	if err != nil {
		log.Fatal(err)
	}
	return report
}

func ExampleReport() {
	report := readReport()
	fmt.Println(report.Game, "parted on tick", report.Tick, "into", len(report.Sides), "sides; settled:", report.Settled)
	// Output: tally parted on tick 10 into 2 sides; settled: true
}

func ExampleSide() {
	for _, side := range readReport().Sides {
		var world World
		if err := sim.Decode(&world, side.Snapshot); err != nil {
			log.Fatal(err)
		}
		fmt.Println(side.Slots, side.Referee, world.Total)
	}
	// Output:
	// [] true 20
	// [0] false 21
}
