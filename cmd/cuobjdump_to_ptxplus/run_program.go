package main

// Finds the user's program, and checks that our library can take the place of its CUDA runtime.

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// findProgram looks a bare name up as a shell would, and then in the working directory.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		if local, err := exec.LookPath("./" + name); err == nil {
			return local, nil
		}
	}
	return path, err
}

// checkLinkage reports whether a program is linked with CUDA. It is an error if it has NVIDIA's runtime built in, and
// the library cannot replace that.
func checkLinkage(program string) (bool, error) {
	file, err := elf.Open(program)
	if err != nil {
		// It may be a script.
		return false, nil
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	if slices.ContainsFunc(libraries, func(name string) bool { return strings.HasPrefix(name, "libcuda") }) {
		return true, nil
	}
	if file.Section(".nvFatBinSegment") == nil {
		return false, nil
	}
	const advice = "link it with `nvcc --cudart shared`, or in CMake with CMAKE_CUDA_RUNTIME_LIBRARY=Shared"
	if file.Machine != elf.EM_X86_64 {
		return false, fmt.Errorf("%s: has NVIDIA's runtime built in, which can be replaced only on x86-64; %s",
			program, advice)
	}
	if file.SectionByType(elf.SHT_SYMTAB) == nil {
		return false, fmt.Errorf("%s: has NVIDIA's runtime built in, and no symbols to replace it by; "+
			"do not strip it, or %s", program, advice)
	}
	return true, nil
}
