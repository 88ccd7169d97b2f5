package gate

import "net"

// tally counts things in all and by address.
type tally struct {
	total int
	by    map[string]int
}

func (t *tally) add(key string, n int) {
	if t.by == nil {
		t.by = map[string]int{}
	}
	t.total += n
	t.by[key] += n
	if t.by[key] == 0 {
		delete(t.by, key)
	}
}

// addressKey returns what counts as one address: an IPv4 address, or an IPv6
// /64, which is what one subscriber gets.
func addressKey(addr net.Addr) string {
	ip := ipOf(addr)
	if !ip.IsValid() {
		return addr.String()
	}
	if ip.Is4() {
		return ip.String()
	}
	prefix, _ := ip.Prefix(64)
	return prefix.String()
}
