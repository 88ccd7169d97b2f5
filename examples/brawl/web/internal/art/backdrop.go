package art

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// theme is the look of a stage.
type theme struct {
	sky        [3]Colour // from the top down
	sun, far   Colour    // the skylines go from far to near
	near, mist Colour
	rock, turf Colour
	skylines   [3]string
}

var themes = [...]theme{
	{[3]Colour{0x35246e, 0xb04f9a, 0xffab70}, 0xffd39a, 0xd9739a, 0x5d3488, 0xf59fa8, 0x6a4270, 0x63d6a0, skylines(peak)},
	{[3]Colour{0x0f1640, 0x24488c, 0x4fc0c8}, 0xa9e2f0, 0x3a8fb4, 0x1c2f6c, 0x62b4d4, 0x47487e, 0xffc04d, skylines(tower)},
	{[3]Colour{0x2f6fd0, 0x74c0f0, 0xffeccc}, 0xfffbe8, 0xa9cdf0, 0x5778c4, 0xe8f2ff, 0x56609c, 0xf2fbff, skylines(peak)},
}

func themeOf(stage uint8) *theme { return &themes[int(stage)%len(themes)] }

// skylines returns three rows of something that draws itself from x on, and returns its width.
func skylines(thing func(path *strings.Builder, x float64, dice *rand.Rand) float64) (rows [3]string) {
	for i := range rows {
		var path strings.Builder
		path.WriteString("M-40-40V0")
		for x, dice := -40.0, rand.New(rand.NewPCG(7, uint64(i))); x < 40; {
			x += thing(&path, x, dice)
		}
		rows[i] = path.String() + "V-40Z"
	}
	return rows
}

func peak(path *strings.Builder, x float64, dice *rand.Rand) float64 {
	w, h := 2.5+3*dice.Float64(), 0.9+1.7*dice.Float64()
	fmt.Fprintf(path, "L%.2f %.2fl.25-.08L%.2f %.2fq.15 .14 .3 0L%.2f %.2f", x+0.22*w, 0.55*h, x+0.48*w, h, x+w, 0.5*dice.Float64())
	return w
}

func tower(path *strings.Builder, x float64, dice *rand.Rand) float64 {
	w, h := 0.7+dice.Float64(), 2.6*dice.Float64()
	fmt.Fprintf(path, "V%.2f%sH%.2f", h, [...]string{"", "h.15v.2h.35v-.2", "h.3v.7h.05v-.7", "l.35 .3l.35-.3"}[dice.IntN(4)], x+w)
	return w
}

const cloud = "M-2 0A.5 .5 0 0 0-1.3 .45A.75 .75 0 0 0 .1 .75A.6 .6 0 0 0 1.2 .45A.5 .5 0 0 0 2 0Z"

var (
	billows = "M-42-40V0" + strings.Repeat("c.2 .7 1.3 .7 1.6 .1c.4 1 2.2 1 2.6-.1c.3 .5 1.1 .5 1.4 0", 15) + "V-40Z"
	stars   = func() (path string) {
		dice := rand.New(rand.NewPCG(1, 2))
		for range 70 {
			path += fmt.Sprintf("M%.1f %.1fh.01", 26*dice.Float64()-13, 4+9*dice.Float64())
		}
		return path
	}()
)

// drawBackdrop draws layers that move less the farther they are. The sky is the page's background.
func (t *theme) drawBackdrop(p *Picture, c *camera, now float64) {
	p.lens, p.opacity = c.lens(0.03), 0.6
	p.stroke(stars, white, 0.05, at(vec{}, 0, 1))
	for i, opacity := range [...]float64{0.1, 0.16, 1} {
		p.opacity = opacity
		p.fill(disc, t.sun, at(xy(2.6, 3.4), 0, 2.7-0.7*float64(i)))
	}
	p.lens, p.opacity = c.lens(0.08), 0.3
	for i := range 6 {
		n := float64(i)
		p.fill(cloud, t.mist, box(math.Mod(5.3*n+now*(0.1+0.03*n), 32)-16, 3+math.Mod(2.3*n, 5.5), 0.7+0.1*n, 0.55))
	}
	p.opacity = 1
	for i, row := range t.skylines {
		n := float64(i)
		p.lens = c.lens(0.12 + 0.13*n)
		p.fill(row, t.far.mix(t.near, n/2), at(xy(0, 0.3-1.5*n), 0, 1+0.1*n))
	}
	for i := range 2 {
		n := float64(i)
		p.lens = c.lens(0.5 + 0.2*n)
		p.fill(billows, t.near.mix(t.mist, 0.3+0.3*n), at(xy(2*n+math.Sin(now/5+2*n), -3.6-1.2*n), 0, 1+0.3*n))
	}
}
