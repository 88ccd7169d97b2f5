//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// suspend stops a process for a time, as a laptop's lid or a host's migration does.
func (p *process) suspend(d time.Duration) {
	p.t.Helper()
	err := p.Process.Signal(syscall.SIGSTOP)
	if err == nil {
		time.Sleep(d)
		err = p.Process.Signal(syscall.SIGCONT)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// underWay starts a server and two bots, and waits for their match to begin.
func underWay(t *testing.T, ticks int64) (server, a, b *process) {
	server = command(t, "server", "--listen", "127.0.0.1:0").start()
	server.await("\n")
	url, _, _ := strings.Cut(server.stdout.String(), "\n")
	args := []string{"bot", url, "--ticks", fmt.Sprint(ticks), "--json"}
	a, b = command(t, "client", args...).start(), command(t, "client", args...).start()
	eventually(t, "both have joined", func() bool { return strings.Count(server.stderr.String(), "msg=joined") == 2 })
	time.Sleep(time.Second / 2)
	return server, a, b
}

func TestAClientStoppedForLongerThanItsTimeoutResumes(t *testing.T) {
	parallel(t)
	const ticks = 21 * 60
	server, a, b := underWay(t, ticks)
	b.suspend(17 * time.Second)
	parse(t, a.finish(0), b.finish(0)).agreed(t, 2, ticks, 0)
	if log := server.stderr.String(); strings.Count(log, "msg=admitted") != 2 || strings.Contains(log, "msg=refused") {
		t.Errorf("the client did not simply resume:\n%s", log)
	}
	t.Log(&server.stderr)
}

// QUIC gives up on a connection after 5 s, so the first of these is a race.
func TestAStoppedServerDropsNobody(t *testing.T) {
	parallel(t)
	const ticks = 6 * 60
	server, a, b := underWay(t, ticks)
	server.suspend(5 * time.Second)
	time.Sleep(2 * time.Second)
	server.suspend(7 * time.Second)
	parse(t, a.finish(0), b.finish(0)).agreed(t, 2, ticks, 0)
	log := server.stderr.String()
	wantAll(t, log, "the server stood still")
	for _, blame := range []string{"msg=dropped", "msg=refused", "msg=disconnected"} {
		if strings.Contains(log, blame) {
			t.Errorf("the log has %s", blame)
		}
	}
	t.Log(log)
}
