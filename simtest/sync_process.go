package simtest

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/sim"
)

// A game is code, so only the test can build it in another process. The test binary
// is started again for that one test, with a joining on its standard input.
const (
	callVariable = "LOCKSTEP_SIMTEST_CALL" // the call of Sync that the process is for
	answerMark   = "\nlockstep simtest answer: "
)

// startDir is where the test binary began, before any test changed folders.
var startDir, _ = os.Getwd()

var calls sync.Map // *testing.T to the number of its calls of Sync

// countCall returns a name for this call that is the same in every process.
func countCall(t *testing.T) string {
	if t == nil {
		return ""
	}
	before, again := calls.LoadOrStore(t, 0)
	if !again {
		t.Cleanup(func() { calls.Delete(t) })
	}
	n := before.(int) + 1
	calls.Store(t, n)
	return fmt.Sprintf("call %d of Sync in %s", n, t.Name())
}

func isFreshProcess() bool { return testing.Testing() && os.Getenv(callVariable) != "" }

// serveParent is Sync in a fresh process. Other calls do nothing, so that the game
// is still untouched at the one that is meant.
func serveParent[W any, I comparable](g sim.Game[W, I], t *testing.T, call string) error {
	if call != os.Getenv(callVariable) {
		return nil
	}
	var j joining
	if err := gob.NewDecoder(os.Stdin).Decode(&j); err != nil {
		t.Fatalf("reading the match from standard input: %v; is %s set by mistake?", err, callVariable)
	}
	answer, _ := json.Marshal(join(g, &j)) // it holds only numbers, text and bytes
	fmt.Printf("%s%s\n", answerMark, answer)
	t.SkipNow() // unlike an exit, this runs the test's clean-up
	return nil
}

var errNoAnswer = errors.New("a fresh process gave no answer")

// processes starts the fresh processes of one call of Sync.
type processes struct {
	test       *testing.T
	call       string
	impossible bool
}

func (p *processes) join(j *joining) (*parting, error) {
	answer := new(parting)
	if p.impossible {
		return answer, nil
	}
	var task, output, complaints bytes.Buffer
	if err := gob.NewEncoder(&task).Encode(j); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	cmd := exec.Command(self, p.arguments()...)
	cmd.Dir = startDir
	cmd.Env = append(cmd.Environ(), callVariable+"="+p.call)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &task, &output, &complaints
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.impossible = true
		p.test.Logf("simtest: no fresh process is checked here, since none can be started: %v", err)
		return answer, nil
	}
	_ = cmd.Wait() // the test may well fail there, for want of its earlier calls of Sync
	_, line, answered := bytes.Cut(output.Bytes(), []byte(answerMark))
	if !answered {
		return nil, fmt.Errorf("%w for %s; if the test stops before that call, give the call a subtest of its own. "+
			"The process ended with %v, and printed:\n%s%s", errNoAnswer, p.call, cmd.ProcessState, &output, &complaints)
	}
	return answer, json.NewDecoder(bytes.NewReader(line)).Decode(answer)
}

// arguments select the one test. They pass on the flags that may shape the game,
// and none of those with which package testing writes files or repeats tests.
func (p *processes) arguments() []string {
	args := []string{"-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(p.test.Name()), "/", "$/^") + "$"}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.short" || f.Name == "test.timeout" {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	return args
}
