package gpu

// Checks the options' values. The simulator does not: it would read 1e6 as 1.

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// parseInteger takes decimal and hexadecimal numbers. It refuses 0100, which the simulator would read as 64.
func parseInteger(text string) (int64, bool) {
	digits, isHex := strings.CutPrefix(text, "0x")
	if isHex {
		number, err := strconv.ParseInt(digits, 16, 64)
		return number, err == nil
	}
	number, err := strconv.ParseInt(text, 10, 64)
	return number, err == nil && (text[0] != '0' || number < 8)
}

func wholeNumber(least, most int64) string {
	return fmt.Sprintf("a whole number from %d to %d, without leading zeros", least, most)
}

// counts are the options for which the simulator hangs or crashes at 0.
var counts = strings.Fields(`
	gpgpu_n_clusters gpgpu_n_cores_per_cluster gpgpu_n_mem gpgpu_n_sub_partition_per_mchannel gpgpu_n_mem_per_ctrlr
	gpgpu_shader_cta gpgpu_shader_registers gpgpu_num_sched_per_core gpgpu_num_sp_units gpgpu_num_reg_banks
	gpgpu_reg_file_port_throughput gpgpu_inst_fetch_throughput gpgpu_max_insn_issue_per_warp gpgpu_max_concurrent_kernel
	gpgpu_l1_banks gpgpu_l1_banks_byte_interleaving gpgpu_smem_latency gpgpu_shmem_num_banks gpgpu_shmem_warp_parts
	gpgpu_mem_unit_ports gpgpu_n_cluster_ejection_buffer_size gpgpu_n_ldst_response_buffer_size
	icnt_in_buffer_limit icnt_out_buffer_limit icnt_subnets icnt_flit_size icnt_grant_cycles
	gpgpu_dram_buswidth gpgpu_dram_burst_length dram_data_command_freq_ratio`)

// expectation says what a value should have been, or is "".
func expectation(option wire.KnownOption, value string) string {
	var least, most int64
	switch option.Type {
	case wire.ValueTypeText:
		return ""
	case wire.ValueTypeReal:
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			return "a number"
		}
		return ""
	case wire.ValueTypeFlag:
		if value != "0" && value != "1" {
			return "0 or 1"
		}
		return ""
	case wire.ValueTypeSignedWord:
		least, most = math.MinInt32, math.MaxInt32
	case wire.ValueTypeUnsignedWord:
		most = math.MaxUint32
	case wire.ValueTypeLongWord:
		most = math.MaxInt64
	}
	switch {
	case slices.Contains(counts, option.Name):
		least = 1
	case option.Initial == "-1":
		least = min(least, -1)
	}
	if number, valid := parseInteger(value); !valid || number < least || number > most {
		return wholeNumber(least, most)
	}
	return ""
}

// ForSimulator checks the configuration against the options that a simulator has. It returns the simulator's command
// line, and the value that each of its options then has.
func (c *Configuration) ForSimulator(known []wire.KnownOption) ([]string, map[string]string, error) {
	var arguments []string
	values := map[string]string{}
	for _, option := range known {
		values[option.Name] = option.Initial
	}
	for _, option := range c.options {
		if isExtraOption(option.Name) {
			values[option.Name] = option.Value
		} else if _, found := values[option.Name]; !found {
			return nil, nil, fmt.Errorf("the simulator has no option -%s", option.Name)
		}
	}
	for _, option := range known {
		value, isSet := c.lookUp(option.Name)
		if !isSet {
			continue
		}
		if option.Type == wire.ValueTypeFlag {
			value = cmp.Or(value, "1")
		}
		if wanted := expectation(option, value); wanted != "" {
			return nil, nil, fmt.Errorf("-%s takes %s, not %s", option.Name, wanted, cmp.Or(value, "nothing"))
		}
		arguments = append(arguments, "-"+option.Name, value)
		values[option.Name] = value
	}
	return arguments, values, c.checkPowerModel(values)
}

// checkPowerModel refuses to report the watts of another GPU.
func (c *Configuration) checkPowerModel(values map[string]string) error {
	const option = "accelwattch_xml_file"
	if values["power_simulation_enabled"] != "1" {
		return nil
	}
	path := values[option]
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Directory, path)
	}
	if _, isSet := c.lookUp(option); system.Exists(path) && (isSet || c.GPU == "") {
		return nil
	}
	return fmt.Errorf("there is no power model of this GPU; choose a configuration that has one, such as SM7_QV100, "+
		"SM75_RTX2060_S or SM6_TITANX, or name your own with -set %s=FILE", option)
}
