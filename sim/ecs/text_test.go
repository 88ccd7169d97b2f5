package ecs_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestATextKeepsWholeCharacters(t *testing.T) {
	full := strings.Repeat("x", ecs.MaxText)
	for given, want := range map[string]string{
		"":              "",
		"Zoë 将軍":        "Zoë 将軍",
		full:            full,
		full + "y":      full,
		full[2:] + "将y": full[2:],
		"a\x00b\xff":    "a\uFFFDb\uFFFD",
	} {
		text := ecs.NewText(given)
		if text.String() != want || text != ecs.NewText(want) {
			t.Errorf("%q became %q, want %q", given, text, want)
		}
		var read ecs.Text
		if err := read.UnmarshalText([]byte(given)); (err == nil) != (given == want) {
			t.Errorf("reading %q: %v", given, err)
		}
		encoded, _ := json.Marshal(text)
		if err := json.Unmarshal(encoded, &read); err != nil || read != text {
			t.Errorf("%s became %q: %v", encoded, read, err)
		}
	}
}
