package vet

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"
)

// ServeGoVet acts as go vet's -vettool and exits, if that is what this process
// was started for. Otherwise it returns at once.
func ServeGoVet() {
	if !calledByGoVet(os.Args[1:]) {
		return
	}
	// Without -json a finding is a failure, which would stop the importers' analysis.
	if config := &os.Args[len(os.Args)-1]; slices.Contains(os.Args, "-json") {
		var err error
		if *config, err = reportingConfig(*config); err != nil {
			fmt.Fprintln(os.Stderr, "lockstep vet:", err)
			os.Exit(2)
		}
	}
	unitchecker.Main(analyzer)
}

// calledByGoVet recognises the three ways in which go vet runs a -vettool. No
// subcommand is named in any of them.
func calledByGoVet(args []string) bool {
	if len(args) == 1 && (args[0] == "-V=full" || args[0] == "-flags") {
		return true
	}
	return len(args) > 0 && strings.HasSuffix(args[len(args)-1], ".cfg") && (len(args) == 1 || strings.HasPrefix(args[0], "-"))
}

// reportingConfig returns the path of a configuration that prints findings even
// if the package is only imported. The go command caches what the tool prints
// regardless of why it ran, so silence now would be repeated when the package
// is named later.
func reportingConfig(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var config unitchecker.Config
	if err := json.Unmarshal(data, &config); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if !config.VetxOnly || !followed(config.ImportPath, config.Module != nil || config.ModulePath != "") {
		return path, nil
	}
	config.VetxOnly = false
	if data, err = json.Marshal(config); err != nil {
		return "", err
	}
	path = strings.TrimSuffix(path, ".cfg") + ".report.cfg" // in the go command's own work folder
	return path, os.WriteFile(path, data, 0o600)
}
