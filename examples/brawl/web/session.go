//go:build js

package main

import (
	"strings"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/net/client"
)

// play runs lobbies and matches on one client, until the players leave or it fails.
func play(p *page, c *connection, players []brawl.Profile) error {
	lobby := newLobby(c, players)
	fight, training := newFight(c, p.speaker), training{client: c}
	cam, err := newKillCam(c, p.speaker)
	if err != nil {
		return err
	}
	var cost meter
	defer p.clearChat()
	p.lastSeated.Seats = make([]client.Seat, brawl.Seats)
	for {
		inputs, orders := p.nextFrame(len(players))
		began := time.Now()
		f, err := c.UpdateAll(inputs)
		if err != nil {
			return err
		}
		cam.update(&f, p.screen.Elapsed)
		if f.Current != nil && !f.Over && !f.Paused {
			cost.add(time.Since(began))
		}

		room := c.Roster()
		p.showEvents(f.Events, &room)
		fight.update(&f, p.now)
		switch {
		case f.Current == nil && p.showing == "result" && !f.Over && room.Phase != client.InLobby:
			p.showVotes(&room, c) // the others have yet to choose
			p.backdrop.show(p, settingsOf(&room).Stage)
		case f.Current == nil && !f.Over:
			lobby.show(p, &room)
		case cam.rolling:
			cam.draw(p)
		default:
			fight.draw(p, &f)
			p.showMatch(&f, &room, c, cam.victim != brawl.Nobody)
		}
		p.showFigures(c.Stats(), &cost)

		for _, o := range orders {
			switch o.verb {
			case "leave":
				return nil
			case "say":
				if strings.TrimSpace(o.text) != "" {
					err = c.Say(o.text)
				}
			case "pause":
				if cam.rolling {
					cam.stop()
				} else {
					togglePause(c, &room)
				}
			case "rematch":
				err = c.Rematch()
			case "freeze", "step", "slow", "mark", "return":
				err = training.obey(o.verb, &f, &room)
			default:
				err = lobby.obey(o, &room)
			}
			p.complain(err)
		}
	}
}

func togglePause(c *connection, room *client.Roster) {
	switch room.Phase {
	case client.InMatch:
		c.Pause()
	case client.InPause:
		c.Resume()
	}
}

// meter counts frames by the time that their simulation took, in tenths of a millisecond.
type meter struct {
	counts [1000]int
	frames int
}

const meterStep = 100 * time.Microsecond

func (m *meter) add(d time.Duration) {
	m.counts[min(int((d+meterStep/2)/meterStep), len(m.counts)-1)]++
	m.frames++
}

// percentile returns the time within which that share of the frames was done.
func (m *meter) percentile(percent int) time.Duration {
	step := 0
	for seen := m.counts[0]; 100*seen < percent*m.frames; seen += m.counts[step] {
		step++
	}
	return time.Duration(step) * meterStep
}
