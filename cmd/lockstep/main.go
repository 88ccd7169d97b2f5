// Lockstep is the engine's toolbox: it checks a game's code, runs its tests on
// other architectures, reads replays and desync reports, and exercises servers.
package main

import (
	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/lockstep/internal/vet"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/crossarch"
)

func main() {
	// The go command starts this program too: to run wasm tests, and as a vettool.
	crossarch.ServeWasm()
	vet.ServeGoVet()
	cli.Main(rootCommand())
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lockstep",
		Short: "Tools for games built on the lockstep engine",
		Long: `Tools for games built on the lockstep engine.

The exit status is 0 for success, 1 for a desync, mismatch or finding, and 2 for
any other failure.`,
		Example: `  lockstep vet ./...
  lockstep crossarch --run Golden ./...
  lockstep replay explain match.desync
  lockstep bisect match.replay --a ./old --b ./new`,
	}
	root.AddCommand(crossarchCommand(), vetCommand())
	root.AddCommand(replayCommand(), bisectCommand())
	root.AddCommand(tokenCommand(), loadCommand())
	return root
}
