package devicecode

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

// Edited is the PTXPlus files of a directory. Each stands in for the module that has the same architecture and
// the same kernels.
type Edited struct {
	directory string
	paths     map[string][]string
}

var declaration = regexp.MustCompile(`(?m)^[ \t]*(?:\.target\s+(sm_\d+)|\.entry\s+("[^"\n]*"))`)

// declarations returns a file's architecture and its kernels.
func declarations(path string) (arch string, kernels []string, err error) {
	text, err := os.ReadFile(path)
	for _, match := range declaration.FindAllSubmatch(text, -1) {
		if len(match[1]) > 0 {
			arch = string(match[1])
		} else {
			kernels = append(kernels, string(match[2]))
		}
	}
	slices.Sort(kernels)
	return arch, kernels, err
}

// ReadEdited looks at the files that `convert` has written to a directory.
func ReadEdited(directory string) (*Edited, error) {
	absolute, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	code := &Edited{directory, map[string][]string{}}
	for _, path := range system.PathsIn(absolute, "*.ptxplus") {
		arch, kernels, err := declarations(path)
		if err != nil {
			return nil, err
		}
		key := fmt.Sprint(arch, kernels)
		code.paths[key] = append(code.paths[key], path)
	}
	if len(code.paths) == 0 {
		return nil, fmt.Errorf("%s: holds no .ptxplus file; write them with `convert -o DIR/`", directory)
	}
	return code, nil
}

// replacement returns the file to load in place of our own translation.
func (c *Edited) replacement(origin, translation string) (string, error) {
	arch, kernels, err := declarations(translation)
	if err != nil || len(kernels) == 0 {
		return translation, err
	}
	paths := c.paths[fmt.Sprint(arch, kernels)]
	switch len(paths) {
	case 0:
		return "", fmt.Errorf("%s: no file has just the %s kernels of the module of %s with %s; "+
			"write the files again with `convert -o DIR/`", c.directory, arch, origin, kernels[0])
	case 1:
		return paths[0], nil
	}
	return "", fmt.Errorf("cannot tell which file is for a module of %s, since these have the same kernels: %s",
		origin, strings.Join(paths, ", "))
}
