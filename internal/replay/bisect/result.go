package bisect

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
)

// Result is what a job found. Either Agreement is set, or the other two are.
type Result struct {
	Agreement   *Agreement
	Explanation *explain.Explanation
	Report      *match.Report
	// ReportFile is for the caller to set, once it has saved the report.
	ReportFile string
}

// Agreement is the result of builds that never part.
type Agreement struct {
	FirstTick int64            `json:"first_tick"`
	LastTick  int64            `json:"last_tick"`
	Checksum  explain.Checksum `json:"checksum"`
	Builds    match.Kinship    `json:"builds"`
	Notes     []string         `json:"notes"`

	sides []string
}

func (s *search) agreement(last int64, checksum uint64) *Result {
	s.noteRecording(last)
	a := &Agreement{
		FirstTick: s.file.Header.FirstTick, LastTick: last, Checksum: explain.Checksum(checksum),
		Builds: match.KinshipOf(s.platforms[:1], s.platforms[1:]), Notes: []string{},
	}
	for _, note := range s.notes {
		a.Notes = append(a.Notes, text.Line(note))
	}
	for i, p := range s.platforms {
		a.sides = append(a.sides, fmt.Sprintf("  %c: %s\n     %s\n", 'A'+i, text.Line(s.Builds[i].Name), explain.BuildOf(p).Machine()))
	}
	return &Result{Agreement: a}
}

// Text returns the result for a terminal.
func (r *Result) Text() string {
	a := r.Agreement
	switch {
	case a != nil:
		lines := append([]string{explain.Kinship(a.Builds, "A and B")}, a.Notes...)
		return fmt.Sprintf("The builds agree on ticks %d to %d, and end with checksum %v.\n%s%s\n",
			a.FirstTick, a.LastTick, a.Checksum, strings.Join(a.sides, ""), strings.Join(lines, "\n"))
	case r.ReportFile != "":
		return r.Explanation.Text() + "wrote " + text.Line(r.ReportFile) + "\n"
	}
	return r.Explanation.Text()
}

// MarshalJSON returns "parted", and the keys of the agreement or of the explanation.
func (r *Result) MarshalJSON() ([]byte, error) {
	if r.Agreement != nil {
		return json.Marshal(struct {
			Parted bool `json:"parted"`
			*Agreement
		}{false, r.Agreement})
	}
	return json.Marshal(struct {
		Parted bool `json:"parted"`
		*explain.Explanation
		Report string `json:"report,omitempty"`
	}{true, r.Explanation, r.ReportFile})
}
