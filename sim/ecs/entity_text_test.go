package ecs_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestEntitiesKeepTheirValueInJSON(t *testing.T) {
	want := [3]ecs.Entity{{}, ecs.FromBits(2<<32 | 18), ecs.FromBits(1<<64 - 1<<32)}
	data, err := json.Marshal(want)
	if err != nil || !strings.HasPrefix(string(data), `["no entity","entity 17:2",`) {
		t.Fatalf("%s, %v", data, err)
	}
	var got [3]ecs.Entity
	if err := json.Unmarshal(data, &got); err != nil || got != want {
		t.Errorf("read back %v, %v", got, err)
	}
	for _, text := range []string{"", "17:2", "entity 17", "entity 17:2 ", "entity -1:0", "entity 4294967296:0"} {
		if err := got[1].UnmarshalText([]byte(text)); err == nil || got[1] != want[1] {
			t.Errorf("%q gave %v, %v", text, got[1], err)
		}
	}
}
