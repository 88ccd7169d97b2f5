package sim

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/state"
)

// Validate reports what is wrong with g or with its types. The engine calls it
// wherever it is given a game.
func (g Game[W, I]) Validate() error {
	switch {
	case !isName(g.Name):
		return fmt.Errorf("Game.Name is %q; use 1 to %d bytes of printable text", g.Name, match.MaxNameSize)
	case !isName(g.Version):
		return fmt.Errorf("Game.Version is %q; use 1 to %d bytes of printable text", g.Version, match.MaxNameSize)
	case g.TickRate < 1 || g.TickRate > match.MaxTickRate:
		return fmt.Errorf("Game.TickRate is %d; use 1 to %d", g.TickRate, match.MaxTickRate)
	case g.Step == nil:
		return errors.New("Game.Step is nil; set it to the function that advances the world")
	}
	if err := Validate[W](); err != nil {
		return err
	}
	_, err := state.InputFor[I]()
	return err
}

func isName(s string) bool {
	return s != "" && len(s) <= match.MaxNameSize && utf8.ValidString(s) &&
		!strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}
