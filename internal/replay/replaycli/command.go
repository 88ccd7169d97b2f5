// Package replaycli is the replay commands, for cmd/lockstep and for a game's
// own program. They re-simulate with the games that they are given.
package replaycli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

// tool is what the subcommands share.
type tool struct {
	path    string // the words that a user types before a subcommand
	games   []*match.Runner
	json    bool
	timeout timeout
}

// Command returns the parent of the replay commands. path is how a user calls
// it, such as "lockstep replay".
func Command(path string, games ...*match.Runner) *cobra.Command {
	t := &tool{path: path, games: games}
	cmd := &cobra.Command{
		Use:   path[strings.LastIndexByte(path, ' ')+1:],
		Short: "Read, verify and compare replays, and explain desync reports",
		Long: `Read, verify and compare replays, and explain desync reports.

A file carries the schema of its world, so only re-simulation needs the game's
code. This program links: ` + t.linked() + `. For another game, call
replaycmd.Main from a main package of your own.`,
		Example: t.examples("verify match.replay", "explain match.desync"),
	}
	cmd.PersistentFlags().BoolVar(&t.json, "json", false, "print JSON, one object on a line")
	cmd.AddCommand(t.infoCommand(), t.verifyCommand(), t.dumpCommand(), t.diffCommand(), t.explainCommand(), t.timingCommand())
	cmd.AddCommand(t.probeCommand())
	cmd.AddCommand(t.historyCommand(), t.inspectCommand())
	return cmd
}

func (t *tool) examples(lines ...string) string {
	prefix := "  " + t.path + " "
	return prefix + strings.Join(lines, "\n"+prefix)
}

func (t *tool) linked() string {
	var names []string
	for _, g := range t.games {
		names = append(names, g.Game.Name)
	}
	if len(names) == 0 {
		return "no game"
	}
	return strings.Join(names, ", ")
}

// named returns the linked game of this name, whatever its version, or nil.
func (t *tool) named(name string) *match.Runner {
	for _, g := range t.games {
		if g.Game.Name == name {
			return g
		}
	}
	return nil
}

// runner returns the game that can re-simulate a file.
func (t *tool) runner(recorded *match.Game) (*match.Runner, error) {
	game := t.named(recorded.Name)
	if game == nil {
		return nil, fmt.Errorf("recorded with the game %q, and this program links %s; build one that calls replaycmd.Main with that game", recorded.Name, t.linked())
	}
	return game, playback.CheckGame(game, recorded)
}

// result is the outcome of a command, in both its forms.
type result interface{ Text() string }

func (t *tool) print(out io.Writer, r result) error {
	if t.json {
		return json.NewEncoder(out).Encode(r)
	}
	_, err := io.WriteString(out, r.Text())
	return err
}

// failure stands in JSON for a file that could not be read.
type failure struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// printEach prints the result of each file in order, and goes on after one that
// fails. A file whose error is cli.ErrFinding has a result too.
func (t *tool) printEach(cmd *cobra.Command, paths []string, get func(i int) (result, error)) error {
	var failed int
	var finding error
	for i, path := range paths {
		r, err := get(i)
		switch {
		case cmd.Context().Err() != nil:
			return cmd.Context().Err()
		case err == nil || err == cli.ErrFinding:
			if err != nil {
				finding = err
			}
			err = t.print(cmd.OutOrStdout(), r)
		case len(paths) == 1:
		case t.json:
			failed++
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(failure{path, err.Error()})
		default:
			failed++
			_, err = fmt.Fprintln(cmd.ErrOrStderr(), text.Line(err.Error()))
		}
		if err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d files could not be used", failed, len(paths))
	}
	return finding
}

// inFile puts a file's name before an error that lacks it.
func inFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named || err == context.Canceled {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// writeNew fills a new file, and leaves none if fill fails.
func writeNew(path string, fill func(io.Writer) error) error {
	f, err := replayfile.CreateNew(path)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is never overwritten; choose another name", path)
	}
	if err != nil {
		return err
	}
	err = fill(f)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		os.Remove(path)
	}
	return err
}

// limitFlag adds --limit, which refuses a negative number.
func limitFlag(cmd *cobra.Command) *int {
	limit := cmd.Flags().Int("limit", 20, "list at most `N` differences and summarise the rest; 0 lists all")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *limit < 0 {
			return fmt.Errorf("--limit is %d; use 0 or more", *limit)
		}
		return nil
	}
	return limit
}
