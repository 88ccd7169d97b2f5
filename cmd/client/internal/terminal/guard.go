package terminal

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

// guardVariable tells a guarded process the id of its guard.
const guardVariable = "LOCKSTEP_TERMINAL_GUARD"

// Guard sees to it that the terminal is restored however the program ends. A
// panic on a library's goroutine runs none of our deferred calls, so only another
// process can do that. Guard starts the program again, returns in that child,
// and exits with its status. Call it before reading any input.
//
// If there is no terminal, or no child can be started, it just returns.
func Guard() {
	if guard, err := strconv.Atoi(os.Getenv(guardVariable)); err == nil {
		go hangUpAfter(guard)
		return
	}
	input := int(os.Stdin.Fd())
	before, err := term.GetState(input)
	if err != nil {
		return
	}
	var stderr bytes.Buffer // held back, or a panic's text would vanish with the picture
	ended, err := runAgain(&stderr)
	if err != nil {
		return
	}
	if after, err := term.GetState(input); err == nil && *after != *before {
		term.Restore(input, before)
		leaveScreen()
	}
	os.Stderr.Write(stderr.Bytes())
	if !ended.Exited() {
		fmt.Fprintln(os.Stderr, ended)
		os.Exit(cli.StatusFailure)
	}
	os.Exit(ended.ExitCode())
}

// runAgain runs this program to its end, and passes signals on to it.
func runAgain(stderr *bytes.Buffer) (*os.ProcessState, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), fmt.Sprint(guardVariable, "=", os.Getpid())),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: stderr,
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return nil, err
	}
	go func() {
		for s := range signals {
			child.Process.Signal(s)
		}
	}()
	child.Wait() // its status says the same
	return child.ProcessState, nil
}

// leaveScreen brings back the cursor and the shell's text. Only tcell knows how
// to say that to this terminal, and it does so on closing a screen.
func leaveScreen() {
	tcell.SetEncodingFallback(tcell.EncodingFallbackASCII)
	if screen, err := tcell.NewScreen(); err == nil && screen.Init() == nil {
		screen.Fini()
	}
}

// hangUpAfter ends this process when its guard was killed, which is the one
// signal that cannot be passed on.
func hangUpAfter(guard int) {
	for os.Getppid() == guard {
		time.Sleep(100 * time.Millisecond)
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		self.Signal(syscall.SIGHUP)
	}
}
