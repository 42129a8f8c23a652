// Package launch runs a CUDA program on an unmodified GPGPU-Sim, with device
// code of our choosing.
//
// The simulator is a replacement for libcudart that gets its code by running
// cuobjdump and ptxas, and prints and writes into the program's own streams and
// folder. A workspace therefore gives it a private folder with stand-ins for the
// two tools, and preloads a small library, shim.cc, that keeps it there.
package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/instlist"
)

// Simulator is a build of GPGPU-Sim.
type Simulator struct {
	Root, Library string
	// shims holds the compiled shim for each architecture, for the next workspace.
	shims sync.Map
}

// FindSimulator returns the build at GPGPUSIM_ROOT.
func FindSimulator() (*Simulator, error) {
	root := os.Getenv("GPGPUSIM_ROOT")
	if root == "" {
		return nil, errors.New("GPGPUSIM_ROOT is not set; set it to a GPGPU-Sim 4.2 folder that has been built with CUDA 12")
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	// The simulator's setup_environment names the build in GPGPUSIM_CONFIG.
	for _, build := range []string{os.Getenv("GPGPUSIM_CONFIG"), "*/cuda-12*/release", "*/cuda-12*/debug"} {
		if found := glob(root, filepath.Join("lib", build, "libcudart.so")); len(found) > 0 {
			return &Simulator{Root: root, Library: found[len(found)-1]}, nil
		}
	}
	return nil, fmt.Errorf("GPGPUSIM_ROOT is %s, which has no lib/*/cuda-12*/release/libcudart.so; build GPGPU-Sim there with CUDA 12", root)
}

// glob matches a pattern below a folder whose own name is no pattern.
func glob(folder, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(folder), pattern))
	return found
}

const configName = "gpgpusim.config"

// configFolder returns the folder of the configuration to simulate.
func (s *Simulator) configFolder(name string, arch instlist.Arch) (string, error) {
	tested := filepath.Join(s.Root, "configs", "tested-cfgs")
	candidates := []string{name, filepath.Join(tested, name)}
	if name == "" {
		switch {
		case arch < 75:
			name = "SM7_QV100"
		case arch < 80:
			name = "SM75_RTX2060"
		default:
			name = "SM86_RTX3070"
		}
		candidates = []string{".", filepath.Join(tested, name)}
	}
	for _, folder := range candidates {
		if _, err := os.Stat(filepath.Join(folder, configName)); err == nil {
			return filepath.Abs(folder)
		}
	}
	var names []string
	for _, path := range glob(tested, "*/"+configName) {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	return "", fmt.Errorf("configuration %s is not a folder with a %s, nor one of %s", name, configName, strings.Join(names, ", "))
}

// configure copies a configuration into a workspace's folder, with what the run depends on overridden.
func configure(from, to string, paramsInShared bool) error {
	text, err := os.ReadFile(filepath.Join(from, configName))
	if err != nil {
		return err
	}
	var words []string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		words = append(words, strings.Fields(line)...)
	}
	for i := 0; i+1 < len(words); i++ {
		switch option, value := words[i], &words[i+1]; {
		case strings.HasSuffix(option, "_int") && strings.HasPrefix(option, "-ptx_opcode_") && strings.Count(*value, ",") == 4:
			// Some tested configurations lack the sixth entry, for shfl. These are SM7_QV100's.
			*value += map[bool]string{true: ",32", false: ",4"}[strings.Contains(option, "latency")]
		case slices.Contains([]string{"-inter_config_file", "-accelwattch_xml_file", "-hw_perf_file_name"}, option) && !filepath.IsAbs(*value):
			link := fmt.Sprintf("config%d%s", i, filepath.Ext(*value))
			if err := os.Symlink(filepath.Join(from, *value), filepath.Join(to, link)); err != nil {
				return err
			}
			*value = link
		}
	}
	// sm_1x code reads its parameters from shared memory, where later code has its own data.
	copyParams := map[bool]string{true: "1", false: "0"}[paramsInShared]
	words = append(words, "-gpgpu_ptx_convert_to_ptxplus", copyParams, "-gpgpu_ptx_use_cuobjdump", "1",
		"-enable_ptx_file_line_stats", "1", "-ptx_line_stats_filename", lineStatsName)
	return os.WriteFile(filepath.Join(to, configName), []byte(strings.Join(words, "\n")+"\n"), 0o666)
}
