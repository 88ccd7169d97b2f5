package agones

import (
	"cmp"
	"net"
	"strconv"
)

type annotation struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// gameServer is the part of the sidecar's GameServer that we read.
type gameServer struct {
	// The sidecar's gateway spells a field as in its .proto file or in camel
	// case, depending on how it is set up.
	Meta      metadata `json:"object_meta"`
	CamelMeta metadata `json:"objectMeta"`
	Status    struct {
		State   string `json:"state"`
		Address string `json:"address"`
		Ports   []struct {
			Port int `json:"port"`
		} `json:"ports"`
	} `json:"status"`
}

type metadata struct {
	Annotations map[string]string `json:"annotations"`
}

// annotation returns the value that Agones has stored for one of our keys.
func (g *gameServer) annotation(key string) string {
	const prefix = "agones.dev/sdk-"
	return cmp.Or(g.Meta.Annotations[prefix+key], g.CamelMeta.Annotations[prefix+key])
}

// address returns where players reach the first port, or "" if that is not known yet.
func (g *gameServer) address() string {
	if g.Status.Address == "" || len(g.Status.Ports) == 0 {
		return ""
	}
	return net.JoinHostPort(g.Status.Address, strconv.Itoa(g.Status.Ports[0].Port))
}
