package playback

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// source is a run of ticks with some of their worlds: a file, or a [Past].
type source interface {
	// Span returns the ticks of the first and the last world. last is below first
	// if there is none.
	Span() (first, last int64)
	// record returns a tick after the first, valid until the next call, or io.EOF.
	record(tick int64) (*replayfile.Record, error)
	// keyframeAt returns the last tick at or before this one that keyframe can give.
	keyframeAt(tick int64) int64
	// keyframe returns a stored world, which the caller only copies.
	keyframe(tick int64) (match.World, error)
	// longestRun returns the most ticks that follow a keyframe before the next.
	longestRun() int64
	// newSince returns the first tick that was added or replaced since the call
	// that returned this edition, and the edition of now.
	newSince(edition uint64) (tick int64, now uint64)
	// matchSetup returns what the match began with, and its data.
	matchSetup() *match.Setup
}

// longestRun is that of a source, given its keyframes after the first tick.
func longestRun[K any](first, last int64, keyframes []K, tickOf func(K) int64) (longest int64) {
	for _, k := range keyframes {
		longest, first = max(longest, tickOf(k)-first), tickOf(k)
	}
	return max(longest, last-first)
}

type fileSource struct {
	file    *replayfile.File
	cursor  *replayfile.Cursor
	game    *match.Runner
	setup   match.Setup
	longest int64
}

func newFileSource(f *replayfile.File, game *match.Runner) (*fileSource, error) {
	if err := CheckGame(game, &f.Header.Game); err != nil {
		return nil, err
	}
	s := &fileSource{file: f, cursor: f.Cursor(), game: game, setup: f.Header.Setup}
	s.longest = longestRun(f.Header.FirstTick, f.LastTick, f.Keyframes, func(k replayfile.Keyframe) int64 { return k.Tick })
	return s, s.setup.LoadData(game.Load)
}

func (s *fileSource) Span() (first, last int64) { return s.file.Header.FirstTick, s.file.LastTick }
func (s *fileSource) longestRun() int64         { return s.longest }
func (s *fileSource) matchSetup() *match.Setup  { return &s.setup }

func (s *fileSource) newSince(uint64) (int64, uint64) { return match.MaxTick + 1, 0 }

func (s *fileSource) record(tick int64) (*replayfile.Record, error) { return s.cursor.Record(tick) }

func (s *fileSource) keyframeAt(tick int64) int64 {
	k, _ := s.file.KeyframeAt(tick)
	return max(k.Tick, s.file.Header.FirstTick)
}

func (s *fileSource) keyframe(tick int64) (match.World, error) {
	k, found := s.file.KeyframeAt(tick)
	switch first := s.file.Header.FirstTick; {
	case !found && first == 0:
		return s.game.Start(s.setup)
	case !found:
		return nil, fmt.Errorf("the replay begins at tick %d, and is cut short or damaged before its keyframe", first)
	}
	at, err := s.cursor.Resume(k)
	if err != nil {
		return nil, err
	}
	world, err := loadKeyframe(s.game, s.setup, k.Tick, at.Snapshot)
	if err == nil && at.Agreed && world.Checksum() != at.Checksum {
		return nil, keyframeDiffers(k.Tick)
	}
	return world, err
}

func keyframeDiffers(tick int64) error {
	return fmt.Errorf("the keyframe of tick %d is not the world that was agreed on that tick", tick)
}
