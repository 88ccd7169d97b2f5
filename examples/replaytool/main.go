// Replaytool is the replay commands with one game linked in. Copy it, and name
// your own game.
package main

import (
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays/replaycmd"
)

func main() { replaycmd.Main(arena.Game) }
