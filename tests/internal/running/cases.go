package running

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

// kernelsInProgram is how many cases.cu has. Code that replaces its own has to have them all.
const kernelsInProgram = 100

// Execute runs hand-written cases, with pairs of old and new text replaced in their PTXPlus.
func Execute(t *testing.T, mode string, written handwritten.Module, edits ...string) cli.Outcome {
	program := nvcc.Compile(t, int(written.Arch), "cases.cu")
	unused := slices.Repeat([]handwritten.Case{handwritten.Ints("NOP", nil)}, kernelsInProgram-len(written.Cases))
	code := handwritten.Assemble(written.Arch, slices.Concat(written.Cases, unused)...).Runnable(t)
	// Without the digest, `run` accepts it in place of the program's own machine code.
	code = regexp.MustCompile(` source=\w+`).ReplaceAllString(code, "")
	directory := t.TempDir()
	files.Write(filepath.Join(directory, "cases.ptxplus"), strings.NewReplacer(edits...).Replace(code))
	command := exec.Command(cli.Binary(), "run", mode, "-code", directory, program)
	command.Dir = t.TempDir()
	command.Stdin = written.Input()
	return cli.Finish(command)
}

// Verify runs any number of cases without timing, and compares each with its model.
func Verify(t *testing.T, arch instlist.Arch, cases []handwritten.Case) {
	if len(cases) == 0 {
		t.Fatal("there is no case")
	}
	for some := range slices.Chunk(cases, kernelsInProgram) {
		written := handwritten.Assemble(arch, some...)
		written.Verify(t, Execute(t, "-functional", written).Succeeded(t).Stdout)
	}
}
