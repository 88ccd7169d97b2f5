package server

import (
	"net"
	"strings"
	"testing"
)

func TestAddressForASocketOnAllInterfaces(t *testing.T) {
	const working = net.FlagUp | net.FlagRunning
	with := func(flags net.Flags, ips string) adapter {
		a := adapter{flags: flags}
		for ip := range strings.FieldsSeq(ips) {
			a.ips = append(a.ips, net.ParseIP(ip))
		}
		return a
	}
	lo, v6, both := with(working, "127.0.0.1 ::1"), with(working, "fe80::1 2001:db8::1 2001:db8::2"), with(working, "2001:db8::1 192.0.2.1")
	for name, c := range map[string]struct {
		adapters           []adapter
		bound, want, doubt string
	}{
		"both families":          {[]adapter{lo, both}, "::", "192.0.2.1", ""},
		"only IPv6":              {[]adapter{lo, v6}, "::", "2001:db8::1", ""},
		"bridges that are down":  {[]adapter{lo, with(0, "172.17.0.1"), with(net.FlagUp, "172.18.0.1"), both}, "::", "192.0.2.1", ""},
		"two networks":           {[]adapter{lo, with(working, "10.0.0.1"), both}, "::", "10.0.0.1", "several networks"},
		"an IPv4 socket on IPv6": {[]adapter{lo, v6}, "0.0.0.0", "127.0.0.1", "no network"},
		"only IPv6 loopback":     {[]adapter{with(working, "::1")}, "::", "::1", "no network"},
		"one address":            {nil, "192.0.2.9", "192.0.2.9", ""},
	} {
		ip, doubt := reachable(net.ParseIP(c.bound), func() []adapter { return c.adapters })
		if ip.String() != c.want || !strings.Contains(doubt, c.doubt) || c.doubt == "" && doubt != "" {
			t.Errorf("%s: got %v, %q", name, ip, doubt)
		}
	}
}
