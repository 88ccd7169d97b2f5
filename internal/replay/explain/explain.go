// Package explain turns a desync report into the tick, the peers, the fields
// and the systems at fault, as text, JSON or a web page.
package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Checksum is a checksum that prints as 16 hex digits, in JSON too.
type Checksum uint64

func (c Checksum) String() string { return fmt.Sprintf("%016x", uint64(c)) }

// MarshalText returns the hex digits.
func (c Checksum) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Explanation is what a report shows. All its strings are printable.
type Explanation struct {
	Game        string       `json:"game"`
	Version     string       `json:"version"`
	Tick        int64        `json:"tick"`
	System      string       `json:"system,omitempty"` // after which two bisected builds first differ
	AgreedTick  int64        `json:"agreed_tick"`
	Verdict     string       `json:"verdict"` // undecided, referee or majority
	Sides       []Side       `json:"sides"`
	Rerun       *Rerun       `json:"rerun"` // nil if the tick could not be run again
	Comparisons []Comparison `json:"comparisons"`
	Notes       []string     `json:"notes"` // what is missing or odd

	report *match.Report
	schema *inspect.Schema
}

// Side is the peers that computed one checksum.
type Side struct {
	Name     string   `json:"name"`
	Checksum Checksum `json:"checksum"`
	Slots    []int    `json:"slots"`
	Referee  bool     `json:"referee"`
	Peers    []Peer   `json:"peers"`
	// Kinship is that of the closest builds of this side and side A, which has none.
	Kinship match.Kinship `json:"builds,omitempty"`
	// Run names a bisected build, such as by its command.
	Run string `json:"run,omitempty"`

	world *inspect.World // nil if it is missing
}

// Peer is one machine. The referee has slot -1.
type Peer struct {
	Slot int `json:"slot"`
	Build

	bisected bool // it is a build, and has no slot
}

// Comparison is the differences between two worlds.
type Comparison struct {
	A string `json:"a"` // the name of a side, or "this machine"
	B string `json:"b"`
	// After is the system that both worlds are from, or empty for the end of the tick.
	After string `json:"after,omitempty"`
	Listing

	worlds  [2]*inspect.World
	classes map[uint64]inspect.Class // the lowest of each differing entity
}

const thisMachine = "this machine"

// Explain examines a report. game is nil if the game's code is not at hand.
// limit is the most differences to list for each pair of worlds, or 0 for all.
// If ctx ends before the bad tick is reached, a note gives its cause.
func Explain(ctx context.Context, report *match.Report, game *match.Runner, limit int) (*Explanation, error) {
	schema, err := inspect.Open(report.Game.Schema)
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	e := &Explanation{
		Game: report.Game.Name, Version: report.Game.Version, Tick: report.Tick, AgreedTick: report.AgreedTick,
		Verdict: VerdictName(report.Verdict), Sides: Sides(report), Comparisons: []Comparison{}, Notes: []string{},
		report: report, schema: schema,
	}
	if report.Bisection != nil {
		e.explainBisection(ctx, game, limit)
	} else {
		e.explainWorlds(ctx, game, limit)
	}
	return e, nil
}

// explainWorlds compares the sides' worlds, which are of the end of the tick.
func (e *Explanation) explainWorlds(ctx context.Context, game *match.Runner, limit int) {
	for i := range e.Sides {
		e.readWorld(&e.Sides[i], e.report.Sides[i].World)
	}
	if e.Tick == 1 {
		e.notef("Tick 1 is the first that peers compare, so the cause may be in Init.")
	}
	run, here := e.runAgain(ctx, game)
	e.compare(here, limit)
	if e.Rerun != nil {
		if err := e.findSystems(run); err != nil {
			e.notef("The systems could not be traced: %v.", err)
		}
	}
}

// runAgain fills in e.Rerun and returns this machine's world, or notes why it cannot.
func (e *Explanation) runAgain(ctx context.Context, game *match.Runner) (run tickRunner, here *inspect.World) {
	run, err := e.prepareRerun(ctx, game)
	if err == nil {
		here, err = e.rerun(ctx, run)
	}
	if err != nil {
		e.notef("The tick was not run again: %v.", err)
	}
	return run, here
}

