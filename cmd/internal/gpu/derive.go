package gpu

// Turns a GPU's facts into the simulator's options.

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

//go:embed named/common.config
var commonText string

func commonOptions() []Option {
	options, err := parseOptions(commonText)
	if err != nil {
		panic(err)
	}
	return options
}

const (
	sectorBytes     = 32
	lineBytes       = 128
	slicesInChannel = 2
)

// The cycles that the stock simulator's stages take besides those that its options set. tests/timing checks them.
const (
	l1Stages   = 4
	l2Stages   = 12
	dramStages = 10
)

const openRowNanoseconds, readNanoseconds = 16, 16

// dramTimings are HBM2's, in nanoseconds (O'Connor et al., MICRO 2017, table 2). Those of other DRAMs are much the
// same.
var dramTimings = []struct {
	name        string
	nanoseconds float64
}{
	{"RCD", openRowNanoseconds}, {"CL", readNanoseconds}, {"RAS", 29}, {"RP", 16}, {"RC", 45},
	{"RRD", 2}, {"WL", 2}, {"CDLR", 3}, {"WR", 16}, {"RTPL", 4},
}

func whole(value float64) string { return strconv.Itoa(int(math.Round(value))) }

func (f Facts) channelBytes() float64 { return f.DRAMBusBits.Value / 8 / f.DRAMChannels.Value }

func (f Facts) slices() float64 { return slicesInChannel * f.DRAMChannels.Value }

// dramMHz is the clock at which a channel moves one sector in each cycle.
func (f Facts) dramMHz() float64 {
	return f.DRAMGBInSecond.Value * 1000 / (f.DRAMChannels.Value * sectorBytes)
}

// l2MHz is the clock at which a slice serves one sector in each cycle.
func (f Facts) l2MHz() float64 {
	return f.ClockMHz.Value * f.L2BytesInCycle.Value / (f.slices() * sectorBytes)
}

// farCycles is what the way to the other half of L2 adds.
func (f Facts) farCycles() float64 { return max(0, f.L2FarLatency.Value-f.L2Latency.Value) }

// meanL2Cycles is the latency of a hit at a random address. Half of the addresses are in the far half.
func (f Facts) meanL2Cycles() float64 { return f.L2Latency.Value + f.farCycles()/2 }

// dramQueueCycles is what is left of DRAM's latency beside the caches and the DRAM's own commands.
func (f Facts) dramQueueCycles() float64 {
	beyondL2 := f.DRAMLatency.Value - f.meanL2Cycles()
	// A read at a random address has to open its row.
	return beyondL2 - (openRowNanoseconds+readNanoseconds)*f.ClockMHz.Value/1000 - dramStages
}

// checkTogether refuses facts that no configuration can have at once.
func (f Facts) checkTogether() error {
	lines := f.L2KiB.Value * 1024 / lineBytes / f.slices()
	switch {
	case math.Mod(f.Multiprocessors.Value, 1) != 0 || math.Mod(f.DRAMChannels.Value, 1) != 0:
		return errors.New("multiprocessors and dram_channels must be whole numbers")
	case !slices.Contains([]float64{1, 2, 4, 8, 16, sectorBytes}, f.channelBytes()):
		return errors.New("dram_bus_bits must give each of dram_channels 8, 16, 32, 64, 128 or 256 bits")
	case lines != math.Trunc(lines):
		return errors.New("l2_kib must give whole lines of 128 bytes to two slices for each of dram_channels")
	case f.L1Latency.Value <= l1Stages || f.SharedLatency.Value <= l1Stages:
		return fmt.Errorf("l1_latency and shared_latency must be more than %d", l1Stages)
	case f.L2Latency.Value < f.L1Latency.Value+l2Stages:
		return fmt.Errorf("l2_latency must be at least %d more than l1_latency", l2Stages)
	case f.L2FarLatency.Value != 0 && f.L2FarLatency.Value < f.L2Latency.Value:
		return errors.New("l2_far_latency must be at least l2_latency")
	case !isFetchSize(f.L2FetchBytes.Value):
		return errors.New("l2_fetch_bytes must be 32, 64 or 128")
	case f.dramQueueCycles() < 0:
		return errors.New("dram_latency leaves too little time for DRAM's own commands after L2's latency")
	}
	return nil
}

