package replaycli

import (
	"fmt"
	"os"
	"testing"

	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
)

func TestSavesAreDescribedAndPrintedWithoutTheGame(t *testing.T) {
	t.Chdir(t.TempDir())
	s := rt.Save(t, rt.Game, 130)
	s.Paused = true
	whole, checksum := rt.SaveFile(t, s), fmt.Sprintf("%016x", s.Checksum)
	s.Checksum++
	for name, data := range map[string][]byte{"a.save": whole, "cut.save": whole[:len(whole)-1], "wrong.save": rt.SaveFile(t, s)} {
		rt.Check(t, os.WriteFile(name, data, 0o666))
	}
	script{
		{"info a.save", 0, []string{
			"a.save: save", "pairs, version 1", `slot 2: claimed "Cy\x1b[2J"`, "after tick 130 (1:05", "began a pause", checksum,
			"slot 0: present, on the machine that saved\n", "slot 2: dropped\n",
		}},
		{"info --json a.save", 0, []string{
			`"kind":"save"`, `"tick":130,"checksum":"` + checksum + `","paused":true`,
			`"players":[{"slot":0,"present":true,"local":true},{"slot":2,"present":false,"local":false}]`,
		}},
		{"dump a.save", 0, []string{"# slot 2: claimed", "Space.Locals[entity 0:0]: {Translation:{X:32.5 ", "Total: 260"}},
		{"dump a.save --tick 130 --json", 0, []string{`"Total":260`}},
		{"dump a.save --tick 129", 2, []string{"a.save holds only the world of tick 130"}},
		{"dump a.save --side A", 2, []string{"a.save is a save, and only"}},
		{"info cut.save", 2, []string{"cut.save: the save is cut short"}},
		{"dump cut.save", 2, []string{"cut.save: the save is cut short"}},
		{"info wrong.save", 2, []string{"wrong.save: the save is damaged"}},
		{"verify a.save", 2, []string{"is a save, not a replay"}},
	}.run(t)
}
