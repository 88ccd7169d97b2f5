// Client assigns the variables of a game that it imports.
package main

import (
	"flag"
	"fmt"

	"github.com/lockstep/lockstep/cmd/lockstep/internal/vet/testdata/outside"
)

func init() { outside.InMainsInit = 1 }

func main() {
	outside.Connect()
	outside.Config.Volume, outside.Config.Zoom = 3, 2
	outside.Hook = func() {}
	flag.IntVar(&outside.Flagged, "slot", 0, "")
	outside.LocalSlot = 1
	_, _ = fmt.Scan(&outside.Scanned)
	outside.Accepted = 1 //lockstep:ignore it is the same table on every peer
}
