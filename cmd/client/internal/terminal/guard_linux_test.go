package terminal

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// openPseudoTerminal returns the user's end and the program's.
func openPseudoTerminal(t *testing.T) (user, program *os.File) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { user.Close() })
	if err := unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetUint32(int(user.Fd()), unix.TIOCGPTN)
	if err == nil {
		program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return user, program
}

// guardedProgram shows a card until SIGTERM, or until another goroutine panics.
func guardedProgram(t *testing.T, crash bool) {
	Guard()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	terminal, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	frames := 0
	terminal.Show(ctx, card{func() error {
		frames++
		if crash && frames == 2 {
			go panic("far away")
		}
		return nil
	}})
	fmt.Fprintln(os.Stderr, "told to stop")
	os.Exit(7)
}

func TestGuardRestoresTheTerminal(t *testing.T) {
	const role, leave = "TEST_ENDING", "\x1b[?1049l"
	if ending := os.Getenv(role); ending != "" {
		guardedProgram(t, ending == "panic")
	}
	for ending, want := range map[string]struct {
		status int
		text   string
	}{"panic": {2, "panic: far away\r\n"}, "signal": {7, "told to stop\r\n"}} {
		user, program := openPseudoTerminal(t)
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), role+"="+ending, "TERM=xterm-256color")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = program, program, program
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		program.Close()
		screen := bufio.NewReader(user)
		if _, err := screen.ReadString('\x1b'); err != nil {
			t.Fatalf("%s: no screen was opened: %v", ending, err)
		}
		if ending == "signal" {
			cmd.Process.Signal(syscall.SIGTERM)
		}
		shown, _ := io.ReadAll(screen) // until the last process has closed its end
		cmd.Wait()
		modes, err := unix.IoctlGetTermios(int(user.Fd()), unix.TCGETS)
		if err != nil || modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0 {
			t.Errorf("%s: the terminal is left with %+v, %v", ending, modes, err)
		}
		if _, after, _ := strings.Cut(string(shown), leave); !strings.Contains(after, want.text) || cmd.ProcessState.ExitCode() != want.status {
			t.Errorf("%s: %v, and after the picture: %q", ending, cmd.ProcessState, after)
		}
	}
}
