package main

import (
	"testing"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	if err := cli.CheckHelp(rootCommand()); err != nil {
		t.Error(err)
	}
}
