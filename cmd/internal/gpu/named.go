package gpu

// The GPUs that come with the program, and which of them an architecture gets.

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

//go:embed named/*.toml
var namedFiles embed.FS

const (
	// DefaultArch is simulated for a process that has shown no device code when it first needs the GPU.
	DefaultArch instlist.Arch = 75
	// oldestDescribed is the first architecture whose L1 and shared memory are one array, as a Description assumes.
	oldestDescribed instlist.Arch = 70
	// olderDefault is the simulator's tested configuration for the architectures before that.
	olderDefault = "SM6_TITANX"
)

// defaultName is the GPU for an architecture from oldestDescribed on.
func defaultName(arch instlist.Arch) string {
	switch {
	case arch < 75:
		return "V100"
	case arch < 80:
		return "RTX2060"
	case arch == 80:
		return "A100"
	case arch < 89:
		return "RTX3080"
	case arch < 90:
		return "RTX4090"
	case arch < 100:
		return "H100"
	case arch < 120:
		return "B200"
	}
	return "RTX5090"
}

// HasValidatedDefault reports whether the default GPU has this very architecture, and has been compared with hardware.
func HasValidatedDefault(arch instlist.Arch) bool {
	description, err := Describe(defaultName(arch))
	return err == nil && description.Validation != nil && description.Architecture() == arch
}

func namesOfGPUs() (names []string) {
	// The pattern is well formed.
	paths, _ := fs.Glob(namedFiles, "named/*.toml")
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "named/"), ".toml"))
	}
	return names
}

func readGPUFile(name string) (string, error) {
	if text, err := namedFiles.ReadFile("named/" + strings.ToUpper(name) + ".toml"); err == nil {
		return string(text), nil
	}
	if !system.Exists(name) {
		return "", fmt.Errorf("the GPU %s is not a file, nor one of %s", name, strings.Join(namesOfGPUs(), ", "))
	}
	text, err := os.ReadFile(name)
	return string(text), err
}

// Describe reads one of our GPUs, by its name in upper or lower case, or else the file at that path.
func Describe(name string) (*Description, error) {
	text, err := readGPUFile(name)
	if err != nil {
		return nil, err
	}
	description, err := parseDescription(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return description, nil
}

// All returns our GPUs, oldest first.
func All() (all []*Description, err error) {
	for _, name := range namesOfGPUs() {
		description, err := Describe(name)
		if err != nil {
			return nil, err
		}
		all = append(all, description)
	}
	slices.SortFunc(all, func(a, b *Description) int {
		return cmp.Or(cmp.Compare(a.Architecture(), b.Architecture()), cmp.Compare(a.Name, b.Name))
	})
	return all, nil
}
