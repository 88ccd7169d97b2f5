package navscene

import (
	"fmt"
	"os"
	"strings"

	"github.com/lockstep/lockstep/sim/nav"
)

// Scenario is a query with its published length.
type Scenario struct {
	From, To nav.Cell
	Length   float64
}

// ReadMap resets g to a .map file of the Moving AI Lab's grid benchmarks, and
// returns the scenarios of the .scen file beside it.
func ReadMap(g *nav.Grid, path string) ([]Scenario, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	var width, height int32
	header := strings.Join(lines[:min(4, len(lines))], " ")
	if _, err := fmt.Sscanf(header, "type octile height %d width %d map", &height, &width); err != nil {
		return nil, fmt.Errorf("%s does not start with the four lines of an octile map: %w", path, err)
	}
	if min(width, height) < 1 || max(width, height) > nav.MaxSide || len(lines) != 4+int(height) {
		return nil, fmt.Errorf("%s says %d by %d cells, and has %d rows; the most is %d", path, width, height, len(lines)-4, nav.MaxSide)
	}
	g.Reset(width, height)
	for y, row := range lines[4:] {
		if len(row) != int(width) {
			return nil, fmt.Errorf("%s: row %d has %d cells, not %d", path, y, len(row), width)
		}
		for x, kind := range row {
			g.SetBlocked(nav.Cell{X: int32(x), Y: int32(y)}, !strings.ContainsRune(".GS", kind))
		}
	}
	return readScenarios(path + ".scen")
}

func readScenarios(path string) ([]Scenario, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	if len(lines) < 2 {
		return nil, fmt.Errorf("%s has no scenarios", path)
	}
	scenarios := make([]Scenario, len(lines)-1) // the first line is the version
	for i := range scenarios {
		// The map's name, which comes earlier, may hold spaces.
		s, fields := &scenarios[i], strings.Fields(lines[i+1])
		last := strings.Join(fields[max(len(fields)-5, 0):], " ")
		if _, err := fmt.Sscanf(last, "%d %d %d %d %g", &s.From.X, &s.From.Y, &s.To.X, &s.To.Y, &s.Length); err != nil {
			return nil, fmt.Errorf("%s: scenario %d does not end in two cells and a length: %w", path, i+1, err)
		}
	}
	return scenarios, nil
}

// readLines returns the lines of a file that are not blank.
func readLines(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	return strings.FieldsFunc(strings.TrimPrefix(string(data), "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }), err
}
