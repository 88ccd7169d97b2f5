package terminal

import (
	"fmt"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

// training is what a local match adds to a [Live] scene: its other players are bots, and
// its time can be slowed, stepped and taken back.
type training struct {
	bots  []*arena.Bot
	speed int // in trainingSpeeds
	state *client.State
}

var trainingSpeeds = [...]float64{0, 0.1, 0.25, 0.5, 1, 2, 4}

var trainingHelp = []string{
	"- and +       slower or faster",
	".             stop time, or go one tick on",
	"[ and ]       mark this moment; return to it",
}

// NewTraining is [NewLive] for a client from client.Local. The user is its first player.
func NewTraining(c *Client) *Live {
	l := NewLive(c)
	l.training = &training{speed: 4}
	for _, slot := range c.LocalSlots()[1:] {
		l.training.bots = append(l.training.bots, arena.NewBot(slot, c.Match().Seed))
	}
	return l
}

// press returns what to tell the user, or "" for a key that is not its own.
func (t *training) press(c *Client, k key) (notice string, err error) {
	switch {
	case k == '.' && t.speed == 0:
		return "One tick", c.Step()
	case k == '.':
		t.speed = 0
	case k == '-':
		t.speed = max(t.speed-1, 0)
	case k == '+' || k == '=':
		t.speed = min(t.speed+1, len(trainingSpeeds)-1)
	case k == '[':
		state, err := c.SaveState()
		t.state = &state
		return fmt.Sprint("Marked tick ", state.Tick()), err
	case k == ']' && t.state == nil:
		return "Mark a moment with [ first", nil
	case k == ']':
		return fmt.Sprint("Back at tick ", t.state.Tick()), c.LoadState(*t.state)
	default:
		return "", nil
	}
	return fmt.Sprintf("Speed %g", trainingSpeeds[t.speed]), c.SetSpeed(trainingSpeeds[t.speed])
}
