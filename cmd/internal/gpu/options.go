package gpu

// Reads the simulator's options, from its files and from the command line.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

// maxNesting ends a file that includes itself.
const maxNesting = 32

// Option is one of the simulator's options. Its name has no dash.
type Option struct{ Name, Value string }

func (o Option) String() string { return o.Name + "=" + o.Value }

// fixedOptions are set by every run, whatever the configuration says, with the reason.
var fixedOptions = []struct {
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
		return Option{}, errors.New("expected NAME=VALUE, such as gpgpu_n_clusters=4")
	}
	for _, fixed := range fixedOptions {
		if fixed.Name == name {
			return Option{}, fmt.Errorf("%s has no effect here: %s", name, fixed.reason)
		}
	}
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return Option{name, value}, nil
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
		option := Option{Name: words[0][1:]}
		words = words[1:]
		switch {
		case len(words) == 0 || isOptionName(words[0]):
		case words[0][0] == '"':
			words[0] = words[0][1:]
			last := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, `"`) })
			if last < 0 {
				return nil, fmt.Errorf("the value of -%s has no closing quote", option.Name)
			}
			option.Value = strings.TrimSuffix(strings.Join(words[:last+1], " "), `"`)
			words = words[last+1:]
		default:
			option.Value = words[0]
			words = words[1:]
		}
		options = append(options, option)
	}
	return options, nil
}

func isOptionName(word string) bool {
	return len(word) > 1 && word[0] == '-' && unicode.IsLetter(rune(word[1]))
}

// modernize mends what the simulator's own tested configurations have kept from its earlier versions.
func modernize(options []Option) []Option {
	// Older lists lack the sixth entry, and the simulator then stops at a shfl. These are SM7_QV100's.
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
