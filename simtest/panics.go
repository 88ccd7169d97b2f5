package simtest

import (
	"errors"
	"regexp"
	"strings"

	"github.com/lockstep/lockstep/sim"
)

func isPanic(err error) bool {
	_, ok := errors.AsType[*sim.PanicError](err)
	return ok
}

var (
	enginePath = strings.TrimSuffix(ecsPath, "sim/ecs")
	machinery  = regexp.MustCompile(`^(runtime\.|` + regexp.QuoteMeta(enginePath) + `(simtest\.|sim\.\(\*(Schedule|System)\[))`)
)

// brief returns the text of err, with a panic's stack cut down to the lines between
// the game's Step and the panic.
func brief(err error) string {
	p, ok := errors.AsType[*sim.PanicError](err)
	if !ok {
		return err.Error()
	}
	_, frames, _ := strings.Cut(p.Stack, "\npanic(")
	lines := strings.Split(frames, "\n")
	var places string
	for i := 2; i+1 < len(lines) && !strings.HasPrefix(lines[i], enginePath+"internal/match/bind."); i += 2 {
		if !machinery.MatchString(lines[i]) {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
			places += "\n\tat " + place
		}
	}
	return strings.Replace(err.Error(), "\n"+p.Stack, places, 1)
}
