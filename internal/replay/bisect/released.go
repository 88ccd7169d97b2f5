package bisect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// A replay tool of the first release has no probe. Its verify can still find the
// tick, in a copy of the replay that has the other build's checksums, and its explain
// the fields, in a report that has the other build's world. What it prints is frozen.

// timePerTick is what such a tool gets besides the job's patience, since it is
// silent until it has finished.
const timePerTick = 10 * time.Millisecond

// output runs a build to its end. The exit status 1 is a finding, and no error.
func (s *search) output(ctx context.Context, side int, args ...string) ([]byte, error) {
	limit := s.Patience + time.Duration(min(s.file.LastTick-s.file.Header.FirstTick, 1<<32))*timePerTick
	if s.Patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s hangs: its %s did not end in %v; if it is only slow, raise --timeout", s.label(side), args[0], limit))
		defer cancel()
	}
	cmd := s.Builds[side].command(ctx, args...)
	stdout, stderr := tail{size: 64 << 20}, tail{size: chatterSize}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	words, crash := stderr.lastWords()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil || cmd.ProcessState.ExitCode() == 1 && len(stdout.data) > 0:
		return stdout.data, nil
	case crash || cmd.ProcessState.ExitCode() != 2:
		return nil, fmt.Errorf("%s crashed in its %s (%w)%s", s.label(side), args[0], err, words)
	}
	return nil, fmt.Errorf("%s is of a release without bisect, and its %s refuses the match%s", s.label(side), args[0], words)
}

// object runs a command on one file, and decodes the JSON after what the game printed.
func (s *search) object(ctx context.Context, side int, into any, args ...string) error {
	out, err := s.output(ctx, side, append(args, "--json", "--timeout", "0")...)
	if err != nil {
		return err
	}
	at := max(bytes.LastIndex(out, []byte(`{"file":`)), 0)
	if err := json.NewDecoder(bytes.NewReader(out[at:])).Decode(into); err != nil {
		return fmt.Errorf("%s gave an answer that cannot be read: %w", s.label(side), err)
	}
	return nil
}

// checkReleased tells such a tool from any other program that knows no probe.
func (s *search) checkReleased(ctx context.Context, side int, p *process) error {
	help, _ := s.output(ctx, side, "verify", "--help")
	if !bytes.Contains(help, []byte("Re-simulate replays")) {
		return cmp.Or(ctx.Err(), p.noTool("it has no verify command"))
	}
	// "tool version go1.26.0 linux/amd64", if the tool is a program of its own
	version, _ := s.output(ctx, side, "--version")
	if m := versionLine.FindStringSubmatch(string(version)); m != nil {
		s.platforms[side] = match.Platform{Build: m[1], GoVersion: m[2], OS: m[3], Arch: m[4]}
	}
	return nil
}

var (
	versionLine  = regexp.MustCompile(`(\S+) (go\S+) (\w+)/(\w+)\n`)
	otherVersion = regexp.MustCompile(`recorded with version ".*, not version (".*")$`)
)

type hexChecksum uint64

func (c *hexChecksum) UnmarshalText(digits []byte) error {
	n, err := strconv.ParseUint(string(digits), 16, 64)
	*c = hexChecksum(n)
	return err
}

// verified is what verify prints. Checksum is that of LastTick, where it stopped.
type verified struct {
	OK       bool        `json:"ok"`
	LastTick int64       `json:"last_tick"`
	Checksum hexChecksum `json:"checksum"`
	Fault    *struct {
		Error string `json:"error"`
	} `json:"fault"`
}

// verify has a released build verify these ticks, as a replay of its own version.
func (s *search) verify(ctx context.Context, side int, dir string, ticks []replayfile.Record) (v verified, err error) {
	attempt := func() error {
		path := filepath.Join(dir, "match.replay")
		if err := s.writeReplay(path, s.games[side], ticks); err != nil {
			return err
		}
		return s.object(ctx, side, &v, "verify", path)
	}
	if err = attempt(); err != nil {
		if m := otherVersion.FindStringSubmatch(err.Error()); m != nil {
			s.games[side].Version, _ = strconv.Unquote(m[1]) // an empty one is refused
			s.notef("Build %c is version %s of the game, and the replay is of version %q.", 'A'+side, m[1], s.file.Header.Game.Version)
			err = attempt()
		}
	}
	if v.Fault != nil {
		cause, _, _ := strings.Cut(v.Fault.Error, "\n")
		err = fmt.Errorf("%s crashed: %s; its verify prints the stack", s.label(side), cause)
	}
	return v, err
}

func (s *search) writeReplay(path string, game match.Game, ticks []replayfile.Record) error {
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: game, Setup: s.file.Header.Setup, FirstTick: s.file.Header.FirstTick})
	if err == nil && s.firstWorld != nil {
		err = w.Keyframe(s.file.Header.FirstTick, s.firstWorld)
	}
	for i := 0; i < len(ticks) && err == nil; i++ {
		err = w.Tick(&ticks[i].Tick, ticks[i].Checksum, ticks[i].Agreed)
	}
	if err != nil {
		return err
	}
	return errors.Join(w.Close(), os.WriteFile(path, file.Bytes(), 0o600))
}

