package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"
)

// report is the output of --json.
type report struct {
	Machine machine        `json:"machine"`
	Rounds  int            `json:"rounds"`
	Rows    []row          `json:"rows"`
	Figures []figureResult `json:"figures"`
}

type machine struct {
	CPU      string `json:"cpu"`
	Cores    int    `json:"cores"`
	Platform string `json:"platform"`
	Go       string `json:"go"`
}

type row struct {
	Name       string  `json:"name"`
	Unit       string  `json:"unit"`
	Nanos      float64 `json:"ns"`
	Against    string  `json:"baseline,omitempty"`
	BaseNanos  float64 `json:"baseline_ns,omitempty"`
	Ratio      float64 `json:"ratio,omitempty"`
	Target     float64 `json:"target,omitempty"`
	OverTarget bool    `json:"over_target"`
}

type figureResult struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

func thisMachine() machine {
	m := machine{"unknown CPU", runtime.NumCPU(), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	info, _ := os.ReadFile("/proc/cpuinfo") // Linux only
	for line := range strings.Lines(string(info)) {
		if key, name, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(key) == "model name" {
			m.CPU = strings.TrimSpace(name)
			break
		}
	}
	return m
}

func measure(c Case, t Timer) row {
	r := row{Name: c.Name, Unit: c.Unit}
	if c.Baseline == nil {
		r.Nanos = t.Best(c.Subject(c.Size))[0]
		return r
	}
	best := t.Best(c.Subject(c.Size), c.Baseline(c.Size))
	r.Nanos, r.BaseNanos, r.Ratio = best[0], best[1], best[0]/best[1]
	r.Against, r.Target = c.Against, c.Target
	r.OverTarget = c.Target > 0 && r.Ratio > c.Target
	return r
}

func (r report) writeText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	m := r.Machine
	fmt.Fprintf(w, "%s, %d cores, %s, %s; %d rounds\n", m.CPU, m.Cores, m.Platform, m.Go, r.Rounds)
	if len(r.Rows) > 0 {
		fmt.Fprintln(w, "\ncase\tns\tper\tbaseline\tns\tratio\ttarget")
	}
	for _, row := range r.Rows {
		target := number(row.Target)
		if row.OverTarget {
			target += " MISSED"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.Name, number(row.Nanos), row.Unit,
			row.Against, number(row.BaseNanos), number(row.Ratio), target)
	}
	if len(r.Figures) > 0 {
		fmt.Fprintln(w)
	}
	for _, f := range r.Figures {
		value := number(f.Value)
		if f.Value == 0 {
			value = "0"
		}
		fmt.Fprintf(w, "%s\t%s %s\n", f.Name, value, f.Unit)
	}
	return w.Flush()
}

// number prints three significant digits, or all of the whole part.
func number(x float64) string {
	switch {
	case x == 0:
		return "-"
	case x >= 100:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
