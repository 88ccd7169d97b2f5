// Package replaycmd gives a game the commands of "lockstep replay" with its own
// code linked in: info, verify, dump, diff, explain, history, inspect and
// profile.
//
// The stock tool reads any game's files, but cannot simulate them. With the
// game linked in, verify works, dump reaches every tick, and explain runs the
// bad tick again and names the systems that wrote each field. Such a program is
// also what "lockstep bisect" runs two builds of.
package replaycmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replaycli"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/sim"
)

// Main runs the command that the process's arguments name, and exits: with 0
// for success, 1 for a mismatch, and 2 for any other failure, such as a game
// that is not valid.
func Main[W any, I comparable](g sim.Game[W, I]) {
	name := text.FileName(strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"))
	game, err := bind.Game(g)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, text.Line(err.Error()))
		os.Exit(cli.StatusFailure)
	}
	cli.Main(replaycli.Command(name, game))
}
