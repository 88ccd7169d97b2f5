package playback

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Cause is the way in which two recordings part.
type Cause string

// The causes.
const (
	BySetup Cause = "setup" // the seed, the slots, the settings, the profiles or the data
	ByInput Cause = "input" // anything else that reaches Step
	ByState Cause = "state" // the same ticks gave other checksums
)

// Parting is the result of comparing two recordings.
type Parting struct {
	From, To int64 // the ticks that both hold
	Compared int64 // of those, the ones with equal checksums in both
	Cause    Cause // empty if they never part
	Tick     int64
	// Differences are those of the setups, the ticks or the checksums.
	Differences []inspect.Difference
	// Checksums are those of Tick, if the cause is ByState.
	Checksums [2]uint64
}

// Diff finds the first tick at which two recordings of one game part. It needs
// no game code, and their versions may differ. Its errors call them A and B.
func Diff(ctx context.Context, a, b *replayfile.File) (Parting, error) {
	ha, hb := &a.Header, &b.Header
	p := Parting{From: max(ha.FirstTick, hb.FirstTick) + 1, To: min(a.LastTick, b.LastTick)}
	switch {
	case ha.Game.Name != hb.Game.Name:
		return p, fmt.Errorf("the games differ: A is a replay of %q and B of %q", ha.Game.Name, hb.Game.Name)
	case ha.Game.InputSize != hb.Game.InputSize:
		return p, fmt.Errorf("the games differ: A has inputs of %d bytes and B of %d", ha.Game.InputSize, hb.Game.InputSize)
	}
	p.Differences = diffSetups(&ha.Setup, &hb.Setup)
	if len(p.Differences) > 0 {
		p.Cause = BySetup
		return p, nil
	}
	if p.From > p.To {
		return p, fmt.Errorf("no tick is in both: A runs from %d to %d and B from %d to %d", ha.FirstTick, a.LastTick, hb.FirstTick, b.LastTick)
	}
	schema, err := inspect.Open(ha.Game.Schema)
	if err != nil {
		return p, fmt.Errorf("replay A: %w", err)
	}
	readers := [2]*replayfile.Reader{a.Reader(), b.Reader()}
	for n := p.From; n <= p.To; n++ {
		var recs [2]*replayfile.Record
		for i, r := range readers {
			if recs[i], err = readTo(ctx, r, n); err != nil {
				return p, fmt.Errorf("replay %c: %w", 'A'+i, err)
			}
		}
		if p.compare(schema, ha, recs[0], recs[1]); p.Cause != "" {
			p.Tick = n
			break
		}
	}
	return p, nil
}

func readTo(ctx context.Context, r *replayfile.Reader, tick int64) (*replayfile.Record, error) {
	for ended(ctx) == nil {
		rec, err := r.Next()
		if err == io.EOF {
			return nil, fmt.Errorf("the file is damaged: its index lists tick %d, which it lacks", tick)
		}
		if err != nil || rec.Tick.Number == tick {
			return rec, err
		}
	}
	return nil, ended(ctx)
}

func (p *Parting) compare(schema *inspect.Schema, h *replayfile.Header, a, b *replayfile.Record) {
	p.Differences = diffTicks(schema, h, &a.Tick, &b.Tick)
	switch {
	case len(p.Differences) > 0:
		p.Cause = ByInput
	case !a.Agreed || !b.Agreed:
	case a.Checksum == b.Checksum:
		p.Compared++
	default:
		p.Cause, p.Checksums = ByState, [2]uint64{a.Checksum, b.Checksum}
		p.Differences = []inspect.Difference{{Path: "Checksum", A: fmt.Sprintf("%016x", a.Checksum), B: fmt.Sprintf("%016x", b.Checksum)}}
	}
}

type differences []inspect.Difference

func (d *differences) add(path, a, b string) {
	if a != b {
		*d = append(*d, inspect.Difference{Path: path, A: a, B: b})
	}
}

// addBytes shows the part of two long values where they first differ.
func (d *differences) addBytes(path string, a, b []byte) {
	const shown = 32
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := same / shown * shown
	if from > 0 {
		path += "[" + strconv.Itoa(from) + ":]"
	}
	excerpt := func(v []byte) string { return fmt.Sprintf("%q of %d bytes", v[from:min(from+shown, len(v))], len(v)) }
	d.add(path, excerpt(a), excerpt(b))
}

