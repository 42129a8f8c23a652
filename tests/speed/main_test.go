// Package speed has the benchmarks, each of which reports a ratio from one run.
package speed

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
