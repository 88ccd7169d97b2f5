package bisect

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/probe"
)

const (
	// ahead is how many requests may be unanswered. It lets both builds run at once,
	// and at full speed at the far end of an ssh connection.
	ahead = 256

	// grace is how long a probe may take to end by itself, which lets such as
	// "go run" or "docker run" clean up.
	grace = 500 * time.Millisecond

	maxLine = match.MaxSnapshotSize/3*4 + 1<<20
)

// process is a running probe.
type process struct {
	label    string // begins its errors
	patience time.Duration
	requests chan probe.Request
	answers  chan probe.Answer // closed once the process has ended
	chatter  tail              // what else it writes to stdout
	stderr   tail
	garbled  error // set before answers is closed, as is exit
	exit     *exec.Cmd
	stop     func()

	platform match.Platform
	games    []match.Game
}

// errReleased is that of a replay tool of the first release, which has no probe.
var errReleased = errors.New("the replay tool has no probe")

// fault is a panic of the game.
type fault struct{ error }

// launch starts a probe. The caller must call stop.
func launch(ctx context.Context, b Build, label string, patience time.Duration) (*process, error) {
	ctx, cancel := context.WithCancel(ctx)
	p := &process{
		label: label, patience: patience, chatter: tail{size: chatterSize}, stderr: tail{size: chatterSize}, exit: b.command(ctx, probe.Command),
		requests: make(chan probe.Request, ahead), answers: make(chan probe.Answer, ahead),
	}
	stdout, printed := io.Pipe()
	p.exit.Stdout, p.exit.Stderr = printed, &p.stderr
	stdin, err := p.exit.StdinPipe()
	if err == nil {
		err = p.exit.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("%s cannot be started: %w%s", label, err, foreignHint(err.Error()))
	}
	var work sync.WaitGroup
	quit := make(chan struct{})
	work.Go(func() {
		defer stdin.Close()
		for encoder := json.NewEncoder(stdin); ; {
			select {
			case request := <-p.requests:
				_ = encoder.Encode(request) // the reader finds out why the process has gone
			case <-quit:
				return
			}
		}
	})
	work.Go(func() {
		_ = p.exit.Wait() // its ProcessState is read
		printed.Close()
	})
	work.Go(func() {
		p.garbled = p.read(ctx, stdout)
		stdout.Close()
		close(p.answers)
	})
	p.stop = sync.OnceFunc(func() {
		defer cancel()
		defer time.AfterFunc(grace, cancel).Stop()
		close(quit)
		work.Wait()
	})
	return p, nil
}

func foreignHint(message string) string {
	if strings.Contains(strings.ToLower(message), "exec format error") {
		return `; a build for another architecture needs its emulator, as in "qemu-aarch64 ./tool"`
	}
	return ""
}

func (p *process) read(ctx context.Context, stdout io.Reader) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for lines.Scan() {
		object, ours := bytes.CutPrefix(lines.Bytes(), []byte(probe.Prefix))
		if !ours {
			if len(object) > 0 {
				fmt.Fprintf(&p.chatter, "%s\n", object)
			}
			continue
		}
		var answer probe.Answer
		if err := json.Unmarshal(object, &answer); err != nil {
			return err
		}
		select {
		case p.answers <- answer:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return lines.Err()
}

func (p *process) lastWords() (words string, crash bool) {
	if words, crash = p.stderr.lastWords(); words != "" {
		return words, crash
	}
	return p.chatter.lastWords()
}

// errEnded and errSilent are why no answer came.
var errEnded, errSilent = errors.New("ended"), errors.New("silent")

func (p *process) next(ctx context.Context) (probe.Answer, error) {
	var expired <-chan time.Time
	if p.patience > 0 {
		timer := time.NewTimer(p.patience)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case answer, open := <-p.answers:
		switch {
		case open:
			return answer, nil
		case ctx.Err() != nil:
			return answer, ctx.Err()
		case p.garbled != nil:
			return answer, fmt.Errorf("%s gave an answer that cannot be read: %w", p.label, p.garbled)
		}
		return answer, errEnded
	case <-expired:
		return probe.Answer{}, errSilent
	case <-ctx.Done():
		return probe.Answer{}, ctx.Err()
	}
}

// greet waits for the greeting, and names a program that gives none for what it is.
func (p *process) greet(ctx context.Context) error {
	answer, err := p.next(ctx)
	words, crash := p.lastWords()
	switch err {
	case nil:
	case errSilent:
		return fmt.Errorf("%s hangs, or is no replay tool: it gave no answer for %v after its start; if it is only slow, raise --timeout", p.label, p.patience)
	case errEnded:
		switch state := p.exit.ProcessState; {
		case state.ExitCode() == 126 || state.ExitCode() == 127: // a shell's
			return fmt.Errorf("%s cannot be started%s%s", p.label, words, foreignHint(words))
		case crash || !state.Exited() || state.ExitCode() > 128 && state.ExitCode() < 255:
			return fmt.Errorf("%s crashed at its start (%v)%s", p.label, state, words)
		case strings.Contains(words, `unknown command "`+probe.Command+`"`):
			return errReleased
		default:
			return p.noTool(fmt.Sprintf("it ended (%v) without an answer%s", state, words))
		}
	default:
		return err
	}
	if answer.Protocol < 1 {
		return p.noTool("its greeting names no protocol")
	}
	err = probe.Unpack(answer.Platform, p.platform.Unpack)
	p.games = make([]match.Game, len(answer.Games))
	for i, packed := range answer.Games {
		err = errors.Join(err, probe.Unpack(packed, p.games[i].Unpack))
	}
	if err != nil {
		return fmt.Errorf("%s gave a greeting that cannot be read: %w", p.label, err)
	}
	return nil
}

func (p *process) noTool(why string) error {
	return fmt.Errorf(`%s is no replay tool (a program that calls replaycmd.Main, or "lockstep replay"): %s`, p.label, why)
}

// answer returns the next one, which is about this tick.
func (p *process) answer(ctx context.Context, tick int64) (probe.Answer, error) {
	answer, err := p.next(ctx)
	cause, _, _ := strings.Cut(answer.Error, "\n")
	switch {
	case err == errSilent:
		err = fmt.Errorf("%s hangs on tick %d: it gave no answer for %v; if it is only slow, raise --timeout", p.label, tick, p.patience)
	case err == errEnded:
		words, _ := p.lastWords()
		err = fmt.Errorf("%s crashed on tick %d (%v)%s", p.label, tick, p.exit.ProcessState, words)
	case answer.Fault:
		err = fault{fmt.Errorf("%s crashed: %s; its verify prints the stack", p.label, cause)}
	case answer.Error != "":
		err = fmt.Errorf("%s cannot play tick %d: %s", p.label, tick, cause)
	}
	return answer, err
}

// world returns a snapshot of the last traced tick, after so many systems.
func (p *process) world(ctx context.Context, tick int64, moment int) ([]byte, error) {
	p.requests <- probe.Request{Do: probe.World, Moment: moment}
	answer, err := p.answer(ctx, tick)
	return answer.Snapshot, err
}
