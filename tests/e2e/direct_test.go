package e2e

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/netns"
)

// wentDirect checks that two clients played to one end, and how many others each heard. It does not
// ask for rollbacks as agreed does: one whose frames just follow the other's hints has none.
func (s summary) wentDirect(t *testing.T, ticks int64, peers int) {
	t.Helper()
	if len(s.Clients) != 2 || s.Desyncs != 0 || s.Clients[0].Rollbacks+s.Clients[1].Rollbacks == 0 {
		t.Fatal("want two clients, some rollbacks and no desync")
	}
	for _, c := range s.Clients {
		if c.Ticks != ticks || c.Checksum != s.Clients[0].Checksum || c.DirectPeers != peers {
			t.Errorf("want tick %d, one checksum and %d direct peers: %+v", ticks, peers, c)
		}
	}
}

func TestTheDemoShowsDirectInputs(t *testing.T) {
	parallel(t)
	parse(t, run(t, 0, "client", "demo", "--players", "2", "--ticks", "180", "--direct", "--json")).wentDirect(t, 180, 1)
}

func TestDirectInputsBehindTwoRouters(t *testing.T) {
	for name, c := range map[string]struct {
		ports netns.Ports
		peers int
	}{"that keep ports": {netns.KeepPorts, 1}, "with random ports": {netns.RandomPorts, 0}} {
		t.Run(name, func(t *testing.T) {
			parallel(t)
			startOn := func(h *netns.Host, p *process) *process {
				h.Do(func() error { p.start(); return nil })
				return p
			}
			internet := netns.New(t)
			host := internet.Host()
			server := startOn(host, command(t, "server", "--listen", host.IP.String()+":0", "--open", "--direct"))
			server.await("\n")
			url, _, _ := strings.Cut(server.stdout.String(), "\n")
			var bots []*process
			for range 2 {
				home, _ := internet.Private(c.ports)
				bots = append(bots, startOn(home.Host(), command(t, "client", "bot", url, "--ticks", "180", "--direct", "--json")))
			}
			parse(t, bots[0].finish(0), bots[1].finish(0)).wentDirect(t, 180, c.peers)
		})
	}
}
