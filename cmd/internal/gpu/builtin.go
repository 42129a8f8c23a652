package gpu

import (
	"strconv"

	"cuobjdump_to_ptxplus/instlist"
)

// testedGPU is the shape of one of the simulator's tested configurations, for a machine that has no simulator.
type testedGPU struct {
	major, minor    int
	multiprocessors int
	// clocks are in MHz, for the cores, the interconnect, L2 and DRAM.
	clocks string
	// A channel has two slices of L2.
	channels, channelBytes, transfersInCycle int
	l2Sets, l2Ways                           int
}

// testedGPUs has those that are the default for some architecture.
var testedGPUs = map[string]testedGPU{
	"SM6_TITANX": {
		major: 6, minor: 1, multiprocessors: 28,
		clocks: "1417:1417:1417:2500", channels: 12, channelBytes: 4, transfersInCycle: 4, l2Sets: 64, l2Ways: 16,
	},
	"SM7_QV100": {
		major: 7, minor: 0, multiprocessors: 80,
		clocks: "1132:1132:1132:850", channels: 32, channelBytes: 16, transfersInCycle: 2, l2Sets: 32, l2Ways: 24,
	},
	"SM75_RTX2060": {
		major: 7, minor: 5, multiprocessors: 30,
		clocks: "1365:1365:1365:3500.5", channels: 12, channelBytes: 2, transfersInCycle: 4, l2Sets: 64, l2Ways: 16,
	},
	"SM86_RTX3070": {
		major: 8, minor: 6, multiprocessors: 46,
		clocks: "1132:1132:1132:3500.5", channels: 16, channelBytes: 2, transfersInCycle: 4, l2Sets: 64, l2Ways: 16,
	},
}

func (g testedGPU) configuration(name string) *Configuration {
	text := strconv.Itoa
	c := &Configuration{Directory: name, options: []Option{
		{"gpgpu_compute_capability_major", text(g.major)},
		{"gpgpu_compute_capability_minor", text(g.minor)},
		{"gpgpu_n_clusters", text(g.multiprocessors)},
		{"gpgpu_n_cores_per_cluster", "1"},
		{"gpgpu_shader_registers", "65536"},
		{"gpgpu_clock_domains", g.clocks},
		{"gpgpu_cache:dl2", "S:" + text(g.l2Sets) + ":128:" + text(g.l2Ways) + ","},
		{"gpgpu_n_mem", text(g.channels)},
		{"gpgpu_n_sub_partition_per_mchannel", "2"},
		{"gpgpu_dram_buswidth", text(g.channelBytes)},
		{"dram_data_command_freq_ratio", text(g.transfersInCycle)},
	}}
	c.options = c.heldTo(instlist.Arch(10*g.major + g.minor).Limits()).options
	return c
}
