package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/sim"
)

func TestTrainingStepsAndGoesBack(t *testing.T) {
	c, err := client.Local(arena.Game, client.Config{LocalPlayers: 3})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	l := NewTraining(c)
	enter := func(keys string) {
		for _, k := range keys {
			l.press(key(k), time.Now())
			if err := l.update(time.Now()); err != nil {
				t.Fatal(err)
			}
		}
	}
	enter("......[")
	marked := sim.Checksum(l.moment.current)
	enter("...")
	if screen := picture(l, 100, 30); !strings.Contains(screen, "offline, tick 8, speed 0") || !l.moment.current.Ships[2].Flying() {
		t.Errorf("after eight steps:\n%s", screen)
	}
	enter("]")
	if l.moment.tick != 5 || sim.Checksum(l.moment.current) != marked {
		t.Errorf("back on tick %d", l.moment.tick)
	}
}
