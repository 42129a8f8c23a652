// Package reading tests the readers on damaged, cut and reformatted input.
package reading

import (
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
)

func TestMain(m *testing.M) { cli.Main(m) }
