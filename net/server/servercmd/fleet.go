package servercmd

import (
	"cmp"
	"context"
	"encoding/hex"
	"net"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/agones"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/server"
)

// joinFleet reports health while alive lasts, and follows the allocation while
// serving does. It calls over when the allocation has ended. The result tells
// Agones that the server is done, and is for after the drain.
func (o *options) joinFleet(alive, serving context.Context, helpers *sync.WaitGroup, s *server.Server, over func()) (leave func(context.Context)) {
	log := o.config.Logger
	if u, err := link.ParseURL(s.URL()); err == nil && u.Pin == nil && o.config.PublicAddress == "" {
		log.Warn("the URL for Agones will have the node's address; unless the certificate is for that, give its host name with --public-address")
	}
	sidecar := agones.New(o.agonesPort, log)
	sidecar.Patience, sidecar.Linger = o.agonesPatience, o.agonesLinger
	helpers.Go(func() {
		defer sidecar.Close()
		sidecar.Ping(alive, func() bool { return s.Stats().Healthy })
	})
	helpers.Go(func() {
		if sidecar.Serve(serving, agones.Server{
			Annotations: func(address string) map[string]string { return o.annotations(s, address) },
			Rooms: func() (int, int64) {
				// A result that is not yet posted would be lost with the pod.
				stats := s.Stats()
				return stats.Rooms + stats.PendingResults, stats.RoomsUsed
			},
		}) == nil {
			log.Info("the allocation is over")
			over()
		}
	})
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if sidecar.Shutdown(ctx) != nil {
			log.Warn("Agones was not told of the shutdown")
		}
	}
}

// annotations returns what a matchmaker hands to the players of an allocation,
// or nil while the address for that is not known.
func (o *options) annotations(s *server.Server, assigned string) map[string]string {
	u, err := link.ParseURL(s.BrowserURL())
	if err != nil {
		return nil
	}
	// A public host without a port gets the one that Agones assigned.
	_, port, _ := net.SplitHostPort(assigned)
	u.Address = link.WithPort(cmp.Or(o.config.PublicAddress, assigned), port)
	if _, port, _ := net.SplitHostPort(u.Address); port == "" {
		return nil
	}
	values := map[string]string{"lockstep-browser-url": u.String()}
	u.Certificates = nil
	values["lockstep-url"] = u.String()
	if u.Pin != nil {
		values["lockstep-pin"] = hex.EncodeToString(u.Pin[:])
	}
	return values
}
