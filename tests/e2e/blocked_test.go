package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/netns"
)

func (s summary) transports() (used []string) {
	for _, c := range s.Clients {
		used = append(used, c.Transport)
	}
	return used
}

// startOn starts a process on a host, where no proxy of this machine's is in reach.
func (p *process) startOn(h *netns.Host) *process {
	p.Env = append(p.Env, "NO_PROXY=*")
	h.Do(func() error {
		p.start()
		return nil
	})
	return p
}

func TestAPlayerWhoseRouterDropsUDPIsInTheMatch(t *testing.T) {
	parallel(t)
	internet := netns.New(t)
	host := internet.Host()
	office, router := internet.Private(netns.RandomPorts)
	router.Drop("udp")
	server := command(t, "server", "--listen", host.IP.String()+":4433", "--tcp", "--open", "--players", "1", "--slots", "2", "--ticks", "300").startOn(host)
	server.await("\n")
	url, _, _ := strings.Cut(server.stdout.String(), "\n")
	free := command(t, "client", "bot", url, "--json", "--transport", "quic").startOn(internet.Host())
	eventually(t, "the first player is in", func() bool { return strings.Contains(server.stderr.String(), "msg=joined") })

	desk := office.Host()
	start := time.Now()
	blocked := command(t, "client", "bot", url, "--json").startOn(desk)
	eventually(t, "the second player is in", func() bool { return strings.Count(server.stderr.String(), "msg=joined") == 2 })
	t.Logf("its first tick came %v after its process was started", time.Since(start))
	wantAll(t, server.stderr.String(), "from="+router.IP.String())
	hopeless := command(t, "client", "bot", url, "--transport", "quic").startOn(desk)

	s := parse(t, free.finish(0), blocked.finish(0))
	if s.agreed(t, 2, 300, 0); !slices.Equal(s.transports(), []string{"quic", "tcp"}) {
		t.Errorf("the transports are %v", s.transports())
	}
	hopeless.finish(2)
	wantAll(t, hopeless.stderr.String(), "is its UDP port open?")
}

func TestDemoFallsBackToWebSocket(t *testing.T) {
	parallel(t)
	s := parse(t, run(t, 0, "client", "demo", "--players", "2", "--block-udp", "1", "--ticks", "120", "--json"))
	if s.agreed(t, 2, 120, 0); !slices.Equal(slices.Sorted(slices.Values(s.transports())), []string{"quic", "tcp"}) {
		t.Errorf("the transports are %v", s.transports())
	}
}