func (d *differences) addProfiles(a, b []match.Profile) {
	at := func(bySlot []match.Profile, slot int) (p match.Profile) {
		if slot < len(bySlot) {
			p = bySlot[slot]
		}
		return p
	}
	for slot := range max(len(a), len(b)) {
		pa, pb, path := at(a, slot), at(b, slot), "Profiles["+strconv.Itoa(slot)+"]"
		d.addBytes(path+".ID", []byte(pa.ID), []byte(pb.ID))
		d.addBytes(path+".Vouched", []byte(pa.Vouched), []byte(pb.Vouched))
		d.addBytes(path+".Claimed", []byte(pa.Claimed), []byte(pb.Claimed))
	}
}

func diffSetups(a, b *match.Setup) (d differences) {
	d.add("Seed", fmt.Sprint(a.Seed), fmt.Sprint(b.Seed))
	d.add("Slots", strconv.Itoa(a.Slots), strconv.Itoa(b.Slots))
	d.addBytes("Settings", a.Settings, b.Settings)
	d.addProfiles(a.Profiles, b.Profiles)
	if a.DataHash != 0 && b.DataHash != 0 { // 0 is unknown
		d.add("Data.Hash", fmt.Sprintf("%016x", a.DataHash), fmt.Sprintf("%016x", b.DataHash))
	}
	return d
}

// SlotState is a slot's part of a tick, without its input.
type SlotState struct {
	Present, Replaced bool
	Change            string
}

// StateOf returns a slot's part of t.
func StateOf(t *match.Tick, slot int) SlotState {
	has := func(mask uint64) bool { return mask>>slot&1 != 0 }
	s := SlotState{Present: has(t.Present), Replaced: has(t.Replaced)}
	switch {
	case has(t.Joined):
		s.Change = "joined"
	case has(t.Left):
		s.Change = "left"
	case has(t.Dropped):
		s.Change = "dropped"
	case has(t.Rejoined):
		s.Change = "rejoined"
	}
	return s
}

// diffTicks names differences by the fields of sim.Tick.
func diffTicks(schema *inspect.Schema, h *replayfile.Header, a, b *match.Tick) (d differences) {
	size := h.Game.InputSize
	for slot := range h.Setup.Slots {
		sa, sb := StateOf(a, slot), StateOf(b, slot)
		ia, ib := a.Inputs[slot*size:][:size], b.Inputs[slot*size:][:size]
		if sa == sb && bytes.Equal(ia, ib) {
			continue
		}
		player := "Players[" + strconv.Itoa(slot) + "]"
		if !bytes.Equal(ia, ib) {
			d = append(d, inspect.Difference{Path: player + ".Input", A: schema.Input(ia), B: schema.Input(ib)})
		}
		d.add(player+".Present", strconv.FormatBool(sa.Present), strconv.FormatBool(sb.Present))
		d.add(player+".Replaced", strconv.FormatBool(sa.Replaced), strconv.FormatBool(sb.Replaced))
		d.add(player+".Change", cmp.Or(sa.Change, "unchanged"), cmp.Or(sb.Change, "unchanged"))
	}
	d.addProfiles(a.Profiles, b.Profiles)
	d.add("Paused", strconv.FormatBool(a.Paused), strconv.FormatBool(b.Paused))
	d.add("Resumed", strconv.FormatBool(a.Resumed), strconv.FormatBool(b.Resumed))
	d.add("Commands length", strconv.Itoa(len(a.Commands)), strconv.Itoa(len(b.Commands)))
	for i := range min(len(a.Commands), len(b.Commands)) {
		if ca, cb := a.Commands[i], b.Commands[i]; ca.Slot != cb.Slot || !bytes.Equal(ca.Data, cb.Data) {
			command := "Commands[" + strconv.Itoa(i) + "]"
			d.add(command+".Slot", strconv.Itoa(ca.Slot), strconv.Itoa(cb.Slot))
			d.addBytes(command+".Data", ca.Data, cb.Data)
			break // one missing command shifts all the others
		}
	}
	return d
}

// SharedKeyframe returns the stored worlds of the first tick, from this one on,
// of which both files have a keyframe. They are nil if there is no such tick, or
// if the worlds have other types.
func SharedKeyframe(a, b *replayfile.File, from int64) (tick int64, wa, wb *inspect.World, err error) {
	for _, ka := range a.Keyframes {
		kb, found := b.KeyframeAt(ka.Tick)
		if !found || kb.Tick != ka.Tick || ka.Tick < from || !bytes.Equal(a.Header.Game.Schema, b.Header.Game.Schema) {
			continue
		}
		if wa, err = Stored(a, ka); err == nil {
			wb, err = Stored(b, kb)
		}
		return ka.Tick, wa, wb, err
	}
	return 0, nil, nil, nil
}
