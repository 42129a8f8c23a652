package library

import (
	"os"
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/expect"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
)

func TestARebuiltSimulatorIsNoticed(t *testing.T) {
	const build = "gcc-12/cuda-12080/release"
	const library = "lib/" + build + "/libcudart.so"
	// The compiler only makes its output files.
	const compiler = "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\n: >\"$2\"\n"
	root := expect.DirectoryWith(
		t,
		library,
		"first",
		"libcuda/gpgpu_context.h",
		"",
		"build/"+build+"/cuda-sim/ptx.tab.h",
		"",
		"bin/cuobjdump",
		"",
		"include/cuda_runtime_api.h",
		"",
		"bin/c++",
		compiler,
	)
	t.Setenv("CUDA_INSTALL_PATH", root)
	t.Setenv("CXX", filepath.Join(root, "bin/c++"))
	t.Setenv("GPGPUSIM_ROOT", root)
	s, err := gpgpusim.Find()
	if err != nil {
		t.Fatal(err)
	}
	c, builds := cache.Cache(t.TempDir()), 0
	ask := func(want string) {
		_, err := Bridge(t.Context(), c, s, func() { builds++ })
		expect.Result(t, "builds", want, builds, err)
	}
	ask("1")
	ask("1")
	if err := os.WriteFile(s.Library, []byte("rebuilt"), 0o666); err != nil {
		t.Fatal(err)
	}
	ask("2")
}
