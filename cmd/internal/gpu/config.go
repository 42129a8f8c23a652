package gpu

import (
	"cmp"
	"path/filepath"
	"slices"

	"cuobjdump_to_ptxplus/instlist"
)

// ConfigName is the file of options in a configuration's directory.
const ConfigName = "gpgpusim.config"

// Configuration is the options of a simulated GPU. Of two with one name, the later counts.
type Configuration struct {
	// GPU is the name of the Description that it follows from, if any.
	GPU string
	// Directory is where the files that it names are.
	Directory string
	options   []Option
	// Overrides are the options that were added to those of the directory or the Description.
	Overrides []Option
}

func readConfiguration(directory string) (*Configuration, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	options, err := expand([]Option{{"config", ConfigName}}, directory, 0)
	return &Configuration{Directory: directory, options: modernize(options)}, err
}

// With returns the configuration with more options.
func (c *Configuration) With(overrides []Option) *Configuration {
	changed := *c
	changed.options, changed.Overrides = slices.Concat(c.options, overrides), slices.Concat(c.Overrides, overrides)
	return &changed
}

// withChanged is With, but leaves out the options that would change nothing.
func (c *Configuration) withChanged(options []Option) *Configuration {
	return c.With(slices.DeleteFunc(options, func(o Option) bool { return c.value(o.Name) == o.Value }))
}

// Settled returns the configuration that a run uses, given the options that the user has typed.
func (c *Configuration) Settled(typed []Option) *Configuration {
	settled := *c
	// Every tested configuration asks for this file, and would leave it after every run.
	settled.options = append(slices.Clone(c.options), Option{"enable_ptx_file_line_stats", "0"})
	settled = *settled.With(typed)
	if settled.value("gpgpu_cache:dl1") == "none" {
		// The simulator would go on dividing and flushing the cache that is not there.
		settled = *settled.withChanged([]Option{{"gpgpu_adaptive_cache_config", "0"}, {"gpgpu_flush_l1_cache", "0"}})
	}
	settled = *settled.withSharedMemorySettled(typed)
	for _, fixed := range fixedOptions {
		settled.options = append(settled.options, fixed.Option)
	}
	return &settled
}

// lookUp returns an option's value, which is empty for a switch that is just named.
func (c *Configuration) lookUp(name string) (value string, isSet bool) {
	for _, option := range slices.Backward(c.options) {
		if option.Name == name {
			return option.Value, true
		}
	}
	return "", false
}

// value is "" for an option that is not set.
func (c *Configuration) value(name string) string {
	value, _ := c.lookUp(name)
	return value
}

// Name is the GPU's, or else the directory.
func (c *Configuration) Name() string { return cmp.Or(c.GPU, c.Directory) }

// Arch is the compute capability that the configuration states, or DefaultArch if we cannot run that.
func (c *Configuration) Arch() instlist.Arch {
	major, minor := c.value("gpgpu_compute_capability_major"), c.value("gpgpu_compute_capability_minor")
	arch, err := instlist.ParseArch(major + minor)
	if err != nil || !arch.Runnable() {
		return DefaultArch
	}
	return arch
}