func (f Facts) l2Options() []Option {
	const leastWays = 16
	sets, ways := 1, int(f.L2KiB.Value*1024/lineBytes/f.slices())
	for ways%2 == 0 && ways/2 >= leastWays {
		sets, ways = 2*sets, ways/2
	}
	inL1 := f.L1Latency.Value - l1Stages
	return []Option{
		{"gpgpu_cache:dl2", fmt.Sprintf("S:%d:%d:%d,L:B:m:L:X,A:512:128,32:0,32", sets, lineBytes, ways)},
		{"gpgpu_l2_rop_latency", whole(f.L2Latency.Value - inL1 - l2Stages)},
		{farLatencyOption, whole(f.farCycles())},
		{uncachedLatencyOption, whole(inL1)},
		{atomicLatencyOption, whole(f.AtomicCycles.Value)},
		{fetchBytesOption, whole(max(f.L2FetchBytes.Value, sectorBytes))},
		{repliesOption, whole(math.Ceil(f.L2BytesInCycle.Value / f.Multiprocessors.Value / sectorBytes))},
	}
}

func (f Facts) dramOptions() []Option {
	timings := "nbk=16:nbkgrp=4:CCD=1:CCDL=1"
	for _, timing := range dramTimings {
		timings += fmt.Sprintf(":%s=%s", timing.name, whole(max(1, timing.nanoseconds*f.dramMHz()/1000)))
	}
	transfers := whole(sectorBytes / f.channelBytes())
	return []Option{
		{"gpgpu_n_mem", whole(f.DRAMChannels.Value)},
		{"gpgpu_n_sub_partition_per_mchannel", whole(slicesInChannel)},
		{"gpgpu_dram_buswidth", whole(f.channelBytes())},
		{"gpgpu_dram_burst_length", transfers},
		{"dram_data_command_freq_ratio", transfers},
		{"gpgpu_dram_timing_opt", timings},
		{"dram_latency", whole(f.dramQueueCycles())},
	}
}

func (d *Description) coreOptions() []Option {
	f, arch := d.Facts, int(d.Architecture())
	// A packet that waits holds up those behind it, so a crossbar has to be twice as fast to be no limit.
	crossbarMHz := 2 * f.l2MHz()
	clocks := fmt.Sprintf("%g:%.1f:%.1f:%.1f", f.ClockMHz.Value, crossbarMHz, f.l2MHz(), f.dramMHz())
	return []Option{
		{"gpgpu_compute_capability_major", strconv.Itoa(arch / 10)},
		{"gpgpu_compute_capability_minor", strconv.Itoa(arch % 10)},
		{"gpgpu_n_clusters", whole(f.Multiprocessors.Value)},
		{"gpgpu_clock_domains", clocks},
		{"gpgpu_kernel_launch_latency", whole(f.LaunchCycles.Value)},
		{blocksOption, whole(f.BlocksInCycle.Value)},
		{fetchLatencyOption, whole(f.FetchLatency.Value)},
		// A launch finds the caches of constants empty, so its first use of a line goes to L2.
		{constantLatencyOption, whole(f.meanL2Cycles())},
		{"gpgpu_l1_latency", whole(f.L1Latency.Value - l1Stages)},
		{"gpgpu_smem_latency", whole(f.SharedLatency.Value)},
	}
}

func (d *Description) configuration() *Configuration {
	options := slices.Concat(
		commonOptions(),
		limitOptions(d.Architecture().Limits()),
		d.coreOptions(),
		d.Facts.l2Options(),
		d.Facts.dramOptions(),
	)
	for _, name := range slices.Sorted(maps.Keys(d.Options)) {
		options = append(options, Option{name, d.Options[name].Value})
	}
	return &Configuration{GPU: d.Name, Directory: ".", options: options}
}

// ConfigurationText returns the GPU as the text of a gpgpusim.config.
func (d *Description) ConfigurationText() (string, error) {
	c := d.configuration()
	var simulators, extras []string
	for _, option := range c.options {
		value := c.value(option.Name)
		if strings.ContainsAny(value, "#\"\r\n") {
			return "", fmt.Errorf("%s: a gpgpusim.config cannot hold the value of %s", d.Name, option.Name)
		}
		if strings.ContainsAny(value, " \t") {
			value = `"` + value + `"`
		}
		line := "-" + option.Name + " " + value + "\n"
		if isExtraOption(option.Name) {
			extras = append(extras, line)
		} else {
			simulators = append(simulators, line)
		}
	}
	sorted := func(lines []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "")
	}
	const warning = "# Only `cuobjdump_to_ptxplus run` knows these. Remove them for the simulator alone."
	return fmt.Sprintf("# %q\n%s\n%s\n%s", d.Title, sorted(simulators), warning, sorted(extras)), nil
}

func limitOptions(limits instlist.Limits) []Option {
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
	return options
}

func commaList(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	return strings.Join(texts, ",")
}
