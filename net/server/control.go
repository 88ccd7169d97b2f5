package server

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// RoomInfo is a room as it is now.
type RoomInfo struct {
	Name string
	// Phase is "lobby", "countdown", "running", "paused", "settling" or "ended".
	Phase string
	// Game is empty until the first player has come.
	Game     string
	Settings []byte
	Slots    int
	// Tick is the newest confirmed one.
	Tick int64
	// Players are those who hold a slot, in its order.
	Players    []PlayerInfo
	Spectators int
}

// PlayerInfo is the holder of a slot.
type PlayerInfo struct {
	Slot int
	// ID is the ticket's Player.
	ID      string
	Profile sim.Profile
	// State is "reserved", "waiting", "loading", "playing" or "away".
	State          string
	Ready, Lagging bool
}

// Message is what a player says outside the simulation.
type Message struct {
	Room string
	// Slot and ID, which is the ticket's Player, are the sender's.
	Slot int
	ID   string
	// To are the slots that it is for, or none if it is for everyone.
	To []int
	// Text may be any bytes.
	Text string
}

// Rooms returns the rooms that have a match to play or to finish, by name.
func (s *Server) Rooms() (rooms []RoomInfo) {
	for _, h := range s.allHosts() {
		h.do(func() {
			if !h.over.Load() && (h.machine == nil || !h.machine.Mustering()) {
				rooms = append(rooms, h.info())
			}
		})
	}
	slices.SortFunc(rooms, func(a, b RoomInfo) int { return strings.Compare(a.Name, b.Name) })
	return rooms
}

func (h *host) info() RoomInfo {
	if h.machine == nil {
		return RoomInfo{Name: h.name, Phase: wire.Lobby.String(), Settings: slices.Clone(h.config.Settings), Slots: h.config.Slots}
	}
	stats, setup := h.machine.Stats(), h.machine.Setup()
	info := RoomInfo{
		Name: h.name, Phase: stats.Phase.String(), Game: h.machine.Game().Name, Settings: slices.Clone(setup.Settings),
		Slots: setup.Slots, Tick: stats.Tick, Spectators: stats.Spectators,
	}
	for _, p := range h.machine.Holders() {
		info.Players = append(info.Players, PlayerInfo{p.Slot, p.Player, sim.Profile(p.Profile), p.State.String(), p.Ready, p.Lagging})
	}
	return info
}

// control runs f under the lock of the newest room with a name. One whose match is over
// counts while its clients may linger, since they can still talk.
func (s *Server) control(name string, f func(*host) error) error {
	s.mu.Lock()
	hosts := slices.Clone(s.rooms[name])
	s.mu.Unlock()
	err := fmt.Errorf("there is no room %q", name)
	if len(hosts) > 0 && name != unlisted {
		h := hosts[len(hosts)-1]
		h.do(func() {
			if !h.over.Load() || h.config.Linger > 0 {
				err = f(h)
			}
		})
	}
	return err
}

// steer is control for what needs a room that a player has come to.
func (s *Server) steer(name string, f func(*room.Room) error) error {
	return s.control(name, func(h *host) error {
		if h.machine == nil {
			return fmt.Errorf("no player has joined the room %q yet", name)
		}
		return f(h.machine)
	})
}

// Kick throws out the player in a slot, and any others on its machine. Its client gets
// the reason as a Denied error, Step sees it leave, and the result keeps the reason. A
// player with an id cannot enter that room again. One who lingers after the match is only
// disconnected, and keeps its result.
func (s *Server) Kick(name string, slot int, reason string) error {
	return s.steer(name, func(r *room.Room) error {
		return r.Kick(s.now(), slot, cmp.Or(reason, "the server has removed the player"))
	})
}

// End ends a room's match at its current tick, as [Stopped] and with a reason that the
// clients get. It also ends the room, if its match was over already: there is no rematch,
// and each client is disconnected once it has the result, whatever [RoomConfig.Linger] says.
func (s *Server) End(name, reason string) error {
	return s.control(name, func(h *host) error {
		if h.machine == nil {
			h.ended = true
		} else {
			h.machine.Stop(s.now(), reason)
		}
		return nil
	})
}

// Start starts a room's match with the players who are there, ready or not, and however few.
func (s *Server) Start(name string) error {
	return s.steer(name, func(r *room.Room) error { return r.Start(s.now()) })
}

// SetSettings changes the settings of a room with [RoomConfig.Lobby] before its match
// starts, which makes every player unready.
func (s *Server) SetSettings(name string, settings []byte) error {
	return s.control(name, func(h *host) error {
		if h.machine != nil {
			return h.machine.SetSettings(s.now(), settings)
		}
		c := h.config
		c.Settings = slices.Clone(settings)
		err := c.check(&s.config.Limits)
		if err == nil {
			h.config = c
		}
		return err
	})
}

// SetSpeed changes a room's [RoomConfig.Speed]. It fails while a client is there that is
// too old to follow.
func (s *Server) SetSpeed(name string, speed float64) error {
	return s.steer(name, func(r *room.Room) error { return r.SetSpeed(s.now(), wire.SpeedOf(speed)) })
}

// screen calls Config.OnMessage, whose panic costs one message.
func (h *host) screen(slot int, player string, to uint64, text string) (passed string, err error) {
	defer func() {
		if v := recover(); v != nil {
			h.log.Error("OnMessage panicked", "panic", v, "stack", string(debug.Stack()))
			err = errors.New("the server's check failed")
		}
	}()
	return h.server.config.OnMessage(Message{Room: h.name, Slot: slot, ID: player, To: wire.Slots(to), Text: text})
}
