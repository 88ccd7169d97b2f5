package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Serve answers requests until in ends.
func Serve(in io.Reader, out io.Writer, games ...*match.Runner) error {
	answer := Answer{Protocol: Version, Platform: Packed(new(match.LocalPlatform()).Pack)}
	for _, g := range games {
		answer.Games = append(answer.Games, Packed(g.Game.Pack))
	}
	p, requests := prober{games: games}, json.NewDecoder(in)
	for {
		line, err := json.Marshal(answer)
		if err != nil {
			return err
		}
		// The game may have left a line unfinished, or be printing right now.
		if _, err := out.Write(slices.Concat([]byte("\n"+Prefix), line, []byte("\n"))); err != nil {
			return err
		}
		var request Request
		if err := requests.Decode(&request); err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("this command is for lockstep bisect, and its input is no request: %w", err)
		}
		answer = Answer{}
		if err := p.do(&request, &answer); err != nil {
			answer.Error = err.Error()
		}
	}
}

type prober struct {
	games []*match.Runner
	game  *match.Runner
	slots int
	world match.World // nil before a start, and after a fault

	// The first kept of moments are the world before the last traced tick, and after
	// each of its systems. The rest wait to be used again.
	moments []match.World
	kept    int
}

func (p *prober) do(r *Request, a *Answer) error {
	switch {
	case r.Do == Start:
		return p.start(r, a)
	case r.Do != Step && r.Do != World:
		return fmt.Errorf("unknown request %q", r.Do)
	case p.world == nil:
		return errors.New("no match is running")
	case r.Do == Step:
		return p.step(r, a)
	case r.Moment < 0 || r.Moment >= p.kept:
		return fmt.Errorf("there is no moment %d", r.Moment)
	}
	a.Snapshot = p.moments[r.Moment].Encode()
	return nil
}

func unpackProfiles(data []byte, slots int) (profiles []match.Profile, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	if err := Unpack(data, func(r *pack.Reader) { profiles = match.UnpackProfiles(r) }); err != nil {
		return nil, err
	}
	return profiles, match.CheckProfiles(profiles, slots)
}

func (p *prober) start(r *Request, a *Answer) (err error) {
	i := slices.IndexFunc(p.games, func(g *match.Runner) bool { return g.Game.Name == r.Game })
	if i < 0 {
		return fmt.Errorf("the game %q is not linked", r.Game)
	}
	var setup match.Setup
	if err := Unpack(r.Setup, setup.Unpack); err != nil {
		return err
	}
	*p = prober{games: p.games, game: p.games[i], slots: setup.Slots}
	if setup.Profiles, err = unpackProfiles(r.Profiles, p.slots); err != nil {
		return err
	}
	if err := setup.LoadData(p.game.Load); err != nil {
		return err
	}
	if len(r.Snapshot) > 0 {
		p.world, err = p.game.Decode(setup, r.Snapshot)
	} else {
		p.world, err = p.game.Start(setup)
		a.Fault = err != nil
	}
	if err != nil {
		return err
	}
	p.keep()
	a.Checksum, a.Data = p.world.Checksum(), setup.DataHash
	return nil
}

func (p *prober) keep() {
	if p.kept == len(p.moments) {
		p.moments = append(p.moments, nil)
	}
	p.moments[p.kept] = p.world.CopyTo(p.moments[p.kept])
	p.kept++
}

func (p *prober) step(r *Request, a *Answer) (err error) {
	var tick match.Tick
	if err := Unpack(r.Tick, func(r *pack.Reader) { tick.Unpack(r, p.slots, p.game.Game.InputSize) }); err != nil {
		return err
	}
	if tick.Profiles, err = unpackProfiles(r.Profiles, p.slots); err != nil {
		return err
	}
	var after func(system string)
	if r.Trace {
		p.kept = 0
		p.keep()
		after = func(system string) {
			p.keep()
			a.Systems = append(a.Systems, System{system, p.world.Checksum()})
		}
	}
	if err := p.world.Step(&tick, after); err != nil {
		p.world, a.Fault = nil, true
		return err
	}
	if r.Trace {
		after(Outside)
	}
	a.Checksum = p.world.Checksum()
	return nil
}
