package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/spf13/cobra"
)

// tree is "tool group leaf", whose leaf prints its flags and returns result.
func tree(result error) *cobra.Command {
	var loss float64
	var rooms int
	leaf := &cobra.Command{Use: "leaf", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		fmt.Fprintln(cmd.OutOrStdout(), loss, rooms)
		return result
	}}
	PercentVar(leaf.Flags(), &loss, "loss", 0.07, "packet loss")
	leaf.Flags().IntVar(&rooms, "max-rooms", 1, "rooms")
	Env(leaf, "TOOL_")
	root, group := &cobra.Command{Use: "tool"}, &cobra.Command{Use: "group"}
	group.AddCommand(leaf)
	root.AddCommand(group)
	return root
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		args, env      string
		result         error
		status         int
		stdout, stderr string
	}{
		{args: "group leaf", stdout: "0.07 1"},
		{args: "--version", stdout: "tool " + Version()},
		{args: "group leaf --help", stdout: "packet loss [$TOOL_LOSS] (default 7%)"},
		{args: "group leaf", result: ErrFinding, status: 1},
		{args: "group leaf", result: fmt.Errorf("a: %w", Findingf("tick %d", 3)), status: 1, stderr: "tool group leaf: a: tick 3"},
		{args: "group leaf", result: errors.New("one\n\ntwo \x1b[2J\n"), status: 2, stderr: `one; two \x1b[2J`},
		{args: "", status: 2, stdout: "Usage:", stderr: "no command given"},
		{args: "nothing", status: 2, stderr: `unknown command "nothing"`},
		{args: "help group leaf", stdout: "packet loss"},
		{args: "help group laef", status: 2, stderr: `did you mean "leaf"?`},
		{args: "help nothing", status: 2, stderr: `unknown command "nothing"`},
		{args: "group laef", status: 2, stderr: `did you mean "leaf"?`},
		{args: "group leaf extra", status: 2, stderr: "tool group leaf --help"},
		{args: "group leaf --nothing", status: 2, stderr: "unknown flag"},
		{args: "group leaf --loss 5%", stdout: "0.05 1"},
		{args: "group leaf --loss 0.25", stdout: "0.25 1"},
		{args: "group leaf --loss 5", status: 2, stderr: "such as 5%"},
		{args: "group leaf --loss NaN", status: 2, stderr: "such as 5%"},
		{args: "group leaf --loss=-1%", status: 2, stderr: "such as 5%"},
		{args: "group leaf", env: "9", stdout: "0.07 9"},
		{args: "group leaf --max-rooms 3", env: "9", stdout: "0.07 3"},
		{args: "group leaf --max-rooms 010", stdout: "0.07 10"},
		{args: "group leaf --max-rooms=-0_09", stdout: "0.07 -9"},
		{args: "group leaf --max-rooms 000", stdout: "0.07 0"},
		{args: "group leaf --max-rooms 0x10", stdout: "0.07 16"},
		{args: "group leaf --help", stdout: "--max-rooms int "},
		{args: "group leaf", env: " 010\r", stdout: "0.07 10"},
		{args: "group leaf", env: "\r", stdout: "0.07 1\n"},
		{args: "group leaf", env: "many", status: 2, stderr: "TOOL_MAX_ROOMS: "},
	} {
		t.Setenv("TOOL_MAX_ROOMS", c.env)
		var stdout, stderr strings.Builder
		status := Run(t.Context(), tree(c.result), strings.Fields(c.args), &stdout, &stderr)
		if status != c.status || !strings.Contains(stdout.String(), c.stdout) || !strings.Contains(stderr.String(), c.stderr) ||
			strings.Count(stderr.String(), "\n") != min(len(c.stderr), 1) {
			t.Errorf("%+v: status %d, stdout %q, stderr %q", c, status, &stdout, &stderr)
		}
	}
}

func TestValuesFromFilesWithCRLFLoseTheirLineEnd(t *testing.T) {
	t.Setenv("TOOL_RECORD", "my replays \r")
	var record, room, got string
	var seed uint64
	root := &cobra.Command{Use: "tool", Run: func(_ *cobra.Command, args []string) {
		got = fmt.Sprintf("%q %q %d %q", record, room, seed, args)
	}, Args: cobra.ArbitraryArgs}
	root.Flags().StringVar(&record, "record", "", "")
	root.Flags().StringVar(&room, "room", "", "")
	root.PersistentFlags().Uint64Var(&seed, "seed", 0, "")
	Env(root, "TOOL_")
	Run(t.Context(), root, []string{"--room", "007\r", "--seed=077\r", "file\r"}, t.Output(), t.Output())
	if want := `"my replays " "007" 77 ["file"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCheckHelp(t *testing.T) {
	root := tree(nil)
	root.Short, root.Example = "A tool", "tool group leaf"
	if err := CheckHelp(root); err == nil || !strings.Contains(err.Error(), "tool group leaf needs") {
		t.Errorf("CheckHelp = %v", err)
	}
}

func TestSignalsEscalate(t *testing.T) {
	for _, watch := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			signals, exited := make(chan os.Signal), false
			send := func() { signals <- os.Interrupt; synctest.Wait() }
			ctx := escalate(context.Background(), signals, func() { exited = true })
			urgent := context.Background()
			if watch {
				urgent = Urgent(ctx)
			}
			if send(); ctx.Err() == nil || urgent.Err() != nil || exited {
				t.Error("the first signal must cancel the command's context alone")
			}
			if watch {
				if send(); urgent.Err() == nil || exited {
					t.Error("the second signal must cancel the urgent context alone")
				}
			}
			if send(); !exited {
				t.Error("the last signal must exit")
			}
		})
	}
}
