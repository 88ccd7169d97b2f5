package simtest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type Lobby struct{ LastID int32 }

var nextID int32 // a fault: this is outside the world

func ExampleSync() {
	game := sim.Game[Lobby, bool]{
		Name: "lobby", Version: "1", TickRate: 60,
		Step: func(w *Lobby, t *sim.Tick[bool]) {
			nextID++
			w.LastID = nextID
		},
	}
	script := simtest.Script[Lobby, bool]{Match: sim.Match{Slots: 2}, Ticks: 600}
	fmt.Println(simtest.Sync(game, script))
	// Output:
	// tick 1: system "Step" gave another result on a decoded copy of the same world:
	// 	LastID: 1 != 2
}

var lobby = sim.Game[Lobby, bool]{
	Name: "lobby", Version: "1", TickRate: 60,
	Step: func(w *Lobby, t *sim.Tick[bool]) { w.LastID += int32(len(t.Commands)) },
}

func ExampleScript() {
	script := simtest.Script[Lobby, bool]{
		Match: sim.Match{Slots: 2},
		Ticks: 600,
		Play: func(w *Lobby, t *sim.Tick[bool]) {
			t.Players[0].Input = w.LastID%2 == 0
			if t.Number%60 == 0 {
				t.Commands = append(t.Commands, sim.Command{Slot: 1, Data: []byte("invite")})
			}
		},
	}
	fmt.Println(simtest.Sync(lobby, script))
	// Output: <nil>
}

type Shop struct{ Stock [4]int32 }

func ExampleScript_chaos() {
	game := sim.Game[Shop, bool]{
		Name: "shop", Version: "1", TickRate: 60,
		Step: func(w *Shop, t *sim.Tick[bool]) {
			for _, c := range t.Commands {
				if len(c.Data) == 1 {
					w.Stock[c.Data[0]]++ // a fault: the sender chose the index
				}
			}
		},
	}
	err := simtest.Sync(game, simtest.Script[Shop, bool]{Match: sim.Match{Slots: 2}, Ticks: 600, Chaos: true})
	_, script, _ := strings.Cut(err.Error(), "\n\n") // after the panic and its place
	fmt.Println(script)
	// Output:
	// script := simtest.Script[Shop, bool]{
	// 	Match: sim.Match{Seed: 0, Slots: 2},
	// 	Ticks: 1,
	// 	Play: func(_ *Shop, t *sim.Tick[bool]) {
	// 		switch t.Number {
	// 		case 1:
	// 			t.Commands = append(t.Commands, sim.Command{Slot: 1, Data: []byte("\x04")})
	// 		}
	// 	},
	// }
}

func ExampleGolden() {
	dir, err := os.MkdirTemp("", "golden") // a real test uses its testdata folder
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	script := simtest.Script[Lobby, bool]{Match: sim.Match{Slots: 2}, Ticks: 600}
	path := filepath.Join(dir, "lobby.replay")
	fmt.Println("first run passes:", simtest.Golden(lobby, script, path) == nil)
	fmt.Println("later runs pass:", simtest.Golden(lobby, script, path) == nil)
	// Output:
	// first run passes: false
	// later runs pass: true
}
