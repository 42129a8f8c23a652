// Package gpu decides what GPU a process gets: its configuration of the simulator, and the properties that follow.
package gpu

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// Catalog finds configurations by name.
type Catalog struct {
	// Simulator is nil on a host that has none.
	Simulator *gpgpusim.Simulator
}

func (c Catalog) names() []string {
	if c.Simulator == nil {
		return []string{olderDefault}
	}
	var names []string
	for _, path := range system.Glob(c.Simulator.TestedConfigurations(), "*/"+ConfigName) {
		names = append(names, filepath.Dir(path))
	}
	return names
}

// tested reads one of the simulator's tested configurations. It returns nil if there is none of that name.
func (c Catalog) tested(name string) (*Configuration, error) {
	if c.Simulator != nil {
		directory := filepath.Join(c.Simulator.TestedConfigurations(), name)
		if !system.Exists(filepath.Join(directory, ConfigName)) {
			return nil, nil
		}
		return readConfiguration(directory)
	}
	if name == olderDefault {
		return olderShape(), nil
	}
	return nil, nil
}

// olderShape is all that a program can see of olderDefault, for a host that has no simulator.
func olderShape() *Configuration {
	const pascal instlist.Arch = 61
	return &Configuration{Directory: olderDefault, options: append(limitOptions(pascal.Limits()), []Option{
		{"gpgpu_compute_capability_major", "6"},
		{"gpgpu_compute_capability_minor", "1"},
		{"gpgpu_n_clusters", "28"},
		{"gpgpu_n_cores_per_cluster", "1"},
		{"gpgpu_shader_registers", "65536"},
		{"gpgpu_clock_domains", "1417:1417:1417:2500"},
		{"gpgpu_cache:dl2", "S:64:128:16,"},
		{"gpgpu_n_mem", "12"},
		{"gpgpu_n_sub_partition_per_mchannel", "2"},
		{"gpgpu_dram_buswidth", "4"},
		{"dram_data_command_freq_ratio", "4"},
	}...)}
}

// Chosen reads the configuration that the user named, or the working directory's. It is nil if there is neither.
func (c Catalog) Chosen(name string) (*Configuration, error) {
	if system.Exists(filepath.Join(name, ConfigName)) {
		return readConfiguration(name)
	}
	if name == "" {
		return nil, nil
	}
	configuration, err := c.tested(name)
	if configuration == nil && err == nil {
		err = fmt.Errorf("configuration %s is not a directory with a %s, nor one of %s",
			name, ConfigName, strings.Join(c.names(), ", "))
	}
	return configuration, err
}

// Named returns the configuration of one of our GPUs, or of the user's own file.
func (c Catalog) Named(name string) (*Configuration, error) {
	description, err := Describe(name)
	if err != nil {
		return nil, err
	}
	configuration := description.configuration()
	if description.PowerModel != "" && c.Simulator != nil {
		model := filepath.Join(c.Simulator.TestedConfigurations(), description.PowerModel, "accelwattch_sass_sim.xml")
		configuration.options = slices.Insert(configuration.options, 0, Option{"accelwattch_xml_file", model})
	}
	return configuration, nil
}

// Default returns the configuration for an architecture when the user has chosen none.
func (c Catalog) Default(arch instlist.Arch) (configuration *Configuration, err error) {
	if arch >= oldestDescribed {
		configuration, err = c.Named(defaultName(arch))
	} else if configuration, err = c.tested(olderDefault); configuration == nil && err == nil {
		err = fmt.Errorf("the simulator has no tested configuration %s", olderDefault)
	}
	if err != nil {
		return nil, fmt.Errorf("%s's default configuration: %w; choose another with -gpu or -config", arch, err)
	}
	return configuration.withChanged(limitOptions(arch.Limits())), nil
}

// CheckNames refuses misspelt options in a run that does not load the simulator, which would otherwise do so.
func (c Catalog) CheckNames(typed []Option) error {
	for _, option := range typed {
		if _, shapes := shapingOptions[option.Name]; shapes || isExtraOption(option.Name) {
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
