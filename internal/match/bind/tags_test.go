package bind_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func gameOf[I comparable]() sim.Game[int64, I] {
	return sim.Game[int64, I]{Name: "tags", Version: "1", TickRate: 60, Step: func(*int64, *sim.Tick[I]) {}}
}

type bits[T comparable] struct {
	Keys T `lockstep:"bits"`
}

func TestWrongTagsAreRefusedByName(t *testing.T) {
	type typo struct {
		Pads [2]struct {
			Keys uint8 `lockstep:"bit"`
		}
	}
	type both struct {
		Pad bits[uint8] `lockstep:"whole"`
	}
	for want, err := range map[string]error{
		`typo.Pads[].Keys has the tag lockstep:"bit"; use "bits" or "whole"`: gameOf[typo]().Validate(),
		`both.Pad.Keys is tagged "bits" inside both.Pad`:                     gameOf[both]().Validate(),
		`Keys is bool; lockstep:"bits" is for an integer`:                    gameOf[bits[bool]]().Validate(),
		`Keys is fixed.Real;`:         gameOf[bits[fixed.Real]]().Validate(),
		`Keys is [2]fixed.Angle;`:     gameOf[bits[[2]fixed.Angle]]().Validate(),
		`Keys is ecs.Entity;`:         gameOf[bits[ecs.Entity]]().Validate(),
		`Keys is struct { A uint8 };`: gameOf[bits[struct{ A uint8 }]]().Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func identity[I comparable](t *testing.T) match.Game {
	runner, err := bind.Game(gameOf[I]())
	if err != nil {
		t.Fatal(err)
	}
	return runner.Game
}

func TestTagsChangeNeitherFingerprintNorSchema(t *testing.T) {
	plain := identity[struct {
		Buttons uint16
		Aim     fixed.Vector2
	}](t)
	tagged := identity[struct {
		Buttons uint16        `lockstep:"bits"`
		Aim     fixed.Vector2 `json:"aim" lockstep:"whole"`
	}](t)
	if !reflect.DeepEqual(plain, tagged) {
		t.Errorf("%+v became %+v", plain, tagged)
	}
}
