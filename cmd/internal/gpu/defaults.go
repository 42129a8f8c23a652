package gpu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// DefaultArch is simulated for a process that has shown no device code when it first needs the GPU.
const DefaultArch instlist.Arch = 75

// defaultConfiguration returns the simulator's tested configuration that is nearest to an architecture, and the
// options that bring it nearer. Neither applies when the user has chosen a configuration.
func defaultConfiguration(arch instlist.Arch) (name string, overrides []Option) {
	switch {
	case arch < 70:
		return "SM6_TITANX", nil
	case arch < 75:
		return "SM7_QV100", nil
	case arch < 80:
		return "SM75_RTX2060", nil
	case arch == 80:
		return a100.base, a100.overrides()
	case arch < 89:
		return "SM86_RTX3070", nil
	case arch == 90 || arch == 100:
		return h100.base, h100.overrides()
	}
	return rtx4090.base, rtx4090.overrides()
}

// laterGPU is one that the simulator has no configuration for. Its sizes and clocks are the published ones, and all
// else is its base's. Nobody has compared the result with hardware.
type laterGPU struct {
	base            string
	multiprocessors int
	coreMHz         int
	l2MiB           int
	// bandwidthGB is DRAM's, in GB/s. channelBytes is what one of the base's channels moves in a cycle of its clock.
	bandwidthGB  int
	channelBytes int
}

var (
	a100 = laterGPU{
		base: "SM7_QV100", multiprocessors: 108, coreMHz: 1410,
		l2MiB: 40, bandwidthGB: 2039, channelBytes: 32,
	}
	rtx4090 = laterGPU{
		base: "SM86_RTX3070", multiprocessors: 128, coreMHz: 2520,
		l2MiB: 72, bandwidthGB: 1008, channelBytes: 8,
	}
	h100 = laterGPU{
		base: "SM7_QV100", multiprocessors: 132, coreMHz: 1980,
		l2MiB: 50, bandwidthGB: 3352, channelBytes: 32,
	}
)

func (g laterGPU) overrides() []Option {
	// The simulator's address hashes go no further than 64 slices of L2 and 64 sets, so the capacity goes into the
	// ways and the bandwidth into the clock.
	const channels, slices, sets, lineBytes = 32, 64, 64, 128
	ways := g.l2MiB << 20 / (slices * sets * lineBytes)
	dramMHz := g.bandwidthGB * 1000 / (channels * g.channelBytes)

	return []Option{
		{"gpgpu_n_clusters", strconv.Itoa(g.multiprocessors)},
		{"gpgpu_clock_domains", fmt.Sprintf("%d:%[1]d:%[1]d:%d", g.coreMHz, dramMHz)},
		{"gpgpu_n_mem", strconv.Itoa(channels)},
		{"gpgpu_cache:dl2", fmt.Sprintf("S:%d:%d:%d,L:B:m:L:P,A:192:4,32:0,32", sets, lineBytes, ways)},
	}
}

// heldTo returns the configuration with an architecture's limits, where its own differ.
func (c *Configuration) heldTo(limits instlist.Limits) *Configuration {
	sharedBytes := strconv.Itoa(slices.Max(limits.SharedKiB) << 10)
	options := []Option{
		{"gpgpu_shader_core_pipeline", fmt.Sprint(limits.Threads, ":32")},
		{"gpgpu_shader_cta", strconv.Itoa(limits.Blocks)},
		{"gpgpu_registers_per_block", strconv.Itoa(limits.RegistersPerBlock)},
		{"gpgpu_max_concurrent_kernel", strconv.Itoa(limits.ConcurrentKernels)},
		{"gpgpu_shmem_size", sharedBytes},
		{"gpgpu_shmem_sizeDefault", sharedBytes},
	}
	if limits.UnifiedKiB > 0 {
		options = append(options, Option{"gpgpu_unified_l1d_size", strconv.Itoa(limits.UnifiedKiB)},
			Option{"gpgpu_shmem_option", commaList(limits.SharedKiB)}, Option{"gpgpu_adaptive_cache_config", "1"})
	}
	return c.withChanged(options)
}

func commaList(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	return strings.Join(texts, ",")
}
