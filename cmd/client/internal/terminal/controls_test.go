package terminal

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
)

func TestControlsNeedNoKeyReleases(t *testing.T) {
	type stroke struct {
		key key
		ms  time.Duration
	}
	for name, test := range map[string]struct {
		strokes []stroke
		want    arena.Input // after 2 s
	}{
		"no key":                  {nil, arena.Input{Buttons: arena.Fire}},
		"a tap lasts":             {[]stroke{{'d', 0}}, arena.Input{X: 1, Buttons: arena.Fire}},
		"the next replaces it":    {[]stroke{{'d', 0}, {'w', 300}}, arena.Input{Y: -1, Buttons: arena.Fire}},
		"a quick reversal":        {[]stroke{{'d', 0}, {'a', 20}}, arena.Input{X: -1, Buttons: arena.Fire}},
		"two at once":             {[]stroke{{'a', 0}, {'s', 20}}, arena.Input{X: -1, Y: 1, Buttons: arena.Fire}},
		"two held":                {[]stroke{{'a', 0}, {'s', 20}, {'s', 520}, {'s', 550}, {'s', 580}}, arena.Input{X: -1, Y: 1, Buttons: arena.Fire}},
		"two held, then one":      {[]stroke{{'a', 0}, {'s', 20}, {'s', 520}, {'s', 550}, {'s', 850}}, arena.Input{Y: 1, Buttons: arena.Fire}},
		"two, and later one":      {[]stroke{{'a', 0}, {'s', 20}, {'s', 900}}, arena.Input{Y: 1, Buttons: arena.Fire}},
		"one held, then another":  {[]stroke{{'w', 0}, {'w', 500}, {'w', 530}, {'d', 550}}, arena.Input{X: 1, Buttons: arena.Fire}},
		"one held, then two":      {[]stroke{{'w', 0}, {'w', 500}, {'s', 550}, {'d', 560}}, arena.Input{X: 1, Y: 1, Buttons: arena.Fire}},
		"a diagonal key":          {[]stroke{{'d', 0}, {'9', 10}}, arena.Input{X: 1, Y: -1, Buttons: arena.Fire}},
		"stop":                    {[]stroke{{'9', 0}, {'x', 10}}, arena.Input{Buttons: arena.Fire}},
		"gun off":                 {[]stroke{{'f', 0}}, arena.Input{}},
		"a dash keeps the course": {[]stroke{{'d', 0}, {' ', 1950}}, arena.Input{X: 1, Buttons: arena.Fire | arena.Dash}},
		"a dash ends":             {[]stroke{{' ', 1000}}, arena.Input{Buttons: arena.Fire}},
	} {
		var c controls
		begin := time.Now()
		for _, s := range test.strokes {
			c.press(s.key, begin.Add(s.ms*time.Millisecond))
		}
		if got := c.input(begin.Add(2 * time.Second)); got != test.want {
			t.Errorf("%s: %+v, want %+v", name, got, test.want)
		}
	}
}
