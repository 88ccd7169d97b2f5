package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// defaultRoom is the room of a client that names none.
const defaultRoom = "default"

// Request is what a client says of itself, for [Config.Admit] to judge. One who
// resumes while its place is held is not judged again.
type Request struct {
	// Room may be empty, which asks for the ticket's room, or else "default".
	Room string
	// Token is the client's Config.Token.
	Token string
	// Spectate reports that the client only wants to watch.
	Spectate bool
	// LocalPlayers is how many players on its machine want a slot.
	LocalPlayers int
	// Game and Version name the client's game.
	Game, Version string
	// From is the client's address: a *net.UDPAddr, or a *net.TCPAddr for WebSocket.
	From net.Addr
}

// serve runs one connection from its hello to its end.
func (s *Server) serve(conn link.Conn, from net.Addr, deadline time.Time) {
	ctx, cancel := context.WithDeadline(s.closed, deadline)
	defer cancel()
	pump, c, err := s.greet(ctx, conn, from)
	if err != nil {
		why, refused := errors.AsType[*wire.Error](err)
		if refused {
			s.refuse(from, why)
		} else {
			why = wire.Errorf(wire.Protocol, "no hello")
		}
		conn.Close(why.Code, why.Reason)
		return
	}
	cancel()
	pump.Run(c, c.maxFrame, c.ended)
}

// greet reads the hello and brings the client into its room.
func (s *Server) greet(ctx context.Context, conn link.Conn, from net.Addr) (*link.Pump, *connection, error) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		why := s.impatience()
		conn.Close(why.Code, why.Reason)
	})
	pump, message, err := link.Accept(conn, s.config.Limits.HelloSize)
	if !stop() {
		<-interrupted
		return nil, nil, s.impatience()
	}
	if err != nil {
		return nil, nil, err
	}
	hello, err := wire.ParseHello(message)
	if err != nil {
		return nil, nil, err
	}
	hello.Spectate = hello.Spectate || hello.Look
	admission := room.Admission{Address: directAddress(conn)}
	rand.Read(admission.Secret[:])
	if hello.Resuming() {
		c, err := s.resume(pump, hello, admission)
		if err == room.ErrInUse {
			// A program that crashed a moment ago is told from one that still runs by its silence.
			select {
			case <-time.After(room.Stale):
				c, err = s.resume(pump, hello, admission)
			case <-ctx.Done():
			}
		}
		// A spectator whose place is no longer held may simply come in again.
		if err != errGone || !hello.Spectate {
			return pump, c, err
		}
	}
	hello.Term = wire.Term{} // it comes as a newcomer
	ticket, err := s.admit(ctx, hello, from)
	if err != nil {
		return nil, nil, err
	}
	admission.Player, admission.Vouched = ticket.Player, ticket.Profile
	admission.Slot, admission.FixedSlot = ticket.Slot, ticket.FixedSlot
	c, err := s.join(ticket.Room, pump, hello, admission)
	if err == nil {
		c.host.log.Info("admitted", "player", ticket.Player, "slot", c.slot, "from", from.String())
	}
	return pump, c, err
}

// impatience says why the server no longer waits for a hello.
func (s *Server) impatience() *wire.Error {
	if s.closed.Err() != nil {
		return errStopping
	}
	return wire.Errorf(wire.Timeout, "no hello within %v", s.config.Limits.HelloTimeout)
}

// admit returns a new client's ticket, with its room filled in.
func (s *Server) admit(ctx context.Context, h *wire.Hello, from net.Addr) (t Ticket, err error) {
	switch c := &s.config; {
	case c.takesTokens():
		t, err = s.readToken(ctx, h.Token, time.Now())
	case c.Admit != nil:
		t, err = s.ask(ctx, Request{Room: h.Room, Token: h.Token, Spectate: h.Spectate, LocalPlayers: h.LocalPlayers(), Game: h.Game.Name, Version: h.Game.Version, From: from})
	}
	switch {
	case err != nil:
		return t, wire.Errorf(wire.Denied, "%s", text.Clip(err.Error(), 300))
	case t.Room != "" && h.Room != "" && t.Room != h.Room:
		return t, wire.Errorf(wire.Denied, "the token is for another room")
	case t.Spectator && !h.Spectate:
		return t, wire.Errorf(wire.Denied, "the token only allows watching")
	case (s.config.takesTokens() || s.config.Admit != nil) && h.LocalPlayers() > max(t.LocalPlayers, 1):
		return t, wire.Errorf(wire.Denied, "the token is good for %d of the client's %d players", max(t.LocalPlayers, 1), h.LocalPlayers())
	}
	t.Room = cmp.Or(t.Room, h.Room, defaultRoom)
	if err := checkName("room", t.Room); err != nil {
		return t, wire.Errorf(wire.Protocol, "%v", err)
	}
	return t, nil
}

// ask calls Config.Admit, whose panic costs one client its connection.
func (s *Server) ask(ctx context.Context, r Request) (t Ticket, err error) {
	defer func() {
		if v := recover(); v != nil {
			s.log.Error("Admit panicked", "panic", v, "stack", string(debug.Stack()))
			err = errors.New("the server's check failed")
		}
	}()
	if t, err = s.config.Admit(ctx, r); err != nil {
		return t, err
	}
	if err := t.checkSeats(); err != nil {
		return t, fmt.Errorf("in the ticket, %w", err)
	}
	return t, nil
}

// refuse counts and logs a refusal. Strangers decide how many there are, so the
// log gets only so many a second.
func (s *Server) refuse(from net.Addr, why *wire.Error) {
	s.metrics.refusals.WithLabelValues(why.Code.String()).Inc()
	if s.refusalLog.Allow() {
		s.log.Warn("refused", "from", from.String(), "code", why.Code.String(), "reason", why.Reason)
	}
}
