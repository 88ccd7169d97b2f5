package crossarch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

// wasmArgument comes before a wasm binary when go test starts this program.
const wasmArgument = "--crossarch-run-wasm"

// ServeWasm runs a wasm test binary and exits, if that is what this process
// was started for. Otherwise it returns at once.
func ServeWasm() {
	if len(os.Args) < 3 || os.Args[1] != wasmArgument {
		return
	}
	err := runWasm(context.Background(), os.Args[2:])
	var exit *sys.ExitError
	switch {
	case errors.As(err, &exit):
		os.Exit(int(exit.ExitCode()))
	case err != nil:
		fmt.Fprintln(os.Stderr, "wazero:", err)
		os.Exit(2)
	}
	os.Exit(0)
}

// runWasm gives the binary what a native test has: the files, the working
// directory, the environment and the clocks.
func runWasm(ctx context.Context, args []string) error {
	code, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	volume := filepath.VolumeName(dir)
	config := wazero.NewModuleConfig().WithArgs(args...).
		WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr).WithRandSource(rand.Reader).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().
		WithFSConfig(wazero.NewFSConfig().WithDirMount(volume+string(filepath.Separator), "/"))
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); name != "" {
			config = config.WithEnv(name, value)
		}
	}
	config = config.WithEnv("LOCKSTEP_BUILD", strconv.FormatUint(xxhash.Sum64(code), 16))
	config = config.WithEnv("PWD", filepath.ToSlash(dir[len(volume):]))
	if temp, ok := strings.CutPrefix(os.TempDir(), volume); ok {
		config = config.WithEnv("TMPDIR", filepath.ToSlash(temp))
	}

	ctx = experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
	engine := wazero.NewRuntime(ctx)
	defer engine.Close(ctx)
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, engine); err != nil {
		return err
	}
	_, err = engine.InstantiateWithConfig(ctx, code, config)
	return err
}
