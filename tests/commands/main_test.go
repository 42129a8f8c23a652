// Package commands tests the commands that convert and check.
package commands

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
