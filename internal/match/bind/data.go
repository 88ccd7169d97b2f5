package bind

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/sim"
)

type loadFunc = func(settings []byte) (match.Data, error)

// Loader returns g's loader with its panics turned into errors, or nil if it has
// none. It keeps nothing: Runner.Load is the one with a cache.
func Loader[W any, I comparable](g *sim.Game[W, I]) func(settings []byte) (match.Data, error) {
	load := g.Load
	if load == nil {
		return nil
	}
	return func(settings []byte) (match.Data, error) {
		data, err := callLoad(load, settings)
		if err != nil {
			return match.Data{}, fmt.Errorf("loading the game's data: %w", err)
		}
		return data, nil
	}
}

func callLoad(load func([]byte) (sim.Data, error), settings []byte) (_ match.Data, err error) {
	defer catch(0, &err)
	data, err := load(slices.Clone(settings))
	if err != nil {
		return match.Data{}, err
	}
	value := match.Data(data).Value()
	if value == nil || data.Hash == 0 {
		return match.Data{}, errors.New("Game.Load returned no data; return what a sim.Loader's Load does")
	}
	// A game may hand its sim.Loader only a part of the settings.
	return match.NewData(settings, value, data.Hash), nil
}

// cachedSettings bounds a dataCache. A match holds on to its own data, so
// dropping an entry costs only a load for the next match that wants it.
const cachedSettings = 8

// dataCache remembers the data of the settings that were last asked for. Failures
// are not remembered, so a missing file can be supplied, and push nothing out.
type dataCache struct {
	load loadFunc

	mu      sync.Mutex
	recent  []*dataEntry          // loaded; newest last
	loading map[string]*dataEntry // by settings, so that callers share one load
}

type dataEntry struct {
	done chan struct{} // closed once the fields below are set
	data match.Data
	err  error
}

// cached returns load with a cache before it, or nil for nil.
func cached(load loadFunc) loadFunc {
	if load == nil {
		return nil
	}
	return (&dataCache{load: load, loading: map[string]*dataEntry{}}).get
}

// get loads without the lock, so that a slow map holds up only those who want it.
func (c *dataCache) get(settings []byte) (match.Data, error) {
	e, isNew := c.find(settings)
	if isNew {
		e.data, e.err = c.load(settings)
		c.finish(settings, e)
	}
	<-e.done
	return e.data, e.err
}

func (c *dataCache) find(settings []byte) (e *dataEntry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(e *dataEntry) bool { return e.data.IsFor(settings) }); i >= 0 {
		e = c.recent[i]
		c.recent = append(slices.Delete(c.recent, i, i+1), e)
		return e, false
	}
	if e = c.loading[string(settings)]; e != nil {
		return e, false
	}
	e = &dataEntry{done: make(chan struct{})}
	c.loading[string(settings)] = e
	return e, true
}

func (c *dataCache) finish(settings []byte, e *dataEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loading, string(settings))
	close(e.done)
	if e.err == nil {
		if len(c.recent) == cachedSettings {
			c.recent = slices.Delete(c.recent, 0, 1)
		}
		c.recent = append(c.recent, e)
	}
}
