//go:build cuda || simulator

package run

import (
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

// The other tests link the runtime statically too, as nvcc does unless it is told otherwise.
func TestEachWayToLinkTheRuntime(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]string{
		"static":              nil,
		"at a fixed address":  {"-Xcompiler=-no-pie"},
		"unused code dropped": {"-O3", "-Xlinker=--gc-sections"},
		"shared and stripped": {"--cudart=shared", "-Xlinker=-s"},
	} {
		t.Run(name, func(t *testing.T) {
			app := nvcc.Compile(t, 75, append(options, "process.cu")...)
			expect.Contains(t, cli.Run(t.TempDir(), "run", "-functional", app, "once").Succeeded(t).Stdout, "value 1,")
		})
	}
}

func TestARuntimeThatCannotBeReplacedIsNamed(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"-Xlinker=-s", "-Xcompiler=-pg"} {
		app := nvcc.Compile(t, 75, option, "process.cu")
		for _, command := range [][]string{{app, "once"}, {"sh", "-c", `"$0" once; true`, app}} {
			cli.Run(t.TempDir(), append([]string{"run", "-functional"}, command...)...).Failed(t, 1, "--cudart shared")
		}
	}
}

func TestTheReadmesFirstExample(t *testing.T) {
	t.Parallel()
	example := must.Get(filepath.Abs("../../examples/transpose.cu"))
	result := cli.Run(t.TempDir(), "run", "-functional", nvcc.Tool("nvcc"), "-run", example)
	expect.Same(t, "output", "PASS\n", result.Succeeded(t).Stdout)
}
