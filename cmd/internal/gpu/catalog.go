// Package gpu decides what GPU a process gets: its configuration of the simulator, and the properties that follow.
package gpu

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// Catalog finds configurations by name.
type Catalog struct {
	// Simulator is nil on a machine that has none. The built-in shapes then stand for its tested configurations.
	Simulator *gpgpusim.Simulator
}

func (c Catalog) names() []string {
	if c.Simulator == nil {
		return slices.Sorted(maps.Keys(testedGPUs))
	}
	var names []string
	for _, path := range system.Glob(c.Simulator.TestedConfigurations(), "*/"+configName) {
		names = append(names, filepath.Dir(path))
	}
	return names
}

// tested returns nil if there is none of that name.
func (c Catalog) tested(name string) (*Configuration, error) {
	if c.Simulator != nil {
		directory := filepath.Join(c.Simulator.TestedConfigurations(), name)
		if !system.Exists(filepath.Join(directory, configName)) {
			return nil, nil
		}
		return readConfiguration(directory)
	}
	if shape, found := testedGPUs[name]; found {
		return shape.configuration(name), nil
	}
	return nil, nil
}

// Chosen reads the configuration that the user named, or the working directory's. It is nil if there is neither.
func (c Catalog) Chosen(name string) (*Configuration, error) {
	if system.Exists(filepath.Join(name, configName)) {
		return readConfiguration(name)
	}
	if name == "" {
		return nil, nil
	}
	configuration, err := c.tested(name)
	if configuration == nil && err == nil {
		err = fmt.Errorf("configuration %s is not a directory with a %s, nor one of %s",
			name, configName, strings.Join(c.names(), ", "))
	}
	return configuration, err
}

// Default returns the configuration for an architecture when the user has chosen none.
func (c Catalog) Default(arch instlist.Arch) (*Configuration, error) {
	name, overrides := defaultConfiguration(arch)
	configuration, err := c.tested(name)
	if configuration == nil && err == nil {
		err = fmt.Errorf("the simulator has no tested configuration %s", name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s's default configuration: %w; choose another with -config", arch, err)
	}
	configuration.isBorrowed = len(overrides) > 0
	return configuration.With(overrides).heldTo(arch.Limits()), nil
}

// CheckNames refuses misspelt options in a run that does not load the simulator, which would otherwise do so.
func (c Catalog) CheckNames(typed []Option) error {
	for _, option := range typed {
		if _, shapes := shapingOptions[option.Name]; shapes {
			continue
		}
		if c.Simulator == nil {
			return fmt.Errorf("-set %s has no effect without timing, and there is no simulator to check its name; "+
				"leave it out", option.Name)
		}
		known, err := c.Simulator.HasOption(option.Name)
		if err != nil {
			return err
		}
		if !known {
			return fmt.Errorf("the simulator has no option -%s", option.Name)
		}
	}
	return nil
}
