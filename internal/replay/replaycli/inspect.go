package replaycli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/replay/debugger"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/replay/trace"
)

// usualPort is the same for everyone, so that an address works on a colleague's machine.
const usualPort = 7780

func (t *tool) inspectCommand() *cobra.Command {
	var port uint16
	var indexMiB uint32
	cmd := &cobra.Command{
		Use:   "inspect FILE [FILE]",
		Short: "Step through a replay or a desync report in a browser",
		Long: `Serve a debugger for a replay, for two replays side by side, or for a desync
report. It draws the world, steps both ways by tick or by system, and finds the
changes of any field.

The page is on this machine alone, at the address that is printed, until the
command is interrupted.`,
		Example: t.examples("inspect match.replay", "inspect server.replay client.replay", "inspect match.desync"),
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			subject, err := t.subject(cmd.Context(), paths)
			for _, side := range subject.Sides {
				defer side.File.Close()
			}
			if err != nil {
				return err
			}
			l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil && !cmd.Flags().Changed("port") {
				l, err = net.Listen("tcp", "127.0.0.1:0")
			}
			if err != nil {
				return fmt.Errorf("%w; choose another --port", err)
			}
			if err := t.print(cmd.OutOrStdout(), serving{"http://" + l.Addr().String() + "/"}); err != nil {
				l.Close()
				return err
			}
			return debugger.Serve(cmd.Context(), l, subject, int64(indexMiB)<<20)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", usualPort, "serve on this `port` of 127.0.0.1; 0 takes any, and so does the default if it is in use")
	cmd.Flags().Uint32Var(&indexMiB, "index-mib", trace.DefaultIndexBytes>>20, "keep about `N` MiB of snapshots in a temporary file, for quick jumps")
	return cmd
}

type serving struct {
	URL string `json:"url"`
}

func (s serving) Text() string {
	return "Open " + s.URL + " in a browser. Ctrl+C stops the debugger.\n"
}

// subject opens the files. The caller closes those of its sides, also after an error.
func (t *tool) subject(ctx context.Context, paths []string) (debugger.Subject, error) {
	var opened debugger.Subject
	for i, path := range paths {
		r, err := t.openRecording(path)
		switch {
		case errors.Is(err, replayfile.ErrIsReport) && len(paths) == 1:
			return t.reportSubject(ctx, path)
		case errors.Is(err, replayfile.ErrIsReport):
			return opened, fmt.Errorf("%s is a desync report, which has its own sides; inspect it alone", path)
		case err != nil:
			return opened, err
		}
		label := filepath.Base(path)
		if len(paths) == 2 && label == filepath.Base(paths[1-i]) {
			label = path
		}
		opened.Sides = append(opened.Sides, debugger.Side{Label: label, Recording: r})
		if a, b := opened.Sides[0].File.Header.Game.Name, r.File.Header.Game.Name; a != b {
			return opened, fmt.Errorf("%s is a replay of %q, and %s of %q", paths[0], a, path, b)
		}
	}
	return debugger.OfReplays(ctx, opened.Sides...), nil
}

func (t *tool) reportSubject(ctx context.Context, path string) (subject debugger.Subject, err error) {
	report, err := replayfile.OpenReport(path)
	if err != nil {
		return subject, err
	}
	game, err := t.runner(&report.Game)
	if err == nil {
		subject, err = debugger.OfReport(ctx, filepath.Base(path), report, game)
	}
	return subject, inFile(path, err)
}
