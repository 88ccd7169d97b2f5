package server

import (
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// Referee is a game that a server runs itself, beside the players. It settles
// whose checksum is right, supplies the worlds for joins and repairs, and puts
// keyframes into replays.
type Referee struct {
	runner *match.Runner
	err    error
}

// NewReferee returns a referee for the rooms of g. If g is not valid, [Listen]
// says why.
func NewReferee[W any, I comparable](g sim.Game[W, I]) Referee {
	runner, err := bind.Game(g)
	return Referee{runner, err}
}

// refereeOf returns the referee of a game, or nil if the game is only relayed.
// A game whose name the server knows must be one of the versions it knows, or a
// client could shake the referee off by claiming another.
func refereeOf(referees []Referee, game *match.Game) (*match.Runner, error) {
	var refusal error
	for _, r := range referees {
		mismatch := r.runner.Game.Mismatch(game)
		if mismatch == nil {
			return r.runner, nil
		}
		if r.runner.Game.Name == game.Name {
			refusal = wire.Errorf(wire.OtherGame, "the server referees another game: the client has %v", mismatch)
		}
	}
	return nil, refusal
}
