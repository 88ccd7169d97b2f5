package explain

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"sync"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// maxDrawnPairs bounds the page's size when every peer has a world of its own.
const maxDrawnPairs = 4

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"split": split}).Parse(pageSource))
})

type page struct {
	*Explanation
	Style    template.CSS
	Timeline timeline
	Builds   []string
	Pairs    []pagePair
	Bisected bool
	Traced   bool // the differences name their systems
}

type pagePair struct {
	Comparison
	Pictures []picture
	Drawn    bool
}

// halves is a value, cut where it begins to differ from another.
type halves struct{ Same, Rest string }

func split(value, other string) halves {
	a, b, n := []rune(value), []rune(other), 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return halves{string(a[:n]), string(a[n:])}
}

// WriteHTML writes one page that has no script and loads nothing.
func (e *Explanation) WriteHTML(w io.Writer) error {
	p := page{Explanation: e, Style: template.CSS(pageStyle), Timeline: e.timeline(), Builds: BuildNotes(e.Sides)}
	p.Bisected = e.report.Bisection != nil
	p.Traced = e.Rerun != nil || p.Bisected
	for i, c := range e.Comparisons {
		pair := pagePair{Comparison: c, Drawn: i < maxDrawnPairs}
		if pair.Drawn {
			pair.Pictures = c.pictures()
		}
		for j := range pair.Pictures {
			pair.Pictures[j].ID = fmt.Sprintf("worlds-%d-%d", i, j)
		}
		p.Pairs = append(p.Pairs, pair)
	}
	return pageTemplate().Execute(w, p)
}
