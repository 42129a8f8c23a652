// Package runtime tests our CUDA runtime, both on a fake GPU and under real programs.
package runtime

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
