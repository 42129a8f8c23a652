// Package instructions executes single instructions, and compares them with models in Go.
package instructions

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
