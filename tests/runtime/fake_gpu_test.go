//go:build cuda || simulator

package runtime

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cxx"
)

// ours is the runtime's source, and cases that of its tests.
func ours() string  { return cxx.Library("cuda/*.cc", "cuda/api/*.cc", "cuda/driver/*.cc") }
func cases() string { return cxx.Tests("unit/unit.cc", "runtime/*.cc") }

// inToolkit finds a file in NVIDIA's layout or in conda's.
func inToolkit(t *testing.T, name string) string {
	for _, directory := range []string{"include", "lib64", "targets/*/include", "targets/*/lib"} {
		found, _ := filepath.Glob(filepath.Join(os.Getenv("CUDA_INSTALL_PATH"), directory, name))
		if len(found) > 0 {
			return found[0]
		}
	}
	t.Fatalf("CUDA_INSTALL_PATH must name a CUDA toolkit with %s", name)
	return ""
}

func compile(t *testing.T, source string, args ...string) {
	t.Helper()
	cxx.Compile(t, source, append(args, "-isystem", filepath.Dir(inToolkit(t, "cuda.h")))...)
}

func exportedFunctions(t *testing.T, path string) map[string]bool {
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			names[symbol.Name] = true
		}
	}
	return names
}

func TestRuntime(t *testing.T) {
	directory := t.TempDir()
	object, program := filepath.Join(directory, "runtime.o"), filepath.Join(directory, "tests")
	compile(t, ours(), "-fvisibility=hidden", "-fPIC", "-c", "-o", object)
	compile(t, cases(), object, "-rdynamic", "-ldl", "-o", program)
	cudart := inToolkit(t, "libcudart.so.12")

	t.Run("everyFunctionExists", func(t *testing.T) {
		defined := exportedFunctions(t, program)
		for _, nvidias := range []string{cudart, inToolkit(t, "stubs/libcuda.so")} {
			for name := range exportedFunctions(t, nvidias) {
				// Those of the debugger are not public.
				if !defined[name] && !strings.HasPrefix(name, "cudbg") {
					t.Errorf("%s has %s, and we do not", filepath.Base(nvidias), name)
				}
			}
		}
	})

	cxx.RunEach(t, program, "NVIDIA_CUDART="+cudart, "CUDA_LAUNCH_BLOCKING=0")
}

func TestEveryFunctionIsCalledByATest(t *testing.T) {
	tests := cases()
	definition := regexp.MustCompile(`(?m)^EXPORT [^(;]*?\b(cu\w+)\(`)
	defined := definition.FindAllStringSubmatch(ours(), -1)
	if len(defined) == 0 {
		t.Fatal("the runtime defines no function")
	}
	for _, match := range defined {
		name := match[1]
		// cuda.h's macros add this suffix.
		if !strings.Contains(tests, name+"(") && !strings.Contains(tests, strings.TrimSuffix(name, "_v2")+"(") {
			t.Errorf("no test calls %s", name)
		}
	}
}

// A synonym takes its arguments' types from its target, so nothing else compares them with what cuda.h declares.
func TestDriverSynonymsTakeWhatTheHeaderSays(t *testing.T) {
	checks := `
#include "cuda/driver/driver.h"
#include <cudaProfiler.h>
using namespace ptxplus::runtime;
template <class... Types> using Sizes = std::index_sequence<sizeof(Types)...>;
template <class Result, class... Types> Sizes<Types...> sizesOf(Result (*)(Types...));
template <class Result, class... Types> Sizes<Types..., CUcontext> withContext(Result (*)(Types...));
`
	synonym := regexp.MustCompile(`(?m)^DRIVER\w*\((\w+), (cuda\w+),`)
	synonyms := synonym.FindAllStringSubmatch(ours(), -1)
	if len(synonyms) == 0 {
		t.Fatal("the runtime has no synonym")
	}
	for _, match := range synonyms {
		sizes := "sizesOf"
		switch match[1] {
		case "cuGraphAddMemsetNode", "cuGraphExecMemsetNodeSetParams":
			sizes = "withContext"
		case "cuStreamGetCaptureInfo":
			continue // cuda.h no longer declares this revision
		case "cuFuncGetParamCount", "cuKernelGetParamCount":
			continue // they are CUDA 13's
		}
		const check = "static_assert(std::is_same_v<decltype(sizesOf(%s)), decltype(%s(%s))>, %[1]q);\n"
		checks += fmt.Sprintf(check, match[1], sizes, match[2])
	}
	compile(t, checks, "-fsyntax-only", "-w")
}
