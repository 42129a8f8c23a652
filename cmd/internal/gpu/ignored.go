package gpu

// The simulator's options that belong to the parts that `run` replaces.

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
)

var ignoredOptions = []struct {
	// prefixes start the options' names.
	prefixes []string
	reach    gpgpusim.Reach
	instead  string
}{
	{
		[]string{"ptx_opcode_"}, gpgpusim.ControlBits,
		"it applies with -scoreboard or -ptx, and -code runs PTXPlus with other .unit lines",
	},
	{
		[]string{
			"gpgpu_local_mem_map",
			"gpgpu_num_cta_barriers",
			"gpgpu_ptx_instruction_classification",
			"specialized_unit_",
		},
		gpgpusim.MachineCode, "it applies only with -ptx",
	},
	{
		[]string{
			"gpgpu_stack_size_limit", "gpgpu_heap_size_limit", "gpgpu_runtime_sync_depth_limit",
			"gpgpu_runtime_pending_launch_count_limit",
		},
		gpgpusim.EveryRun, "the program sets its limits with cudaDeviceSetLimit",
	},
	{
		[]string{"gpgpu_shmem_sizePref", "gpgpu_cache:dl1Pref", "gpgpu_shmem_per_block"},
		gpgpusim.EveryRun, "-gpgpu_shmem_size and -gpgpu_shmem_option decide the sizes of shared memory",
	},
	{
		[]string{"gpgpu_occupancy_sm_number", "gpgpu_ptx_force_max_capability", "gpgpu_ptx_use_cuobjdump"},
		gpgpusim.EveryRun, "-arch chooses the code, and its registers are those of the machine code",
	},
	{
		[]string{"gpgpu_ignore_resources_limitation"},
		gpgpusim.EveryRun, "a launch that does not fit gets CUDA's error",
	},
	{
		[]string{"gpgpu_cdp_enabled", "cdp_latency"}, gpgpusim.EveryRun, "launches from the device are not supported",
	},
}

// whyIgnored returns what to do instead, or "" if the option takes effect.
func whyIgnored(name string, run gpgpusim.Reach) string {
	for _, group := range ignoredOptions {
		starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if group.reach <= run && slices.ContainsFunc(group.prefixes, starts) {
			return group.instead
		}
	}
	return ""
}

// Notices names the options that the user has set in vain. Those of a file are compared with the stock configuration
// that it seems to come from.
func (c *Configuration) Notices(typed []Option, run gpgpusim.Reach) (notices []string) {
	values := map[string]string{}
	for _, option := range c.options {
		values[option.Name] = option.Value
	}
	stock := gpgpusim.NearestStockOptions(values)
	common := Configuration{options: commonOptions()}
	isStock := func(o Option) bool { return stock[o.Name] == values[o.Name] || common.value(o.Name) == values[o.Name] }
	for _, option := range slices.Concat(slices.DeleteFunc(slices.Clone(c.options), isStock), typed) {
		if instead := whyIgnored(option.Name, run); instead != "" {
			notices = append(notices, fmt.Sprintf("-%s has no effect in this run; %s", option.Name, instead))
		}
	}
	return notices
}

// IgnoredValues has the options that a run may ignore, with the value in each tested configuration, or "-".
func (c Catalog) IgnoredValues() (map[string][]string, error) {
	values := map[string][]string{}
	names := c.names()
	for i, name := range names {
		configuration, err := c.tested(name)
		if err != nil {
			return nil, err
		}
		for _, o := range configuration.options {
			if whyIgnored(o.Name, gpgpusim.ControlBits) == "" {
				continue
			}
			if values[o.Name] == nil {
				values[o.Name] = slices.Repeat([]string{"-"}, len(names))
			}
			values[o.Name][i] = o.Value
		}
	}
	return values, nil
}
