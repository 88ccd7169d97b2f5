package servercmd_test

import (
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/net/server/servercmd"
)

// This is the whole main function of a server that can referee a game.
func ExampleMain() {
	servercmd.Main(server.NewReferee(arena.Game))
}
