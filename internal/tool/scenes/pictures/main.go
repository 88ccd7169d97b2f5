// Pictures draws the images of docs/physics.md from a scene's outlines and contacts:
//
//	go run ./internal/tool/scenes/pictures docs/images
package main

import (
	"bytes"
	"errors"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/physics"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pictures FOLDER")
	}
	if err := errors.Join(busy(os.Args[1]), smash(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func busy(folder string) error {
	data, err := scenes.Hills.Load(nil)
	if err != nil {
		return err
	}
	w := new(scenes.BusyWorld)
	scenes.Busy.Init(w, sim.Match{Seed: 3, Slots: 4, Data: data})
	for tick := range int64(72) {
		scenes.Busy.Step(w, &sim.Tick[scenes.BusyInput]{Number: tick + 1, Data: data})
	}
	c := newCanvas(-20.5, -0.5, 41, 15, 24)
	c.scene(&w.Scene)
	return save(filepath.Join(folder, "physics.png"), c)
}

// smash has two pyramids asleep, and a ball that wakes one of them.
func smash(folder string) error {
	w := scenes.Pyramid(8).Build()
	s := &w.Scene
	var err error
	for e, b := range s.Bodies() {
		b.NoSleep = false
		if b.Kind == physics.Dynamic {
			twin := b
			twin.Position.X += 20 * fixed.One
			err = errors.Join(err, s.SetBody(e, b), s.Add(w.Entities.Spawn(), twin, physics.Box(fixed.One, fixed.One)))
		}
	}
	ball := physics.Body{Position: fixed.Vector2{X: -8 * fixed.One, Y: 4 * fixed.One}, Velocity: fixed.Vector2{X: 18 * fixed.One}, Mass: 6 * fixed.One}
	for tick := range 125 {
		if tick == 90 {
			err = errors.Join(err, s.Add(w.Entities.Spawn(), ball, physics.Circle(fixed.One*7/10)))
		}
		s.Step(nil, 60)
	}
	c := newCanvas(-10, -0.5, 41, 10, 24)
	c.scene(s)
	return errors.Join(err, save(filepath.Join(folder, "physics-sleep.png"), c))
}

func save(path string, c *canvas) error {
	var file bytes.Buffer
	if err := png.Encode(&file, c.image); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
