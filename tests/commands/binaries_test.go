//go:build cuda || simulator

package commands

import (
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
)

func TestConvertBinaries(t *testing.T) {
	directory := t.TempDir()
	inputs := map[string]string{
		"program":        nvcc.Compile(t, 75, "inlined.cu"),
		"cubin":          nvcc.Compile(t, 75, "-cubin", "inlined.cu"),
		"fatbin":         nvcc.Compile(t, 75, "-fatbin", "inlined.cu"),
		"object":         nvcc.Compile(t, 75, "-c", "inlined.cu"),
		"shared library": nvcc.Compile(t, 75, "-shared", "-Xcompiler=-fPIC", "inlined.cu"),
		"archive":        filepath.Join(directory, "-a b.a"),
	}
	cli.Tool("ar", "rc", inputs["archive"], inputs["object"])
	files.Write(directory+"/listing", nvcc.Listing(inputs["cubin"]))
	want := cli.Run(directory, "convert", "listing").Succeeded(t).Stdout
	expect.Contains(t, want, `.entry "_Z5outerPi"`, "BREV")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for kind, path := range inputs {
		expect.Same(t, kind, want, cli.Run(directory, "convert", path).Succeeded(t).Stdout)
	}
	cli.Run(directory, "convert", "-arch", "sm_90", inputs["cubin"]).Failed(t, 1, "only for sm_75")
	expect.Files(t, temporary)
}

// Each source file calls its format $str, and the listing does not say which one the code means.
func TestEqualNamesAreToldApart(t *testing.T) {
	directory := t.TempDir()
	files.Write(directory+"/a.cu", `#include <cstdio>
		__device__ void other();
		__global__ void k() { printf("first "); other(); }
		int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }`)
	files.Write(directory+"/b.cu", `#include <cstdio>
		__device__ void other() { printf("second\n"); }`)
	nvcc.Run(t, directory, "-arch=sm_75", "-rdc=true", "--cudart=shared", "-o", "app", "a.cu", "b.cu")
	expect.Contains(t, cli.Run(directory, "run", "-functional", "./app").Succeeded(t).Stdout, "first second\n")
}
