package replaycmd_test

import (
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays/replaycmd"
)

// This is the whole of a game's replay tool. In a package main, name it main.
func ExampleMain() {
	replaycmd.Main(arena.Game)
}
