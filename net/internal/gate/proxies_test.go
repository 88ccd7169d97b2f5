package gate

import (
	"net"
	"net/http"
	"net/netip"
	"testing"
)

func TestOnlyNamedProxiesSayWhereAClientIs(t *testing.T) {
	proxies, err := ParseProxies([]string{"10.0.0.0/8", " ::1", "::ffff:172.16.0.0/108", "::ffff:198.51.100.1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:9", []string{"192.0.2.2"}, "192.0.2.1:9"},
		{"127.0.0.1:9", []string{"192.0.2.2"}, "127.0.0.1:9"},
		{"172.31.0.1:9", []string{"192.0.2.2"}, "192.0.2.2:0"},
		{"172.32.0.1:9", []string{"192.0.2.2"}, "172.32.0.1:9"},
		{"198.51.100.1:9", []string{"192.0.2.2"}, "192.0.2.2:0"},
		{"10.0.0.1:9", nil, "10.0.0.1:9"},
		{"10.0.0.1:9", []string{"unknown"}, "10.0.0.1:9"},
		{"[::ffff:10.0.0.1]:9", []string{"192.0.2.2:77"}, "192.0.2.2:77"},
		{"10.0.0.1:9", []string{"192.0.2.66, 192.0.2.2"}, "192.0.2.2:0"},
		{"[::1]:9", []string{"192.0.2.66", "2001:db8::1 , 10.2.2.2"}, "[2001:db8::1]:0"},
	} {
		got := proxies.client(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.peer)), http.Header{"X-Forwarded-For": c.forwarded})
		if got.String() != c.want {
			t.Errorf("%s with %q: got %v, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
	if _, err := ParseProxies([]string{"proxy.example.com"}); err == nil {
		t.Error("a name was taken for an address")
	}
}
