// Package run tests the options of `run`, and how it treats the user's command.
package run

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
