package gpu

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	configName = "gpgpusim.config"
	// maxNesting ends a file that includes itself.
	maxNesting = 32
)

// Option is one of the simulator's options. Its name has no dash.
type Option struct{ Name, Value string }

func (o Option) String() string { return o.Name + "=" + o.Value }

// ownOptions are set by every run, whatever the configuration says, with the reason.
var ownOptions = []struct {
	Option
	reason string
}{
	{Option{"gpgpu_ptx_sim_mode", "0"}, "-functional selects functional mode"},
	{Option{"gpgpu_ptx_convert_to_ptxplus", "0"}, "-ptx selects between PTX and machine code"},
}

// ParseOption reads NAME=VALUE, with or without the name's dash.
func ParseOption(text string) (Option, error) {
	name, value, found := strings.Cut(strings.TrimPrefix(text, "-"), "=")
	if !found || name == "" || value == "" {
		return Option{}, fmt.Errorf("expected NAME=VALUE, such as gpgpu_n_clusters=4")
	}
	for _, own := range ownOptions {
		if own.Name == name {
			return Option{}, fmt.Errorf("%s has no effect here: %s", name, own.reason)
		}
	}
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return Option{name, value}, nil
}

// Configuration is the options of a simulated GPU. Of two with one name, the later counts.
type Configuration struct {
	// GPU is the name of the Description that it follows from, if any.
	GPU string
	// Directory is where the files that it names are.
	Directory string
	options   []Option
	// Overrides are those of the options that do not come from the directory.
	Overrides []Option
}

func readConfiguration(directory string) (*Configuration, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	options, err := expand([]Option{{"config", configName}}, directory, 0)
	return &Configuration{Directory: directory, options: modernize(options)}, err
}

// expand replaces each -config by the options of that file. As in the simulator, a relative path starts from the
// directory of the whole configuration, not from that of the including file.
func expand(options []Option, directory string, depth int) ([]Option, error) {
	var all []Option
	for _, option := range options {
		if option.Name != "config" {
			all = append(all, option)
			continue
		}
		path := option.Value
		if !filepath.IsAbs(path) {
			path = filepath.Join(directory, path)
		}
		if depth == maxNesting {
			return nil, fmt.Errorf("%s: includes itself through -config", path)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		nested, err := parseOptions(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if nested, err = expand(nested, directory, depth+1); err != nil {
			return nil, err
		}
		all = append(all, nested...)
	}
	return all, nil
}

// parseOptions reads a configuration's text. An option without a value is a switch that is turned on.
func parseOptions(text string) ([]Option, error) {
	var words []string
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		words = append(words, strings.Fields(line)...)
	}
	var options []Option
	for len(words) > 0 {
		if !isOptionName(words[0]) {
			return nil, fmt.Errorf("expected an option such as -gpgpu_n_clusters, not %q", words[0])
		}
		name, rest := words[0][1:], words[1:]
		switch {
		case len(rest) == 0 || isOptionName(rest[0]):
			options, words = append(options, Option{Name: name}), rest
		case rest[0][0] == '"':
			rest[0] = rest[0][1:]
			last := slices.IndexFunc(rest, func(word string) bool { return strings.HasSuffix(word, `"`) })
			if last < 0 {
				return nil, fmt.Errorf("the value of -%s has no closing quote", name)
			}
			value := strings.TrimSuffix(strings.Join(rest[:last+1], " "), `"`)
			options, words = append(options, Option{name, value}), rest[last+1:]
		default:
			options, words = append(options, Option{name, rest[0]}), rest[1:]
		}
	}
	return options, nil
}

func isOptionName(word string) bool {
	return len(word) > 1 && word[0] == '-' && unicode.IsLetter(rune(word[1]))
}

// modernize mends what the simulator's own tested configurations have kept from its earlier versions.
func modernize(options []Option) []Option {
	// SM7_QV100's sixth entries, for shfl, without which the simulator stops at one.
	shuffle := map[string]string{"ptx_opcode_latency_int": ",32", "ptx_opcode_initiation_int": ",4"}
	var mended []Option
	hasOldPowerModel := false
	for _, option := range options {
		switch {
		case option.Name == "gpuwattch_xml_file":
			hasOldPowerModel = true
			continue
		case option.Name == "smem_latency":
			option.Name = "gpgpu_smem_latency"
		case strings.Count(option.Value, ",") == 4:
			option.Value += shuffle[option.Name]
		}
		mended = append(mended, option)
	}
	if hasOldPowerModel {
		mended = append(mended, Option{"power_simulation_enabled", "0"})
	}
	return mended
}

// UserOptions prepares the command line's options, whose paths start from the working directory.
func UserOptions(options []Option) ([]Option, error) {
	options, err := expand(options, ".", 0)
	if err != nil {
		return nil, err
	}
	for i, option := range options {
		if strings.Contains(option.Name, "_file") && system.Exists(option.Value) {
			if options[i].Value, err = filepath.Abs(option.Value); err != nil {
				return nil, err
			}
		}
	}
	return modernize(options), nil
}

// With returns the configuration with more options.
func (c *Configuration) With(overrides []Option) *Configuration {
	changed := *c
	changed.options, changed.Overrides = slices.Concat(c.options, overrides), slices.Concat(c.Overrides, overrides)
	return &changed
}

// withChanged is With for those of the options that have another value now.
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
	for _, own := range ownOptions {
		settled.options = append(settled.options, own.Option)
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

// Arch is the compute capability that the configuration states, if we can run that.
func (c *Configuration) Arch() instlist.Arch {
	major, minor := c.value("gpgpu_compute_capability_major"), c.value("gpgpu_compute_capability_minor")
	arch, err := instlist.ParseArch(major + minor)
	if err != nil || !arch.Runnable() {
		return DefaultArch
	}
	return arch
}
