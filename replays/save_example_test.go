package replays_test

import (
	"fmt"
	"log"
	"os"

	"github.com/lockstep/lockstep/replays"
)

func ExampleReadSaveInfo() {
	f, err := os.Open("../tests/formats/testdata/v1.save")
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	info, err := replays.ReadSaveInfo(f)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q, after %d seconds\n", info.Match.Settings, info.Tick/int64(info.TickRate))
	for _, p := range info.Players {
		fmt.Printf("slot %d: %q\n", p.Slot, p.Profile.ID)
	}
	// Output:
	// "level 1", after 35 seconds
	// slot 0: "ada"
	// slot 1: ""
	// slot 2: "cy"
}
