package match

import "fmt"

// Data is a game's read-only data for some settings. The zero value is not
// loaded. sim.Data is defined as this type, so its exported fields are public.
type Data struct {
	// Hash is what the game's loader returned with the data. It is never 0.
	Hash uint64

	loaded *loaded // a pointer, so that Data is comparable whatever the value
}

type loaded struct {
	settings string
	value    any
}

// NewData returns the data that a loader made of these settings.
func NewData(settings []byte, value any, hash uint64) Data {
	return Data{hash, &loaded{string(settings), value}}
}

// Value returns what the loader made, or nil if d is not loaded.
func (d Data) Value() any {
	if d.loaded == nil {
		return nil
	}
	return d.loaded.value
}

// IsFor reports whether d was loaded from exactly these settings.
func (d Data) IsFor(settings []byte) bool {
	return d.loaded != nil && d.loaded.settings == string(settings)
}

// LoadData makes s.Data the data of s.Settings, and s.DataHash its hash. It
// calls load only if that data is not there yet. load is nil for a game without
// a loader. A DataHash that is set and differs is an error.
func (s *Setup) LoadData(load func(settings []byte) (Data, error)) error {
	if load == nil {
		if s.DataHash != 0 {
			return fmt.Errorf("the match has read-only data (hash %016x), and this build of the game loads none", s.DataHash)
		}
		s.Data = Data{}
		return nil
	}
	data := s.Data
	if !data.IsFor(s.Settings) {
		var err error
		if data, err = load(s.Settings); err != nil {
			return err
		}
	}
	if s.DataHash != 0 && s.DataHash != data.Hash {
		return fmt.Errorf("the game's data for these settings has hash %016x here, and %016x in the match; use the same data files",
			data.Hash, s.DataHash)
	}
	s.Data, s.DataHash = data, data.Hash
	return nil
}
