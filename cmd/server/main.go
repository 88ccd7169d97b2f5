// Server hosts rooms of any game. With --referee it also runs the arena example.
package main

import (
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/net/server/servercmd"
)

func main() {
	servercmd.Main(server.NewReferee(arena.Game))
}
