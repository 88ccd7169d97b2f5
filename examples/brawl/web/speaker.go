//go:build js

package main

import (
	"syscall/js"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/brawl/web/internal/art"
	"github.com/lockstep/lockstep/examples/internal/web"
)

// speaker plays sounds by WebAudio. A nil one is silent.
type speaker struct {
	context js.Value
	buffers map[brawl.EventKind]js.Value
	voices  []voice // the latest, oldest first
	muted   bool
}

type voice struct {
	cue    art.Cue
	source js.Value
}

func newSpeaker() *speaker {
	s := &speaker{buffers: map[brawl.EventKind]js.Value{}}
	// A browser allows sound only once the user has done something.
	for _, gesture := range [...]string{"click", "keydown", "touchend", "gamepadconnected"} {
		web.Listen(js.Global(), gesture, func(js.Value) {
			if s.context.IsUndefined() {
				s.context = js.Global().Get("AudioContext").New()
			}
			s.context.Call("resume")
		})
	}
	for kind := range brawl.Won + 1 {
		samples := art.Sound(kind)
		if len(samples) == 0 {
			continue
		}
		bytes := js.Global().Get("Uint8Array").New(len(samples))
		js.CopyBytesToJS(bytes, samples)
		s.buffers[kind] = js.Global().Get("AudioBuffer").New(map[string]any{"length": len(samples) / 4, "sampleRate": art.SampleRate})
		s.buffers[kind].Call("copyToChannel", js.Global().Get("Float32Array").New(bytes.Get("buffer")), 0)
	}
	return s
}

func (s *speaker) play(cue art.Cue, speed float64) {
	// What is started in a suspended context would all sound at once when that resumes.
	if s == nil || s.muted || s.context.IsUndefined() || s.context.Get("state").String() != "running" {
		return
	}
	buffer, ok := s.buffers[cue.Kind]
	if !ok {
		return
	}
	source := s.context.Call("createBufferSource")
	source.Set("buffer", buffer)
	source.Get("playbackRate").Set("value", speed)
	source.Call("connect", s.context.Get("destination"))
	source.Call("start")
	s.voices = append(s.voices[max(len(s.voices)-31, 0):], voice{cue, source})
}

// cancel cuts off the sound of an event that did not happen after all.
func (s *speaker) cancel(cue art.Cue) {
	if s == nil {
		return
	}
	for _, v := range s.voices {
		if v.cue == cue {
			v.source.Call("stop")
		}
	}
}

func (s *speaker) toggle() {
	s.muted = !s.muted
	for _, v := range s.voices {
		v.source.Call("stop")
	}
}
