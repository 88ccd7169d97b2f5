// Package above imports a game, as a client does.
package above

import "github.com/lockstep/lockstep/cmd/lockstep/internal/vet/testdata/reach"

var Game = reach.Plain
