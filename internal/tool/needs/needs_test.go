package needs

import (
	"os"
	"testing"
)

type outcome struct {
	testing.TB
	failed, skipped bool
}

func (o *outcome) Fatal(...any) { o.failed = true }
func (o *outcome) Skip(...any)  { o.skipped = true }

func TestProgram(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Skip(err)
	}
	const absent = "lockstep-absent-program"
	for _, ci := range []string{"", "true"} {
		t.Setenv("CI", ci)
		o := &outcome{TB: t}
		if path := Program(o, "p", absent, self); path != self || o.failed || o.skipped {
			t.Errorf("CI=%s, present: %q, %+v", ci, path, o)
		}
		if Program(o, "p", absent); o.failed != (ci == "true") || o.skipped == o.failed {
			t.Errorf("CI=%s, absent: %+v", ci, o)
		}
	}
}
