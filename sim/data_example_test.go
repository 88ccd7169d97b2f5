package sim_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// mapFiles stands for an embed.FS or an os.Root.
var mapFiles = fstest.MapFS{"maps/yard.txt": {Data: []byte("..#.\r\n....\r\n")}}

type Level struct{ Rows []string }

var levels = sim.NewLoader(func(settings []byte) (*Level, uint64, error) {
	text, err := fs.ReadFile(mapFiles, "maps/"+string(settings)+".txt")
	if err != nil {
		return nil, 0, err
	}
	level := &Level{Rows: strings.Fields(string(text))}
	hash, err := sim.HashData(level)
	return level, hash, err
})

func ExampleLoader() {
	type World struct{ X int32 }
	game := sim.Game[World, bool]{
		Name: "walk", Version: "1", TickRate: 60,
		Load: levels.Load,
		Step: func(w *World, t *sim.Tick[bool]) {
			level := levels.From(t.Data)
			if strings.HasPrefix(level.Rows[0][w.X+1:], ".") {
				w.X++
			}
		},
	}

	// A client or a server does this for each match.
	s, err := rollback.New(game, sim.Match{Slots: 1, Settings: []byte("yard")}, rollback.Config{Window: 8})
	if err != nil {
		panic(err)
	}
	s.Confirm(&sim.Tick[bool]{Number: 1, Players: make([]sim.Player[bool], 1)})
	s.Advance(5)
	_, w := s.Worlds()
	fmt.Println("the wall stops the walk at", w.X)

	_, err = rollback.New(game, sim.Match{Slots: 1, Settings: []byte("moon")}, rollback.Config{})
	fmt.Println(err)
	// Output:
	// the wall stops the walk at 1
	// loading the game's data: open maps/moon.txt: file does not exist
}

func ExampleData() {
	data, err := levels.Load([]byte("yard"))
	if err != nil {
		panic(err)
	}
	tick := &sim.Tick[bool]{Number: 1, Data: data}
	fmt.Println(levels.From(tick.Data).Rows, data.Hash != 0)
	// Output: [..#. ....] true
}

func ExampleHashData() {
	type Unit struct {
		Name  string
		Speed float32
	}
	type Rules struct{ Units []Unit }
	_, err := sim.HashData(Rules{})
	fmt.Println(err)
	// Output: Rules.Units[].Speed is float32; use fixed.Real
}

func ExampleProfile() {
	type World struct{ Names [2][8]byte }
	seat := func(w *World, slot int, p sim.Profile) {
		w.Names[slot] = [8]byte{}
		copy(w.Names[slot][:], p.Claimed)
	}
	game := sim.Game[World, bool]{
		Name: "names", Version: "1", TickRate: 60,
		Init: func(w *World, m sim.Match) {
			for slot := range min(m.Slots, len(w.Names)) {
				seat(w, slot, m.Profile(slot))
			}
		},
		Step: func(w *World, t *sim.Tick[bool]) {
			for slot := range min(len(t.Players), len(w.Names)) {
				if t.Players[slot].Change == sim.Left {
					seat(w, slot, sim.Profile{})
				}
				if p := t.Profile(slot); p != (sim.Profile{}) {
					seat(w, slot, p)
				}
			}
		},
	}
	var w World
	game.Init(&w, sim.Match{Slots: 2, Profiles: []sim.Profile{{Claimed: "Ada"}, {}}})
	game.Step(&w, &sim.Tick[bool]{
		Number:   1,
		Players:  []sim.Player[bool]{{Present: true, Change: sim.Joined}, {Present: true, Change: sim.Joined}},
		Profiles: []sim.Profile{{}, {Claimed: "Bob"}},
	})
	fmt.Printf("%.3s and %.3s\n", w.Names[0], w.Names[1])
	// Output: Ada and Bob
}
