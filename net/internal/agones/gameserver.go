package agones

import (
	"net"
	"strconv"
)

type annotation struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// gameServer is the part of the sidecar's GameServer that we read.
type gameServer struct {
	Status struct {
		State   string `json:"state"`
		Address string `json:"address"`
		Ports   []struct {
			Port int `json:"port"`
		} `json:"ports"`
	} `json:"status"`
}

// address returns where players reach the first port, or "" if that is not known yet.
func (g *gameServer) address() string {
	if g.Status.Address == "" || len(g.Status.Ports) == 0 {
		return ""
	}
	return net.JoinHostPort(g.Status.Address, strconv.Itoa(g.Status.Ports[0].Port))
}
