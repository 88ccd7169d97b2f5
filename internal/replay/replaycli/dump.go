package replaycli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// wanted is the world that a user asks dump for.
type wanted struct {
	tick    int64
	hasTick bool
	side    string
}

func (t *tool) dumpCommand() *cobra.Command {
	var want wanted
	cmd := &cobra.Command{
		Use:   "dump FILE",
		Short: "Print the world of one tick",
		Long: `Print the world of one tick, as a line for each value or as JSON. The lines
begin with a comment for each profile up to that tick.

A replay's keyframes, a desync report's worlds and a save are printed without the
game's code. Any other tick is simulated from the keyframe before it; if that does
not give the recorded checksum, the world is printed and the exit status is 1. It
is also 1 if the game panics on the way.`,
		Example: t.examples("dump match.replay --tick 1800", "dump match.desync --side B --json", "dump campaign.save"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			want.hasTick = cmd.Flags().Changed("tick")
			var profiles profileList
			world, err := t.replayWorld(cmd.Context(), args[0], want, &profiles)
			if errors.Is(err, replayfile.ErrIsReport) {
				world, err = reportWorld(args[0], want, &profiles)
			} else if errors.Is(err, replayfile.ErrIsSave) {
				world, err = savedWorld(args[0], want, &profiles)
			}
			if world == nil {
				return err
			}
			write := world.WriteText
			if t.json {
				write = world.WriteJSON
			} else {
				for _, line := range profiles.lines() {
					fmt.Fprintln(cmd.OutOrStdout(), "#", line) // a failure shows below
				}
			}
			if err := write(cmd.OutOrStdout()); err != nil {
				return err
			}
			return err
		},
	}
	t.timeout.addTo(cmd.Flags())
	cmd.Flags().Int64Var(&want.tick, "tick", 0, "print tick `N` (default: a replay's last, or a report's bad tick)")
	cmd.Flags().StringVar(&want.side, "side", "", "of a report's bad tick, print the world of this `side` (default A)")
	return cmd
}

// replayWorld returns a world and an error if the world is not the recorded one.
func (t *tool) replayWorld(ctx context.Context, path string, want wanted, profiles *profileList) (*inspect.World, error) {
	f, err := replayfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	tick, cut := f.LastTick, ""
	if want.hasTick {
		tick = want.tick
	}
	if f.Cut {
		cut = ", where it is cut short"
	}
	profiles.addReplay(ctx, f, tick)
	switch k, found := f.KeyframeAt(tick); {
	case want.side != "":
		return nil, fmt.Errorf("%s is a replay, and only a desync report has sides", path)
	case tick < f.Header.FirstTick || tick > f.LastTick:
		return nil, fmt.Errorf("%s has no tick %d: it runs from %d to %d%s", path, tick, f.Header.FirstTick, f.LastTick, cut)
	case found && k.Tick == tick:
		world, err := playback.Stored(f, k)
		return world, inFile(path, err)
	}
	ctx, cancel := t.timeout.start(ctx, path)
	defer cancel()
	world, err := t.simulate(ctx, f, tick)
	return world, inFile(path, err)
}

func (t *tool) simulate(ctx context.Context, f *replayfile.File, tick int64) (*inspect.World, error) {
	game, err := t.runner(&f.Header.Game)
	if err != nil {
		stored := "the file has no keyframes"
		if k, found := f.KeyframeAt(tick); found {
			stored = fmt.Sprintf("the keyframe before it is tick %d", k.Tick)
		} else if len(f.Keyframes) > 0 {
			stored = fmt.Sprintf("the first keyframe is tick %d", f.Keyframes[0].Tick)
		}
		return nil, fmt.Errorf("tick %d has to be simulated (%s), but it was %w", tick, stored, err)
	}
	p, err := playback.NewPlayer(f, game)
	if err != nil {
		return nil, err
	}
	var finding error
	err = p.SeekTick(ctx, tick)
	if _, differs := errors.AsType[*playback.MismatchError](err); differs {
		finding = cli.Findingf("%w", err)
	} else if _, faulty := errors.AsType[*playback.FaultError](err); faulty {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, cli.Findingf("%s; verify prints the stack", cause)
	} else if err != nil {
		return nil, stoppedAt(ctx, p.Tick(), err)
	}
	_, current := p.Worlds()
	world, err := playback.Inspect(&game.Game, current.Encode())
	if err != nil {
		return nil, err
	}
	return world, finding
}

func reportWorld(path string, want wanted, profiles *profileList) (*inspect.World, error) {
	r, err := replayfile.OpenReport(path)
	if err != nil {
		return nil, err
	}
	var snapshot []byte
	if !want.hasTick || want.tick == r.Tick {
		i := slices.IndexFunc(explain.Sides(r), func(s explain.Side) bool { return want.side == "" || strings.EqualFold(s.Name, want.side) })
		if i < 0 {
			return nil, fmt.Errorf("%s has %s, named from A, and no side %q", path, explain.Count(len(r.Sides), "side"), want.side)
		}
		snapshot = r.Sides[i].World
		profiles.addReport(r, r.Tick)
	} else if want.tick == r.AgreedTick {
		snapshot = r.Agreed
		profiles.addReport(r, r.AgreedTick)
	} else {
		return nil, fmt.Errorf("%s holds only the worlds of ticks %d and %d", path, r.AgreedTick, r.Tick)
	}
	if len(snapshot) == 0 {
		return nil, fmt.Errorf("%s: no peer delivered that world", path)
	}
	world, err := playback.Inspect(&r.Game, snapshot)
	return world, inFile(path, err)
}
