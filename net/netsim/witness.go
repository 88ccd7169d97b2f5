package netsim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// This is the part of the oracle for what surrounds the ticks: messages, profiles and the result.

// saying is a message that a client has sent.
type saying struct {
	text string
	to   []int
}

// owed is a message that the room has passed on, and that a client has yet to hear.
type owed[W any, I comparable] struct {
	hearer     *Control[W, I]
	from       int
	text       string
	at         time.Duration
	connection *end
}

// passOn is the room's hook for messages. Each must be a later one of its sender than the last.
func (d *watchdog[W, I]) passOn(slot int, player string, to uint64, text string) (string, error) {
	index, _ := strconv.Atoi(player)
	c := d.run.clients[index]
	i := slices.IndexFunc(c.said, func(s saying) bool { return s.text == text })
	if i < 0 {
		d.failf("a message of client %d was passed on twice, or out of order", c.index)
		return text, nil
	}
	said := c.said[i]
	c.said = c.said[i+1:]
	for _, o := range d.run.clients {
		addressed := len(said.to) == 0 && o.delay() < time.Millisecond || slices.ContainsFunc(o.peer.Slots(), func(s int) bool { return slices.Contains(said.to, s) })
		// One that has dialled may have its welcome before this, or not.
		if o.started && (addressed || !o.admitted) && !o.ended() && !o.v1 {
			m := owed[W, I]{o, slot, text, c.Now(), o.end}
			if !o.admitted || o.peer.State() != peer.Connected {
				m.connection = nil
			}
			d.owed = append(d.owed, m)
		}
	}
	return text, nil
}

func (d *watchdog[W, I]) sawMessage(c *Control[W, I], e peer.Event) {
	i := slices.IndexFunc(d.owed, func(m owed[W, I]) bool { return m.hearer == c && m.from == e.Slot && m.text == e.Text })
	if i < 0 && c.ended() {
		return // nothing is owed to it any more
	}
	if i < 0 {
		d.failf("client %d heard a message of slot %d that was not for it, or heard it twice", c.index, e.Slot)
		return
	}
	d.owed = slices.Delete(d.owed, i, i+1)
}

func (d *watchdog[W, I]) lookAtMessages() {
	d.owed = slices.DeleteFunc(d.owed, func(m owed[W, I]) bool {
		o := m.hearer
		if o.ended() || !d.overdue(o, m.at, waitLimit) {
			return o.ended()
		}
		if o.end == m.connection && !o.end.other.closed {
			d.failf("client %d has not heard what slot %d said at %v", o.index, m.from, m.at.Round(time.Millisecond))
		}
		return true
	})
}

// judgeProfiles checks that the game got, for each player who joined, a profile that it claimed.
func (r *run[W, I]) judgeProfiles() error {
	for _, t := range r.tenures {
		if t.from > int64(len(r.recorded)) {
			break
		}
		if r.recorded[t.from-1].tick.Joined>>t.slot&1 == 0 {
			continue // the game has met it before the save
		}
		var got match.Profile
		if late := r.recorded[t.from-1].tick.Profiles; late != nil {
			got = late[t.slot]
		}
		if starters := r.room.Setup().Profiles; starters != nil && t.from == 1 {
			got = cmp.Or(got, starters[t.slot])
		}
		if player := slices.Index(t.client.peer.Slots(), t.slot); player >= 0 && !slices.Contains(t.client.claims[player], got.Claimed) {
			return fmt.Errorf("slot %d joined on tick %d with the profile %q, which client %d never claimed", t.slot, t.from, got.Claimed, t.client.index)
		}
	}
	return nil
}

// judgeSummary checks what a backend would be told. fields are those of an offline run.
func (r *run[W, I]) judgeSummary(fields []byte) error {
	s, joins := r.result, 0
	for _, t := range r.tenures {
		if t.from > s.Tick {
			break
		}
		joins++
		if !slices.ContainsFunc(s.Players, func(p room.Stint) bool {
			return p.Slot == t.slot && p.Joined == t.from && (p.Player == strconv.Itoa(t.client.index) || p.Player == "" && t.client.strayed) &&
				(p.Left == 0 && p.Reason == "" && r.recorded[s.Tick-1].tick.Present>>p.Slot&1 != 0 || p.Left > p.Joined && p.Reason != "" && (r.recorded[p.Left-1].tick.Left|r.recorded[p.Left-1].tick.Dropped)>>p.Slot&1 != 0)
		}) {
			return fmt.Errorf("the result does not say that client %d joined slot %d on tick %d: %+v", t.client.index, t.slot, t.from, s.Players)
		}
	}
	troubled := r.count(func(c *Control[W, I]) bool {
		return c.joined && (c.gone || c.v1 || c.health.absent.to > 0 || c.slow() || c.peer.Stats().Reconnects > 0)
	})
	switch trusted := r.config.Referee || !r.sabotaged(); {
	case joins != len(s.Players):
		return fmt.Errorf("the result has %d players, and %d joined", len(s.Players), joins)
	case s.Fields != nil && trusted && !bytes.Equal(s.Fields, fields):
		return fmt.Errorf("the result has the world %s, and an offline run %s", s.Fields, fields)
	case s.Fields == nil && s.Outcome == wire.Completed && trusted && (r.config.Referee || troubled == 0 && !r.onlyV1 && len(fields) <= wire.MaxFields):
		return errors.New("the result has no world, though nothing was wrong")
	}
	return nil
}
