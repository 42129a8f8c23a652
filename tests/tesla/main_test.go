// Package tesla tests the sm_1x converter against the original, and on the bare simulator.
package tesla

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
