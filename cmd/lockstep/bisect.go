package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/replay/bisect"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func bisectCommand() *cobra.Command {
	var (
		job          bisect.Job
		a, b, report string
		asJSON       bool
	)
	cmd := &cobra.Command{
		Use:   "bisect FILE --a COMMAND --b COMMAND",
		Short: "Find the first tick, system and field at which two builds part",
		Long: `Run two builds of a game, or one build on two architectures, over a replay, and
name the first tick, system and fields at which their worlds differ. The builds
are compared with each other, so neither has to agree with the recording.

Each COMMAND is a line for the shell that starts the game's replay tool: a program
that calls replaycmd.Main, or "lockstep replay" for arena.

The exit status is 0 if the builds agree, 1 if they part, and 2 if a command
crashes, hangs or is no replay tool.`,
		Example: `  lockstep bisect match.replay --a ./old --b ./new
  lockstep bisect match.replay --a ./tool --b 'qemu-aarch64 ./tool-arm64' --report arm64.desync`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case strings.TrimSpace(a) == "" || strings.TrimSpace(b) == "":
				return errors.New("--a and --b each take the command of a replay tool")
			case len(args) > 1:
				return fmt.Errorf("there are %d files; give one, and put a COMMAND of several words in quotes", len(args))
			case job.Patience < 0 || job.Limit < 0:
				return errors.New("--timeout and --limit must not be negative")
			case cmd.Flags().Changed("report") && report == "":
				return errors.New("--report takes the name of a new file")
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Replay, job.Builds = args[0], [2]bisect.Build{bisect.Shell(a), bisect.Shell(b)}
			if err := checkNew(report); err != nil {
				return err
			}
			result, err := job.Run(cmd.Context())
			if _, parted := errors.AsType[*bisect.OneSidedError](err); parted {
				return cli.Findingf("%w", err)
			} else if err != nil {
				return err
			}
			var unsaved error // is no reason to hold the answer back
			if result.Report != nil && report != "" {
				if unsaved = replayfile.SaveReportAs(report, result.Report); unsaved == nil {
					result.ReportFile = report
				}
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(result)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), result.Text())
			}
			if err = errors.Join(err, unsaved); err == nil && result.Report != nil {
				return cli.ErrFinding
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&a, "a", "", "the `COMMAND` that starts one build")
	flags.StringVar(&b, "b", "", "the `COMMAND` that starts the other")
	flags.StringVar(&report, "report", "", "if they part, write a desync report to this new `FILE`")
	flags.DurationVar(&job.Patience, "timeout", 30*time.Second, "how long a build may take to start, or for one tick; 0 for no limit")
	flags.IntVar(&job.Limit, "limit", 20, "list at most `N` differences and summarise the rest; 0 lists all")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// checkNew proves, before a long run, that a file can be made at path, if there is one.
func checkNew(path string) error {
	if path == "" {
		return nil
	}
	f, err := replayfile.CreateNew(path)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is never overwritten; choose another name", path)
	} else if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(path))
}
