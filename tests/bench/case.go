package main

// The sizes of the scene, in entities.
const (
	Entities     = 10_000
	ManyEntities = 100_000
)

// scalingTarget bounds the cost per entity at ManyEntities over that at Entities.
const scalingTarget = 2.5

// Work is code to be timed, with its data ready.
type Work struct {
	// Run is timed, and is called many times.
	Run func()
	// Before, if set, runs untimed ahead of each Run. Each Run is then timed
	// alone, so it should take a microsecond or more.
	Before func()
	// Items is the number of entities or calls that one Run covers.
	Items int
	// Threads is GOMAXPROCS while the work runs. 0 means 1.
	Threads int
	// Long is for work that no sample gets through without being descheduled on a
	// busy machine. It is timed by the processor time that it takes.
	Long bool
}

// Case is a row of the table: the engine beside a baseline, per item.
type Case struct {
	// Name is "group/what", and is what --filter matches.
	Name string
	// Against names the baseline for the reader.
	Against string
	// Target is the greatest acceptable ratio, or 0 if there is none.
	Target float64
	// Unit names an item. The default is "entity".
	Unit string
	// Size is passed to Subject and Baseline. The default is Entities.
	Size int
	// Scales adds a row that compares Subject at ManyEntities and at Entities.
	Scales bool
	// Subject and Baseline build their data for a size. Without a Baseline, the
	// row has a time and no ratio.
	Subject, Baseline func(n int) Work
}

// Figure is a measurement that is not a time per item, such as memory per entity.
type Figure struct {
	Name, Unit string
	// Measure may time work with the given Timer.
	Measure func(t Timer) float64
}

var (
	cases   []Case
	figures []Figure
)

// Register adds rows. Each file of cases calls it from init.
func Register(rows ...Case) { cases = append(cases, rows...) }

// RegisterFigures adds figures, which are printed below the table.
func RegisterFigures(rows ...Figure) { figures = append(figures, rows...) }

// expand fills in defaults, and appends the rows that Scales asks for.
func expand(registered []Case) []Case {
	var rows, scaling []Case
	for _, c := range registered {
		if c.Size == 0 {
			c.Size = Entities
		}
		if c.Unit == "" {
			c.Unit = "entity"
		}
		rows = append(rows, c)
		if c.Scales {
			scaling = append(scaling, Case{
				Name: "scaling/" + c.Name, Against: "100,000 against 10,000 entities",
				Target: scalingTarget, Unit: c.Unit, Size: ManyEntities,
				Subject:  c.Subject,
				Baseline: func(int) Work { return c.Subject(Entities) },
			})
		}
	}
	return append(rows, scaling...)
}
