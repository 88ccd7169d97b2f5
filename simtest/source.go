package simtest

import (
	"fmt"
	"go/format"
	"reflect"
	"runtime"
	"strings"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// source returns p as a Go statement, for the test that called Sync.
func (t *trial[W, I]) source(p plot, needsProcess bool) string {
	var b strings.Builder
	m, home := t.script.Match, callerPackage()
	world, input := typeName[W](home), typeName[I](home)
	fmt.Fprintf(&b, "script := simtest.Script[%s, %s]{\nMatch: sim.Match{Seed: %d, Slots: %d", world, input, m.Seed, m.Slots)
	if len(m.Settings) > 0 {
		fmt.Fprintf(&b, ", Settings: []byte(%q)", m.Settings)
	}
	if len(m.Profiles) > 0 {
		fmt.Fprintf(&b, ", Profiles: %#v", m.Profiles)
	}
	fmt.Fprintf(&b, "},\nTicks: %d,\n", p.ticks)
	if needsProcess {
		b.WriteString("Test: t,\n")
	} else if t.script.NewGame != nil {
		b.WriteString("// Set NewGame as before.\n")
	}
	fmt.Fprintf(&b, "Play: func(_ *%s, t *sim.Tick[%s]) {", world, input)
	if len(p.events) > 0 {
		b.WriteString("\nswitch t.Number {\n")
		writeCases[I](&b, p, m.Slots)
		b.WriteString("}\n")
	}
	b.WriteString("},\n}")
	text, err := format.Source([]byte(b.String()))
	if err != nil { // reflection spells the arguments of a generic type with their whole paths
		return b.String()
	}
	return string(text)
}

func writeCases[I comparable](b *strings.Builder, p plot, slots int) {
	codec, _ := bind.NewCodec[I]() // the game was validated
	t := sim.Tick[I]{Players: make([]sim.Player[I], slots)}
	for _, e := range p.events {
		if e.tick != t.Number {
			t = sim.Tick[I]{Number: e.tick, Players: t.Players}
			fmt.Fprintf(b, "case %d:\n", e.tick)
		}
		before, hadProfiles := t.Players[e.slot].Input, t.Profiles != nil
		apply(codec, e, &t)
		player := fmt.Sprintf("t.Players[%d]", e.slot)
		switch e.kind {
		case seatEvent:
			name := e.change.String()
			fmt.Fprintf(b, "%s.Present, %[1]s.Change = %t, sim.%s\n", player, e.present(), strings.ToUpper(name[:1])+name[1:])
			if t.Profiles != nil && !hadProfiles {
				fmt.Fprintf(b, "t.Profiles = make([]sim.Profile, %d)\n", slots)
			}
			if e.profile != (sim.Profile{}) {
				fmt.Fprintf(b, "t.Profiles[%d] = %#v\n", e.slot, e.profile)
			}
		case inputEvent:
			writeChanges(b, player+".Input", reflect.ValueOf(&before).Elem(), reflect.ValueOf(&t.Players[e.slot].Input).Elem())
		case commandEvent:
			fmt.Fprintf(b, "t.Commands = append(t.Commands, sim.Command{Slot: %d, Data: []byte(%+q)})\n", e.slot, e.data)
		case replacedEvent:
			fmt.Fprintf(b, "%s.Replaced = %t\n", player, t.Players[e.slot].Replaced)
		case pausedEvent:
			b.WriteString("t.Paused = true\n")
		case resumedEvent:
			b.WriteString("t.Resumed = true\n")
		}
	}
}

// writeChanges assigns the scalars that differ one by one, which needs no type's name.
func writeChanges(b *strings.Builder, path string, old, now reflect.Value) {
	switch {
	case old.Equal(now):
	case now.Type() == reflect.TypeFor[ecs.Entity]():
		e, _ := reflect.TypeAssert[ecs.Entity](settable(now))
		fmt.Fprintf(b, "%s = ecs.FromBits(%#x)\n", path, e.Bits())
	case now.Kind() == reflect.Struct:
		for i := range now.NumField() {
			writeChanges(b, path+"."+now.Type().Field(i).Name, old.Field(i), now.Field(i))
		}
	case now.Kind() == reflect.Array:
		for i := range now.Len() {
			writeChanges(b, fmt.Sprintf("%s[%d]", path, i), old.Index(i), now.Index(i))
		}
	case now.CanInt():
		fmt.Fprintf(b, "%s = %d\n", path, now.Int())
	case now.CanUint():
		fmt.Fprintf(b, "%s = %d\n", path, now.Uint())
	default:
		fmt.Fprintf(b, "%s = %t\n", path, now.Bool())
	}
}

// typeName spells T as code in the package home does.
func typeName[T any](home string) string {
	t := reflect.TypeFor[T]()
	if t.PkgPath() == home {
		return t.Name()
	}
	return t.String()
}

// callerPackage returns the path of the package that called into this one.
func callerPackage() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	for {
		f, more := frames.Next()
		name, _, _ := strings.Cut(f.Function, "[")
		slash := strings.LastIndex(name, "/") + 1
		last, _, _ := strings.Cut(name[slash:], ".")
		if path := name[:slash] + strings.ReplaceAll(last, "%2e", "."); path != enginePath+"simtest" || !more {
			return path
		}
	}
}
