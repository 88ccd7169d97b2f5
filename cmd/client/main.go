// Client plays the example games: arena as a demonstration, as a bot or by hand, and
// arena or brawl in a browser.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/cmd/client/internal/terminal"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func main() {
	root := rootCommand()
	if cmd, _, err := root.Find(os.Args[1:]); err == nil && (cmd.Name() == "play" || cmd.Name() == "watch") {
		terminal.Guard()
	}
	cli.Main(root)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "client",
		Short:   "Play the example games, arena and brawl, over a lockstep server",
		Example: "  client web --game brawl\n  client demo --rtt 150ms --loss 10%",
	}
	root.AddCommand(demoCommand())
	root.AddCommand(botCommand())
	root.AddCommand(playCommand())
	root.AddCommand(watchCommand())
	root.AddCommand(webCommand())
	return root
}
