//go:build cuda || simulator

package programs

import (
	"context"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/random"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

var (
	randomFirst = flag.Int("random.first", 0, "the number of the first random kernel")
	randomCount = flag.Int("random.count", 20, "how many random kernels to run for each architecture")
)

const kernelsInProgram = 50

// virtualArch is the PTX that an architecture's code is made from. Those that share one share the compiler's front end.
func virtualArch(arch int) int {
	switch {
	case arch < 70:
		return 50
	case arch < 80:
		return 70
	}
	return 80
}

// compileRandom builds a program of random kernels with machine code for several architectures.
func compileRandom(t *testing.T, first, count int, archs []int, flags ...string) string {
	// The host computes the expected values, so neither side may fuse or reorder.
	args := append(flags, "-std=c++17", "-w", "--cudart=shared", "-fmad=false",
		"-Xcompiler=-ffp-contract=off,-fno-builtin")
	for _, arch := range archs {
		args = append(args, fmt.Sprintf("-gencode=arch=compute_%d,code=sm_%d", virtualArch(arch), arch))
	}
	source := random.Program(first, count)
	inputs := fmt.Sprint(args, source, nvcc.WithIncludes("../testdata/cuda/random/harness.h"))
	headers := must.Get(filepath.Abs("../testdata/cuda"))
	return nvcc.Cached(inputs, func(path string) {
		files.Write(path+".cu", source)
		nvcc.Run(t, filepath.Dir(path), append(args, "-I", headers, "-o", path, path+".cu")...)
	})
}

// miscompiled reports whether nvcc 12.8's own code for a kernel is wrong.
func miscompiled(kernel, arch int) bool {
	switch kernel {
	case 189:
		// ptxas converts a sign-extended byte to float as signed, where the PTX says u32.
		return arch < 70
	case 746:
		// ptxas does not cut the result of abs.s16 to 16 bits, which shows with -32768.
		return true
	case 182, 942:
		// For x >> 61 & 0xffff with a signed x, the PTX has bfe.u64, which loses the sign.
		return virtualArch(arch) == 50
	}
	return false
}

func requireAgreement(t *testing.T, program string, first, count, arch int, mode string) {
	var kernels []string
	for kernel := first; kernel < first+count; kernel++ {
		if !miscompiled(kernel, arch) {
			kernels = append(kernels, fmt.Sprint(kernel))
		}
	}
	const hung = 10 * time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	defer cancel()
	command := exec.CommandContext(ctx, cli.Binary(), "run", mode, fmt.Sprint("-arch=sm_", arch), program)
	command.Args = append(command.Args, kernels...)
	command.Dir = t.TempDir()
	result := cli.Finish(command)
	if result.Status != 0 || !strings.Contains(result.Stdout, fmt.Sprintf("PASS %d kernels", len(kernels))) {
		t.Errorf("%s ends with status %d\n%s\n%s", program, result.Status, result.Stdout, result.Stderr)
	}
}

// TestRandomKernels runs every kernel in functional mode for each architecture. The architectures take turns to run a
// program timed, and its first few kernels compiled with -G.
func TestRandomKernels(t *testing.T) {
	nvcc.Need(t)
	end := *randomFirst + *randomCount
	for first := *randomFirst; first < end; first += kernelsInProgram {
		count := min(kernelsInProgram, end-first)
		turn := nvcc.Architectures()[first/kernelsInProgram%len(nvcc.Architectures())]
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			program := compileRandom(t, first, count, nvcc.Architectures())
			for _, arch := range nvcc.Architectures() {
				t.Run(fmt.Sprint("sm_", arch), func(t *testing.T) {
					requireAgreement(t, program, first, count, arch, "-functional")
				})
			}
			t.Run(fmt.Sprint("timed-sm_", turn), func(t *testing.T) {
				running.NeedSimulator(t)
				requireAgreement(t, program, first, count, turn, running.TimedIfPossible())
			})
			t.Run(fmt.Sprint("debug-sm_", turn), func(t *testing.T) {
				few := min(count, 10)
				requireAgreement(t, compileRandom(t, first, few, []int{turn}, "-G"), first, few, turn, "-functional")
			})
		})
	}
}
