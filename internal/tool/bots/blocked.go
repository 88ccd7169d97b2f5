package bots

import (
	"context"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// joinBlocked joins from a network that drops UDP. The bot is not told so.
func joinBlocked(ctx context.Context, s *server.Server, link impair.Link) (*Bot, error) {
	socket, err := impair.Listen(link)
	if err != nil {
		return nil, err
	}
	socket.SetDown(true)
	relay, err := impair.NewRelay(s.Addr().String(), link)
	if err != nil {
		socket.Close()
		return nil, err
	}
	b, err := Join(ctx, s.URL(), client.Config{PacketConn: socket, WebSocketURL: relay.URL()}, nil)
	if err != nil {
		socket.Close()
		relay.Close()
		return nil, err
	}
	b.socket, b.relay = socket, relay
	return b, nil
}
