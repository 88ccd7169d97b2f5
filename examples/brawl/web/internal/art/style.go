package art

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/url"
	"strings"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/view"
)

// Style returns a style sheet that gives menus the game's art. The class colour0 sets
// --colour and --portrait for the first colour, and stage0 sets --sky for the first stage.
func Style() string {
	var css strings.Builder
	for i, look := range looks {
		fmt.Fprintf(&css, ".colour%d { --colour: #%06x; --portrait: url(\"data:image/svg+xml,%s\") }\n", i, look.colour, url.PathEscape(portrait(uint8(i))))
	}
	for i := range brawl.Stages {
		sky := themeOf(uint8(i)).sky
		fmt.Fprintf(&css, ".stage%d { --sky: linear-gradient(#%06x, #%06x 38%%, #%06x 68%%) }\n", i, sky[0], sky[1], sky[2])
	}
	return css.String()
}

// portrait returns a fighter as SVG.
func portrait(colour uint8) string {
	p, f := Picture{lens: view.Identity3()}, brawl.Fighter{Color: colour}
	drawBody(&p, &f, pose{}, box(0, 0, 1, -1))
	drawGlove(&p, &f, at(xy(0.44, -0.44), 0, 0.15))
	svg := `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-.9 -1.72 1.8 1.8" stroke-linejoin="round" stroke-linecap="round">`
	for marks := p.Marks; len(marks) > 0; {
		var m [11]float32
		for i := range m {
			m[i], marks = math.Float32frombits(binary.LittleEndian.Uint32(marks)), marks[4:]
		}
		paint := fmt.Sprintf(`fill="#%06x"`, int(m[2]))
		if m[0] == stroked {
			paint = fmt.Sprintf(`fill="none" stroke="#%06x" stroke-width="%g"`, int(m[2]), m[4])
		}
		svg += fmt.Sprintf(`<path d="%s" %s transform="matrix(%g %g %g %g %g %g)"/>`, p.Words[int(m[1])], paint, m[5], m[6], m[7], m[8], m[9], m[10])
	}
	return svg + "</svg>"
}
