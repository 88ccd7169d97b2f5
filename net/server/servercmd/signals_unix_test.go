//go:build unix

package servercmd

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
)

func (p *process) signal(t *testing.T, s syscall.Signal) {
	t.Helper()
	if err := p.Process.Signal(s); err != nil {
		t.Fatal(err)
	}
}

// survives checks that a match goes on after trouble, and that SIGTERM still drains it.
func (p *process) survives(t *testing.T, trouble func()) {
	t.Helper()
	player := nettest.Join(t, p.url, game, client.Config{Players: 1})
	player.Advance(5)
	trouble()
	player.Advance(20)
	p.signal(t, syscall.SIGTERM)
	p.succeed(t)
	player.Finish(client.Stopped)
	if v := nettest.Verify(t, p.replay(t)); v.Cut {
		t.Errorf("got %+v", v)
	}
}

func TestHangupIsSurvived(t *testing.T) {
	t.Parallel()
	p := start(t, nil, "--grace", "0s")
	p.survives(t, func() { p.signal(t, syscall.SIGHUP) })
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func TestReaderOfTheLogMayExit(t *testing.T) {
	t.Parallel()
	r, w := pipe(t)
	startLoggingTo(t, w, nil, "--grace", "0s").survives(t, func() { r.Close() })
}

func TestReaderOfTheLogMayStall(t *testing.T) {
	t.Parallel()
	_, w := pipe(t)
	w.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
	if n, _ := w.Write(make([]byte, 4<<20)); n == 4<<20 {
		t.Fatal("the pipe is not full")
	}
	startLoggingTo(t, w, nil, "--grace", "0s").survives(t, func() {})
}

func TestStallOfTheProcessIsLogged(t *testing.T) {
	t.Parallel()
	p := start(t, nil, "--grace", "0s")
	p.survives(t, func() {
		p.signal(t, syscall.SIGSTOP)
		time.Sleep(1500 * time.Millisecond)
		p.signal(t, syscall.SIGCONT)
		nettest.Await(t, "the warning", func() bool { return strings.Contains(p.log.String(), "the server stood still") })
	})
}
