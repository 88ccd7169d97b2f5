package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/crossarch"
)

func crossarchCommand() *cobra.Command {
	var (
		job             crossarch.Job
		names           []string
		require, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "crossarch [PACKAGES]",
		Short: "Run a module's tests on seven architectures",
		Long: `Run a module's tests on amd64, 386, wasm, arm64, arm, riscv64 and big-endian
s390x, and print a table. Tests that pin a checksum, such as golden replays,
then show whether all of them compute the same game. If a golden replay fails on a
target, it is bisected against another: the tick, the system and the fields are
printed, and a desync report is written.

PACKAGES defaults to ./... The wasm runtime is built in; other processors than
this machine's need qemu-user, on Linux, and are skipped without it.

The exit status is 1 if a test fails or builds for only some targets, and 2 if
no test ran on a target or a required target was skipped.`,
		Example: `  lockstep crossarch
  lockstep crossarch --targets 386,s390x ./game
  lockstep crossarch --require --run Golden --reports desyncs ./...`,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			job.Packages = patterns
			if len(patterns) == 0 {
				job.Packages = []string{"./..."}
			}
			targets, err := crossarch.Select(names)
			if err != nil {
				return err
			}
			if _, err := regexp.Compile(job.Run); err != nil {
				return fmt.Errorf("--run: %w", err)
			}
			if job.Timeout < 0 {
				return errors.New("--timeout must not be negative")
			}
			if err := job.Check(cmd.Context()); err != nil {
				return err
			}
			table, object := cmd.OutOrStdout(), io.Discard
			if asJSON {
				table, object = object, table
			}
			crossarch.WriteHeader(table)
			var report struct {
				Targets []crossarch.Result `json:"targets"`
			}
			for _, target := range targets {
				result, err := job.On(cmd.Context(), target)
				if err != nil {
					return err
				}
				result.WriteRow(table)
				report.Targets = append(report.Targets, result)
			}
			crossarch.WriteFailures(table, report.Targets)
			if err := job.Bisect(cmd.Context(), report.Targets); err != nil {
				return err
			}
			crossarch.WriteDesyncs(table, report.Targets)
			if err := json.NewEncoder(object).Encode(report); err != nil {
				return err
			}
			return crossarch.Verdict(report.Targets, require)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&names, "targets", crossarch.Names(), "comma-separated `architectures`")
	flags.BoolVar(&require, "require", false, "fail if a target cannot run")
	flags.StringVar(&job.Run, "run", "", "run only the tests that match this `regexp`")
	flags.BoolVar(&job.Short, "short", false, "pass -short to the tests")
	flags.StringVar(&job.Tags, "tags", "", "comma-separated build `tags`")
	flags.DurationVar(&job.Timeout, "timeout", 10*time.Minute, "limit for one package on one target; 0 for none")
	flags.StringVar(&job.Reports, "reports", "", "the `folder` for desync reports of golden replays (default: a new temporary one)")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object instead of the table")
	return cmd
}
