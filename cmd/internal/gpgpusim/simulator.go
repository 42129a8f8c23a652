// Package gpgpusim finds the user's own build of GPGPU-Sim.
package gpgpusim

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

// Simulator is a build of GPGPU-Sim.
type Simulator struct {
	Root string
	// Library is its libcudart.so.
	Library string
	// build is its name under lib/ and build/, such as gcc-12.2.0/cuda-12080/release.
	build string
}

const rootVariable = "GPGPUSIM_ROOT"

// IsNamed tells whether the user has said where the simulator is.
func IsNamed() bool { return os.Getenv(rootVariable) != "" }

// Find returns the build at GPGPUSIM_ROOT.
func Find() (*Simulator, error) {
	if !IsNamed() {
		return nil, errors.New("this run needs GPGPU-Sim 4.2: " +
			"build it with CUDA 12, and set GPGPUSIM_ROOT to its directory")
	}
	return At(os.Getenv(rootVariable))
}

// At returns the build under a directory. Of several, it takes the last by name.
func At(directory string) (*Simulator, error) {
	root, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	lib := filepath.Join(root, "lib")
	// The simulator's setup_environment names the build in GPGPUSIM_CONFIG.
	for _, build := range []string{os.Getenv("GPGPUSIM_CONFIG"), "*/cuda-12*/release", "*/cuda-12*/debug"} {
		found := system.Glob(lib, filepath.Join(build, "libcudart.so"))
		if len(found) == 0 {
			continue
		}
		last := found[len(found)-1]
		return &Simulator{Root: root, Library: filepath.Join(lib, last), build: filepath.Dir(last)}, nil
	}
	return nil, fmt.Errorf("GPGPUSIM_ROOT is %s, which has no lib/*/cuda-12*/release/libcudart.so; "+
		"build GPGPU-Sim there with CUDA 12", root)
}

// Environment has the variables with which Find returns this build.
func (s *Simulator) Environment() map[string]string {
	return map[string]string{rootVariable: s.Root, "GPGPUSIM_CONFIG": s.build}
}

// TestedConfigurations is the directory that has one directory for each.
func (s *Simulator) TestedConfigurations() string {
	return filepath.Join(s.Root, "configs", "tested-cfgs")
}

// HasOption tells whether the simulator knows a name, without loading it: its library then has the name as a string.
func (s *Simulator) HasOption(name string) (bool, error) {
	file, err := elf.Open(s.Library)
	if err != nil {
		return false, err
	}
	defer file.Close()
	section := file.Section(".rodata")
	if section == nil {
		return false, fmt.Errorf("%s: has no .rodata", s.Library)
	}
	constants, err := section.Data()
	return bytes.Contains(constants, []byte("-"+name+"\x00")), err
}

var cudaVersionInBuild = regexp.MustCompile(`cuda-(\d+)`)

// HeaderFlags are what the simulator's headers need, so that its classes have the layout that it was built with.
func (s *Simulator) HeaderFlags() ([]string, error) {
	version := cudaVersionInBuild.FindStringSubmatch(s.build)
	if version == nil {
		return nil, fmt.Errorf("%s is not in a directory such as cuda-12080, which tells its version of CUDA",
			s.Library)
	}
	// The root has a file named "new", so it must not be searched for <headers>.
	flags := []string{"-DCUDART_VERSION=" + version[1], "-DTRACING_ON=1", "-fno-access-control", "-iquote", s.Root}
	// The parser's tokens are generated, in one place by Make and in another by CMake.
	for _, pattern := range []string{filepath.Join("build", s.build, "cuda-sim"), "*/src/cuda-sim", "src/cuda-sim"} {
		found := system.Glob(s.Root, filepath.Join(pattern, "ptx.tab.h"))
		if len(found) > 0 {
			return append(flags, "-iquote", filepath.Join(s.Root, filepath.Dir(found[0]))), nil
		}
	}
	return nil, fmt.Errorf("%s lacks ptx.tab.h, which building the simulator leaves in build/; build it again", s.Root)
}
