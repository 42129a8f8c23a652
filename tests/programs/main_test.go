// Package programs runs CUDA programs that check their own results.
package programs

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
