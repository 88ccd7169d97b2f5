package simtest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

// All worlds of a checker share what the game keeps outside them, so a stale value
// there is equally wrong in each. A player who joins shares nothing but a snapshot.

// maxJoins bounds the snapshots that are kept, evenly spaced, while a match plays.
const maxJoins = 4

// history is what joiners need of a match. Its lists are indexed by tick.
type history struct {
	ticks  []*match.Tick
	hashes [][]uint64 // of the world after each stage

	kept         []moment // from tick 0, every 1<<spacing ticks
	spacing      int
	before, last moment
}

type moment struct {
	tick  int64
	world []byte
}

func (h *history) add(r run) {
	var hashes []uint64
	for _, s := range r.stages {
		hashes = append(hashes, xxhash.Sum64(s.world))
	}
	h.ticks, h.hashes = append(h.ticks, r.tick), append(h.hashes, hashes)
	h.before, h.last = h.last, moment{r.tick.Number, r.world()}
	if h.last.tick%(1<<h.spacing) == 0 {
		h.kept = append(h.kept, h.last)
	}
	if len(h.kept) > maxJoins {
		h.spacing++
		h.kept = slices.DeleteFunc(h.kept, func(m moment) bool { return m.tick%(1<<h.spacing) != 0 })
	}
}

// joinPoints adds the last moment at which a joiner has a tick to play.
func (h *history) joinPoints() []moment {
	points := slices.DeleteFunc(slices.Clone(h.kept), func(m moment) bool { return m.tick > 0 && m.tick >= h.before.tick })
	if h.before.tick > 0 {
		points = append(points, h.before)
	}
	return points
}

// joining is the task of one joiner. Fields are exported for gob.
type joining struct {
	Setup    match.Setup
	Snapshot []byte // nil for one who starts with Init
	// Ticks and Hashes start with the tick that the joiner is given.
	Ticks  []*match.Tick
	Hashes [][]uint64
}

// parting is where a joiner first differed. It is zero if it never did.
type parting struct {
	Tick   int64
	Stage  int
	System string
	World  []byte
	Error  string // instead of a world
}

var errParted = errors.New("parted")

// join plays the rest of a match in g, which has not run before.
func join[W any, I comparable](g sim.Game[W, I], j *joining) *parting {
	runner, err := bind.Game(g)
	if err != nil {
		return &parting{Error: err.Error()}
	}
	var w match.World
	if j.Snapshot == nil {
		w, err = runner.Start(j.Setup)
	} else {
		w, err = runner.Decode(j.Setup, j.Snapshot)
	}
	if err != nil {
		return &parting{Error: err.Error()}
	}
	if world := w.Encode(); j.Snapshot == nil && xxhash.Sum64(world) != j.Hashes[0][0] {
		return &parting{System: "Init", World: world}
	}
	for i, t := range j.Ticks[1:] {
		p, want := &parting{Tick: t.Number}, j.Hashes[i+1]
		err := trace(w, t, true, func(system string) error {
			p.System, p.World = system, w.Encode()
			if system == restOfStep {
				p.Stage = len(want) - 1
			}
			if xxhash.Sum64(p.World) != want[p.Stage] {
				return errParted
			}
			p.Stage = min(p.Stage+1, len(want)-1)
			return nil
		})
		if errors.Is(err, errParted) {
			return p
		} else if err != nil {
			return &parting{Error: brief(err)}
		}
	}
	return new(parting)
}

// checkJoiners has a joiner continue from each of a few moments of the match.
func (c *checker) checkJoiners(h *history, who string, join func(*joining) (*parting, error)) error {
	setup := c.setup
	setup.Data = match.Data{} // a joiner loads its own
	for _, from := range h.joinPoints() {
		j := &joining{Setup: setup, Ticks: h.ticks[from.tick:], Hashes: h.hashes[from.tick:]}
		where := "in " + who + " that played from the start"
		if from.tick > 0 {
			j.Snapshot = from.world
			where = fmt.Sprintf("in %s that joined after tick %d", who, from.tick)
		}
		switch p, err := join(j); {
		case err != nil:
			return err
		case p.Error != "":
			return fmt.Errorf("%s: %s", where, p.Error)
		case p.World != nil:
			return c.explainParting(h, p, "gave another result "+where+", so the game keeps something outside the world")
		}
	}
	return nil
}

// explainParting names the fields. Only hashes were kept, so it plays up to there again.
func (c *checker) explainParting(h *history, p *parting, complaint string) error {
	from := h.kept[0]
	for _, m := range h.kept {
		if m.tick < p.Tick {
			from = m
		}
	}
	ours := from.world
	w, err := c.runner.Decode(c.setup, from.world)
	for n := from.tick + 1; n <= p.Tick && err == nil; n++ {
		err = trace(w, h.ticks[n], n == p.Tick, func(string) error {
			if n == p.Tick {
				if world := w.Encode(); xxhash.Sum64(world) == h.hashes[n][p.Stage] {
					ours = world
				}
			}
			return nil
		})
	}
	if xxhash.Sum64(ours) != h.hashes[p.Tick][p.Stage] {
		return fmt.Errorf("tick %d: system %q %s; the first result could not be had again", p.Tick, p.System, complaint)
	}
	return c.compare(p.Tick, stage{p.System, ours}, p.World, complaint)
}
