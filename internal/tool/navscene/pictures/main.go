// Pictures draws the pictures of docs/navigation.md. Run it from the repository's root:
//
//	go run ./internal/tool/navscene/pictures
package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim/nav"
)

func main() {
	for name, picture := range map[string]image.Image{"paths": paths(), "corner": corner(), "bridge": bridge()} {
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile("docs/images/nav-"+name+".png", file.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func paths() image.Image {
	s := navscene.New(36, 24)
	s.Fill(16, 0, 2, 24, true)
	s.Fill(16, 6, 2, 1, false)
	s.Fill(16, 18, 2, 4, false)
	s.Fill(7, 7, 4, 7, true)
	s.Fill(23, 3, 3, 9, true)
	g, cells := &s.Grid, image.Rect(0, 0, 36, 24)
	from, to := nav.Cell{X: 2, Y: 11}, nav.Cell{X: 32, Y: 9}

	lines := navscene.NewCanvas(g, cells, 12)
	draw := func(q nav.Query, width float64, ink color.RGBA) {
		path, _ := g.Search(nil, q, nil)
		for i, c := range path {
			lines.Line(path[max(i-1, 0)].Center(), c.Center(), width, ink)
			lines.Line(c.Center(), c.Center(), 0.3, ink)
		}
	}
	draw(nav.Query{From: from, To: to, Size: 3, Straight: true}, 0.1, navscene.Inks[2])
	draw(nav.Query{From: from, To: to}, 0.1, navscene.Inks[0])
	draw(nav.Query{From: from, To: to, Straight: true}, 0.07, navscene.Inks[1])

	for i := range int32(7 * 8) {
		g.SetCost(nav.Cell{X: 23 + i%7, Y: 12 + i/7}, 4)
	}
	field := navscene.NewCanvas(g, cells, 12)
	for i := range int32(36 * 24) {
		c := nav.Cell{X: i % 36, Y: i / 36}
		if next, result := g.Flow(&nav.Field{Goal: to}, c, nil); result == nav.Found {
			field.Line(c.Center(), c.Center().Lerp(next.Center(), fixed.One*3/5), 0.05, navscene.Inks[0])
			field.Line(c.Center(), c.Center(), 0.13, navscene.Inks[0])
		}
	}
	field.Line(to.Center(), to.Center(), 0.45, navscene.Inks[1])
	return navscene.Sheet(2, lines, field)
}

// film draws a scene at some times, in seconds.
func film(s *navscene.Scene, cells image.Rectangle, times ...float64) image.Image {
	var frames []*navscene.Canvas
	for _, time := range times {
		for s.Seconds() < time {
			s.Step()
		}
		frame := navscene.NewCanvas(&s.Grid, cells, 5)
		frame.Crowd(s)
		frames = append(frames, frame)
	}
	return navscene.Sheet(2, frames...)
}

func corner() image.Image {
	s := navscene.New(88, 50)
	s.Fill(40, 0, 3, 32, true)
	goal := navscene.At(70, 15)
	s.Send(goal, s.Block(6, 4, 20, 400)...)
	s.Radius, s.Speed = 1, 3
	s.Send(goal, s.Block(8, 27, 6, 12)...)
	return film(s, image.Rect(0, 0, 88, 50), 0.05, 12, 22, 45)
}

func bridge() image.Image {
	return film(navscene.Bridge(200, 0.4), image.Rect(2, 2, 90, 38), 5, 20, 50, 100)
}
