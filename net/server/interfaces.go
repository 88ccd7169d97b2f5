package server

import "net"

// adapter is one of this machine's network interfaces.
type adapter struct {
	flags net.Flags
	ips   []net.IP
}

func adapters() (all []adapter) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		a := adapter{flags: i.Flags}
		addrs, _ := i.Addrs()
		for _, addr := range addrs {
			if n, ok := addr.(*net.IPNet); ok {
				a.ips = append(a.ips, n.IP)
			}
		}
		all = append(all, a)
	}
	return all
}

// reachable returns the address to tell players of a socket that is bound to ip.
// If ip stands for all addresses that is a guess, and doubt says why it may be wrong.
func reachable(ip net.IP, adapters func() []adapter) (_ net.IP, doubt string) {
	if !ip.IsUnspecified() {
		return ip, ""
	}
	all := adapters()
	// Go reports a socket of both families as [::], so 0.0.0.0 takes only IPv4.
	find := func(is func(net.IP) bool) []net.IP {
		if found := firstOfEach(all, true, is); len(found) > 0 || ip.To4() != nil {
			return found
		}
		return firstOfEach(all, false, is)
	}
	switch found := find(net.IP.IsGlobalUnicast); {
	case len(found) == 1:
		return found[0], ""
	case len(found) > 1:
		return found[0], "this machine is on several networks"
	}
	return append(find(net.IP.IsLoopback), net.IPv4(127, 0, 0, 1))[0], "this machine is on no network"
}

// firstOfEach returns the first fitting address of each adapter that works. A
// bridge with nothing behind it, such as Docker's, is up but not running.
func firstOfEach(adapters []adapter, v4 bool, is func(net.IP) bool) (found []net.IP) {
	const working = net.FlagUp | net.FlagRunning
	for _, a := range adapters {
		for _, ip := range a.ips {
			if a.flags&working == working && (ip.To4() != nil) == v4 && is(ip) {
				found = append(found, ip)
				break
			}
		}
	}
	return found
}
