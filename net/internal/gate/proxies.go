package gate

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the reverse proxies whose word counts on where a client is.
type Proxies []netip.Prefix

// ParseProxies reads IP addresses and networks.
func ParseProxies(texts []string) (Proxies, error) {
	var proxies Proxies
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if ip, bad := netip.ParseAddr(text); bad == nil {
			network, err = ip.Prefix(ip.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("bad proxy %q: want an IP address or a network, such as 10.0.0.0/8", text)
		}
		if ip := network.Addr(); ip.Is4In6() && network.Bits() >= 96 { // as some logs show IPv4
			network = netip.PrefixFrom(ip.Unmap(), network.Bits()-96)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

func (p Proxies) has(ip netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// client returns where a request comes from. Each proxy appends the address that
// it heard, so the list holds from its end to the first that is not a proxy. What
// stands before that is whatever the client liked to write.
func (p Proxies) client(peer net.Addr, header http.Header) net.Addr {
	for _, text := range slices.Backward(strings.Split(strings.Join(header.Values("X-Forwarded-For"), ","), ",")) {
		text = strings.TrimSpace(text)
		hop, err := netip.ParseAddrPort(text) // some add the port
		if ip, bad := netip.ParseAddr(text); bad == nil {
			hop, err = netip.AddrPortFrom(ip, 0), nil
		}
		if err != nil || !p.has(ipOf(peer)) {
			break
		}
		peer = net.TCPAddrFromAddrPort(netip.AddrPortFrom(hop.Addr().WithZone(""), hop.Port()))
	}
	return peer
}
