// Client plays the example game, arena: as a demonstration, as a bot or by hand.
package main

import (
	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func main() { cli.Main(rootCommand()) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "client",
		Short:   "Play arena, the example game, over a lockstep server",
		Example: "  client demo --rtt 150ms --loss 10%",
	}
	root.AddCommand(demoCommand())
	root.AddCommand(botCommand())
	root.AddCommand(playCommand())
	root.AddCommand(watchCommand())
	root.AddCommand(webCommand())
	return root
}