// withReleased bisects builds of which one or both have no probe.
func (s *search) withReleased(ctx context.Context, probes [2]*process) (*Result, error) {
	dir, err := os.MkdirTemp("", "lockstep-bisect-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var ticks []replayfile.Record // with the recorded checksums, or those of the probe
	old, live := 0, 1
	if probes[0] != nil {
		old, live = 1, 0
	}
	err = s.play(ctx, probes, never, func(p *played) bool {
		s.compareWithRecording(p, probes)
		if probes[live] != nil {
			p.Checksum, p.Agreed = p.answers[live].Checksum, true
		}
		ticks = append(ticks, p.Record)
		return ctx.Err() == nil
	})
	stop(probes)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	ticks = ticks[1:] // the first world has no tick
	if probes[live] == nil {
		return s.bothReleased(ctx, dir, ticks)
	}
	v, err := s.verify(ctx, old, dir, ticks)
	if err != nil {
		return nil, err
	}
	if v.OK {
		s.left[old] = s.left[live]
		return s.agreement(v.LastTick, uint64(v.Checksum)), nil
	}
	report, err := s.traceAlone(ctx, live, v)
	if err != nil {
		return nil, err
	}
	listing, err := s.askReleased(ctx, old, dir, report)
	if err != nil {
		return nil, err
	}
	s.notef("Build %c is of a release without bisect, and cannot stop between systems. The fields are those at the end of the tick, and the systems "+
		"those that wrote them in that build; its own explain finds both in this report. For the first system, build it with this release of the engine.", 'A'+old)
	if report.Tick == 1 {
		s.notef("Tick 1 is the first that it compares, so the cause may be in Init.")
	}
	result, err := s.parting(ctx, report)
	if err == nil && listing != nil {
		result.Explanation.AddListing(*listing)
	}
	return result, err
}

// traceAlone returns the report of the tick at which a released build stopped, with
// the worlds of the other one.
func (s *search) traceAlone(ctx context.Context, live int, v verified) (*match.Report, error) {
	p, err := launch(ctx, s.Builds[live], s.label(live), s.Patience)
	if err != nil {
		return nil, err
	}
	defer p.stop()
	if err := p.greet(ctx); err != nil {
		return nil, err
	}
	var probes [2]*process
	var last *played
	probes[live] = p
	if err := s.play(ctx, probes, v.LastTick, func(p *played) bool { last = p; return !p.traced }); err != nil {
		return nil, err
	}
	old := 1 - live
	last.answers[old].Checksum = uint64(v.Checksum)
	if s.left[live] < v.LastTick {
		s.left[old] = s.left[live]
	} else if last.Agreed && last.Checksum != uint64(v.Checksum) {
		s.left[old] = v.LastTick
	}
	s.noteRecording(v.LastTick)
	report := s.report(last)
	report.Game = s.games[old] // so that it takes the report
	if report.Agreed, err = p.world(ctx, report.Tick, 0); err == nil {
		report.Sides[live].World, err = p.world(ctx, report.Tick, len(last.answers[live].Systems))
	}
	return report, err
}

// askReleased has a released build run the bad tick again, and compare its own world
// with the one in the report. The listing is nil if it computes another world now.
func (s *search) askReleased(ctx context.Context, old int, dir string, report *match.Report) (*explain.Listing, error) {
	path, err := replayfile.SaveReport(dir, "", report)
	if err != nil {
		return nil, err
	}
	var explained struct {
		Comparisons []struct {
			A, B string
			explain.Listing
		} `json:"comparisons"`
	}
	if err := s.object(ctx, old, &explained, "explain", path, "--limit", strconv.Itoa(s.Limit)); err != nil {
		return nil, err
	}
	for _, c := range explained.Comparisons {
		if c.A == "A" && c.B == "B" {
			return &c.Listing, nil
		}
	}
	s.notef("Build %c computed another world when it ran the tick again, so it depends on something outside the match, and no field is known.", 'A'+old)
	return nil, nil
}

// bothReleased can only hold each build against the recording.
func (s *search) bothReleased(ctx context.Context, dir string, ticks []replayfile.Record) (*Result, error) {
	var vs [2]verified
	for i := range vs {
		var err error
		if vs[i], err = s.verify(ctx, i, dir, ticks); err != nil {
			return nil, err
		}
		if !vs[i].OK {
			s.left[i] = vs[i].LastTick
		}
	}
	const advice = "Both builds are of a release without bisect, and can only be held against the recording."
	tick := min(s.left[0], s.left[1])
	at := tick - s.file.Header.FirstTick - 1
	switch {
	case tick == never:
		s.notef(advice)
		return s.agreement(vs[0].LastTick, uint64(vs[0].Checksum)), nil
	case vs[0] == vs[1] || at < 0 || at >= int64(len(ticks)):
		return nil, fmt.Errorf("both builds leave the recording in the same way at tick %d, and are of a release that can compare nothing after that; "+
			"build one of them with this release of the engine", tick)
	}
	p := &played{Record: ticks[at]}
	for i, v := range vs {
		p.answers[i].Checksum = p.Checksum
		if s.left[i] == tick {
			p.answers[i].Checksum = uint64(v.Checksum)
		}
	}
	s.noteRecording(tick)
	s.notef("%s For the fields, build one of them with this release of the engine, and for the system both.", advice)
	return s.parting(ctx, s.report(p))
}
