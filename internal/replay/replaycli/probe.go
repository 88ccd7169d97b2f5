package replaycli

import (
	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

func (t *tool) probeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    probe.Command,
		Short:  "Run the game for lockstep bisect, which writes to standard input",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return probe.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), t.games...)
		},
	}
}
