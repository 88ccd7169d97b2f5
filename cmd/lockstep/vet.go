package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/lockstep/internal/vet"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func vetCommand() *cobra.Command {
	var tags string
	cmd := &cobra.Command{
		Use:   "vet [PACKAGES]",
		Short: "Find nondeterminism in a game's code",
		Long: `Find nondeterminism in the code that a game's Init, Step and Over can reach:
map iteration, floats, clocks, math/rand, goroutines, channels, state in a
sync.Pool, writes to package variables, and reads of those that other code
assigns. Also find * and / between two fixed.Real quantities, bare numbers used
as a Real or an Angle, and transforms without a scale.

PACKAGES defaults to ./... and must include or import a sim.Game. The comment
"//lockstep:ignore REASON" silences the line that it ends or stands above.
The exit status is 1 if anything was found.`,
		Example: `  lockstep vet ./...
  go vet -vettool="$(command -v lockstep)" ./...`,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			if len(patterns) == 0 {
				patterns = []string{"./..."}
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			findings, err := vet.Check(cmd.Context(), dir, tags, patterns...)
			if err != nil || len(findings) == 0 {
				return err
			}
			for _, f := range findings {
				if name, err := filepath.Rel(dir, f.Position.Filename); err == nil && filepath.IsLocal(name) {
					f.Position.Filename = name
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", f.Position, f.Text())
			}
			return cli.ErrFinding
		},
	}
	cmd.Flags().StringVar(&tags, "tags", "", "comma-separated build `tags`")
	return cmd
}
