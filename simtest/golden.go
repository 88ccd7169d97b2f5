package simtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/probe"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// Golden re-simulates the replay at path, and reports the first tick whose
// checksum is no longer the recorded one. Run it under "lockstep crossarch" to
// hold every architecture to the same file, and to learn the system and the
// field in which one differs.
//
// If there is no such file, Golden records the script there and still returns
// an error, so that a file which was never committed cannot pass in CI. It
// never overwrites: after a deliberate change, raise the game's Version and
// delete the file.
func Golden[W any, I comparable](g sim.Game[W, I], s Script[W, I], path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := record(g, s, path); err != nil {
			return fmt.Errorf("recording %s: %w", path, err)
		}
		return fmt.Errorf("%s was missing and has been recorded; commit it and run the test again", path)
	}
	if err != nil {
		return err
	}
	defer f.Close()
	game, err := bind.Game(g)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	announce := probe.BeginGolden(path, game)
	result, err := replays.Verify(context.Background(), f, g)
	if e, differs := errors.AsType[*replays.MismatchError](err); differs {
		announce(e.Tick, e.Computed)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case result.Cut:
		return fmt.Errorf("%s is cut after tick %d", path, result.LastTick)
	case result.Compared == 0:
		return fmt.Errorf("%s has no checksum to compare", path)
	}
	return nil
}

// record touches the disk only once the whole match has played.
func record[W any, I comparable](g sim.Game[W, I], s Script[W, I], path string) error {
	runner, director, err := prepare(g, &s)
	if err != nil {
		return err
	}
	w, err := runner.Start(bind.Setup(s.Match))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	out, err := replays.NewWriter(&file, g, s.Match)
	if err != nil {
		return err
	}
	var played sim.Tick[I] // as Step saw it: the script's own may hold an absent player's input
	for {
		t, err := director.next(w)
		if err != nil {
			return err
		}
		if t == nil {
			break
		}
		if err := w.Step(t, nil); err != nil {
			return err
		}
		director.codec.Tick(&played, t, s.Match.Slots)
		if err := out.Write(&played, bind.Typed[W, I](w)); err != nil {
			return err
		}
	}
	if err := errors.Join(out.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
