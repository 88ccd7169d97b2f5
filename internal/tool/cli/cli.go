// Package cli gives every command the same manners: exit statuses, one-line
// errors, --version, signals, and flags that read the environment.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
)

// The exit statuses.
const (
	StatusOK      = 0
	StatusFinding = 1 // a desync, a mismatch or a finding
	StatusFailure = 2 // bad usage, bad input or anything else
)

// ErrFinding makes a command exit with [StatusFinding] and print nothing more.
var ErrFinding = errors.New("finding")

type finding struct{ error }

func (finding) Is(target error) bool { return target == ErrFinding }
func (f finding) Unwrap() error      { return f.error }

// Findingf is like [fmt.Errorf], but the error exits with [StatusFinding].
func Findingf(format string, args ...any) error { return finding{fmt.Errorf(format, args...)} }

// Main runs root with the process's arguments and exits. The first SIGINT or
// SIGTERM cancels the command's context; see [Urgent] for the second.
func Main(root *cobra.Command) {
	os.Exit(Run(withSignals(context.Background()), root, os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs root, which must be a fresh command tree, and returns the exit
// status. An error is printed to stderr as one line.
func Run(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	trimmed := make([]string, len(args)) // given nil, cobra reads os.Args
	for i, arg := range args {
		trimmed[i] = trimLineEnd(arg)
	}
	root.SetArgs(trimmed)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	if root.Version == "" {
		root.Version = Version()
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	checkHelpTopics(root)
	prepare(root)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return StatusOK
	}
	if err != ErrFinding {
		message := err.Error()
		if ctx.Err() != nil && err == ctx.Err() {
			message = "interrupted"
		}
		fmt.Fprintf(stderr, "%s: %s\n", cmd.CommandPath(), oneLine(message))
	}
	if errors.Is(err, ErrFinding) {
		return StatusFinding
	}
	return StatusFailure
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
}

// prepare makes a missing or unknown subcommand an error at every level, where
// cobra would print help and succeed, and points argument errors at --help.
// It also makes integers decimal.
func prepare(cmd *cobra.Command) {
	cmd.Flags().VisitAll(makeDecimal)
	cmd.PersistentFlags().VisitAll(makeDecimal)
	if cmd.HasSubCommands() && !cmd.Runnable() {
		cmd.SuggestionsMinimumDistance = 2
		cmd.Args = noSubcommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			if err := cmd.Help(); err != nil {
				return err
			}
			return errors.New("no command given")
		}
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return usageError(cmd, err)
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		prepare(sub)
	}
}

// checkHelpTopics makes "help nothing" an error, where cobra would succeed.
func checkHelpTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	for _, help := range root.Commands() {
		if help.Name() == "help" {
			help.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				if err != nil {
					return err
				}
				return noSubcommand(topic, rest)
			}
		}
	}
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// oneLine joins the lines of s and escapes what a terminal would act on.
func oneLine(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return text.Line(strings.Join(lines, "; "))
}

// Version describes this build: the main module's version, Go's, and the platform.
func Version() string {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// CheckHelp reports the commands under root whose help lacks a summary or an
// example. It is for tests.
func CheckHelp(root *cobra.Command) error {
	var errs []error
	if root.Short == "" || root.Example == "" {
		errs = append(errs, fmt.Errorf("%s needs a Short text and an Example", root.CommandPath()))
	}
	for _, sub := range root.Commands() {
		if sub.IsAvailableCommand() {
			errs = append(errs, CheckHelp(sub))
		}
	}
	return errors.Join(errs...)
}