// VerdictName returns a verdict's word in JSON.
func VerdictName(v match.Verdict) string { return [...]string{"undecided", "referee", "majority"}[v] }

// Sides names the sides of a report A, B, ..., Z, A2, and so on.
func Sides(report *match.Report) []Side {
	sides := []Side{}
	for i, stored := range report.Sides {
		side := Side{Name: string(rune('A' + i%26)), Checksum: Checksum(stored.Checksum), Slots: []int{}, Peers: []Peer{}}
		if i >= 26 {
			side.Name += fmt.Sprint(i/26 + 1)
		}
		for _, peer := range stored.Peers {
			side.Peers = append(side.Peers, Peer{peer.Slot, BuildOf(peer.Platform), report.Bisection != nil})
			switch {
			case report.Bisection != nil:
				side.Run = text.Line(report.Bisection.Runs[i].Name)
			case peer.Slot == match.Referee:
				side.Referee = true
			default:
				side.Slots = append(side.Slots, peer.Slot)
			}
		}
		if i > 0 {
			side.Kinship = match.KinshipOf(platformsOf(report.Sides[0]), platformsOf(stored))
		}
		slices.Sort(side.Slots)
		sides = append(sides, side)
	}
	return sides
}

func (e *Explanation) notef(format string, args ...any) {
	e.Notes = append(e.Notes, text.Line(fmt.Sprintf(format, args...)))
}

func (e *Explanation) readWorld(side *Side, snapshot []byte) {
	if len(snapshot) == 0 {
		e.notef("No peer of side %s delivered its world.", side.Name)
		return
	}
	world, err := e.schema.World(snapshot)
	if err != nil {
		e.notef("The world of side %s is unreadable: %v.", side.Name, err)
		return
	}
	side.world = world
	if playback.Contradicts(&e.report.Game, world, uint64(side.Checksum)) {
		e.notef("The world of side %s has checksum %v, not the %v that the side reported. It was written to behind the engine's back, as through a kept pointer, or it is of another tick.",
			side.Name, Checksum(world.Checksum()), side.Checksum)
	}
}

// compare sets the first world against each of the others. The re-run's world,
// here, stands in for a side that it agrees with, or else for a missing one.
func (e *Explanation) compare(here *inspect.World, limit int) {
	var names []string
	var worlds []*inspect.World
	for _, side := range e.Sides {
		if side.world == nil && here != nil && e.Rerun.AgreesWith == side.Name {
			side.world = here
			e.notef("This machine's world has the checksum of side %s, and stands in for it.", side.Name)
		}
		if side.world != nil {
			names, worlds = append(names, side.Name), append(worlds, side.world)
		}
	}
	if len(worlds) == 1 && here != nil && e.Rerun.AgreesWith != names[0] {
		names, worlds = append(names, thisMachine), append(worlds, here)
	}
	if len(worlds) < 2 {
		e.notef("Without two worlds, no fields can be compared.")
	}
	for i := 1; i < len(worlds); i++ {
		c := Comparison{A: names[0], B: names[i], worlds: [2]*inspect.World{worlds[0], worlds[i]}}
		c.Listing, c.classes = list(worlds[0], worlds[i], limit, examinable(&e.report.Game)/(len(worlds)-1))
		e.Comparisons = append(e.Comparisons, c)
	}
}

// Members returns who is on the side, such as "the referee, slots 0, 2".
func (s Side) Members() string {
	if s.Run != "" {
		return s.Run
	}
	var words []string
	for _, slot := range s.Slots {
		words = append(words, fmt.Sprint(slot))
	}
	if len(words) == 1 {
		words[0] = "slot " + words[0]
	} else if len(words) > 1 {
		words[0] = "slots " + words[0]
	}
	if s.Referee {
		words = slices.Insert(words, 0, "the referee")
	}
	if len(words) == 0 {
		return "nobody"
	}
	return strings.Join(words, ", ")
}
