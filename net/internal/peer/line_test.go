package peer

import (
	"testing"
	"time"
)

func TestALineIsDoubtedEarlyButNotForItsOwnStandstill(t *testing.T) {
	const timeout = 5 * time.Second
	var l line
	l.open(nil)
	l.wake(100 * time.Millisecond)
	l.welcomed(false)
	l.answered()
	l.wake(l.now + 3*time.Second) // one long frame
	if l.doubtful(timeout, period) || l.silence() > time.Second {
		t.Errorf("after a long frame: %+v", l)
	}
	l.answered()
	start := l.now
	for !l.doubtful(timeout, period) {
		l.wake(l.now + 50*time.Millisecond)
	}
	if took := l.now - start; took != 1400*time.Millisecond {
		t.Errorf("it took %v to doubt a silent link", took)
	}
	l.answered()
	l.wake(l.now + 17*time.Second) // the room has closed the link by now
	if !l.doubtful(timeout, period) || l.silence() > timeout {
		t.Errorf("after a stop: %+v", l)
	}
}
