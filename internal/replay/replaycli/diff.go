package replaycli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func (t *tool) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Find the first tick at which two replays part",
		Long: `Find the first tick at which two replays of one game part: by their setup, by
input (presence and commands too), or by state. Only ticks that both hold are
compared, and the game's code is not needed. If they part by state, the fields are
listed for the next keyframe that both have.

The exit status is 1 if they part.`,
		Example: t.examples("diff server.replay client.replay"),
		Args:    cobra.ExactArgs(2),
	}
	limit := limitFlag(cmd)
	t.timeout.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var files [2]*replayfile.File
		for i, path := range paths {
			f, err := replayfile.Open(path)
			if err != nil {
				return err
			}
			defer f.Close()
			files[i] = f
		}
		p, err := t.diff(cmd.Context(), paths[0], files, *limit)
		if err == nil {
			err = t.print(cmd.OutOrStdout(), p)
		}
		if err == nil && p.Parted {
			return cli.ErrFinding
		}
		return err
	}
	return cmd
}

type parting struct {
	Parted      bool                 `json:"parted"`
	Cause       playback.Cause       `json:"cause,omitempty"`
	Tick        *int64               `json:"tick,omitempty"`
	From        int64                `json:"from"`
	To          int64                `json:"to"`
	Compared    int64                `json:"compared"`
	Differences []explain.Difference `json:"differences"`
	AgreesWith  string               `json:"agrees_with,omitempty"` // A, B or neither
	Keyframe    *keyframeListing     `json:"keyframe,omitempty"`
	Builds      match.Kinship        `json:"builds"`
	Notes       []string             `json:"notes"`
}

type keyframeListing struct {
	Tick int64 `json:"tick"`
	explain.Listing
}

func (t *tool) diff(ctx context.Context, pathA string, files [2]*replayfile.File, limit int) (*parting, error) {
	a, b := files[0], files[1]
	found, err := playback.Diff(ctx, a, b)
	if err != nil {
		return nil, err
	}
	p := &parting{
		Parted: found.Cause != "", Cause: found.Cause, From: found.From, To: found.To, Compared: found.Compared,
		Differences: explain.Differences(found.Differences), Notes: notesOn(files),
	}
	if p.Parted {
		p.Tick = &found.Tick
	}
	p.Builds = match.KinshipOf(a.Header.Builds, b.Header.Builds)
	if p.Builds.Differs() || found.Cause == playback.ByState {
		p.Notes = append(p.Notes, explain.Kinship(p.Builds, "A and B"))
		p.Notes = append(p.Notes, buildLines("A", a.Header.Builds)...)
		p.Notes = append(p.Notes, buildLines("B", b.Header.Builds)...)
	}
	if found.Cause != playback.ByState {
		return p, nil
	}
	tick, wa, wb, err := playback.SharedKeyframe(a, b, found.Tick)
	if err != nil {
		return nil, err
	}
	if wa != nil {
		p.Keyframe = &keyframeListing{tick, explain.List(&a.Header.Game, wa, wb, limit)}
	}
	timed, cancel := t.timeout.start(ctx, pathA)
	defer cancel()
	p.AgreesWith = t.agreesWith(timed, files, found)
	if p.AgreesWith == "" && timed.Err() != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("This machine could not tell which it agrees with: %v.", context.Cause(timed)))
	}
	return p, ctx.Err()
}

// buildLines returns an indented line for each build.
func buildLines(label string, builds []match.Platform) (lines []string) {
	for _, build := range explain.BuildsOf(builds) {
		lines = append(lines, "  "+label+": "+build.Machine())
	}
	return lines
}

func notesOn(files [2]*replayfile.File) []string {
	notes := []string{}
	a, b := files[0], files[1]
	if err := a.Header.Game.Mismatch(&b.Header.Game); err != nil {
		notes = append(notes, fmt.Sprintf("B was recorded with %v.", err))
	}
	if a.Header.FirstTick != b.Header.FirstTick || a.LastTick != b.LastTick {
		notes = append(notes, fmt.Sprintf("A runs from tick %d to %d, and B from %d to %d.", a.Header.FirstTick, a.LastTick, b.Header.FirstTick, b.LastTick))
	}
	for i, f := range files {
		if f.Cut {
			notes = append(notes, fmt.Sprintf("%c is cut short.", 'A'+i))
		}
	}
	return notes
}

// agreesWith simulates the tick at which the states part. It returns "" if it
// cannot, since the comparison stands without it.
func (t *tool) agreesWith(ctx context.Context, files [2]*replayfile.File, found playback.Parting) string {
	for _, f := range files {
		game, err := t.runner(&f.Header.Game)
		if err != nil {
			continue
		}
		p, err := playback.NewPlayer(f, game)
		if err != nil {
			continue
		}
		err = p.SeekTick(ctx, found.Tick)
		if _, differs := errors.AsType[*playback.MismatchError](err); err != nil && !differs {
			continue
		}
		switch _, world := p.Worlds(); world.Checksum() {
		case found.Checksums[0]:
			return "A"
		case found.Checksums[1]:
			return "B"
		}
		return "neither"
	}
	return ""
}

func (p *parting) Text() string {
	var b strings.Builder
	if p.Parted {
		fmt.Fprintf(&b, "The recordings part at tick %d, by %s. As A != B:\n%s", *p.Tick, p.Cause, explain.Listing{Differences: p.Differences}.Text())
	} else {
		fmt.Fprintf(&b, "The recordings agree on ticks %d to %d, with %s compared.\n", p.From, p.To, explain.Count(p.Compared, "checksum"))
	}
	if p.AgreesWith != "" {
		fmt.Fprintf(&b, "This machine agrees with %s.\n", p.AgreesWith)
	}
	if k := p.Keyframe; k != nil {
		fmt.Fprintf(&b, "Their keyframes of tick %d have %s:\n%s", k.Tick, explain.Count(k.Total, "difference"), k.Listing.Text())
	}
	for _, note := range p.Notes {
		fmt.Fprintln(&b, note)
	}
	return b.String()
}
