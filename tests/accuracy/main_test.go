// Package accuracy compares simulated cycles with those of real GPUs.
package accuracy

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
