package gpu

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/instlist"
)

// shapingOptions are those that decide what a program can see of the GPU, with the simulator's defaults. They are all
// that matters to a run without timing.
var shapingOptions = map[string]string{
	"gpgpu_compute_capability_major":     "7",
	"gpgpu_compute_capability_minor":     "0",
	"gpgpu_n_clusters":                   "10",
	"gpgpu_n_cores_per_cluster":          "3",
	"gpgpu_shader_core_pipeline":         "1024:32",
	"gpgpu_shader_cta":                   "32",
	"gpgpu_shader_registers":             "8192",
	"gpgpu_registers_per_block":          "8192",
	"gpgpu_shmem_size":                   "16384",
	"gpgpu_shmem_option":                 "0",
	"gpgpu_max_concurrent_kernel":        "32",
	"gpgpu_clock_domains":                "500:2000:2000:2000",
	"gpgpu_cache:dl2":                    "none",
	"gpgpu_n_mem":                        "8",
	"gpgpu_n_sub_partition_per_mchannel": "1",
	"gpgpu_n_mem_per_ctrlr":              "1",
	"gpgpu_dram_buswidth":                "4",
	"dram_data_command_freq_ratio":       "2",
}

// identity gives those of a GPU's properties that the simulator has no say in.
func (c *Configuration) identity(arch instlist.Arch) wire.Properties {
	limits := arch.Limits()
	var carveOuts []uint32
	for _, size := range c.carveOutsKiB() {
		carveOuts = append(carveOuts, uint32(size)<<10)
	}
	return wire.Properties{
		CarveOuts:        carveOuts,
		Name:             "GPGPU-Sim " + filepath.Base(c.Name()),
		Arch:             int32(arch),
		ReservedShared:   uint32(arch.Descriptor().ReservedShared),
		SharedGranule:    uint32(limits.SharedGranule),
		SharedOptIn:      limits.UnifiedKiB > 0,
		RegisterParts:    uint32(limits.RegisterParts),
		SinglesPerDouble: uint32(limits.SinglesPerDouble),
		SyncDepthLimit:   limits.SyncDepthLimit,
		// Far from all that Linux maps by itself, and the same in every run.
		FirstAddress: 0x2000_0000_0000,
		AddressBytes: 256 << 30,
	}
}

// Properties describes the GPU as the simulator would.
func (c *Configuration) Properties(arch instlist.Arch) (wire.Properties, error) {
	r := optionReader{c: c}
	p := c.identity(arch)
	p.Multiprocessors = r.count("gpgpu_n_clusters") * r.count("gpgpu_n_cores_per_cluster")
	p.ThreadsPerMultiprocessor = r.threads()
	p.BlocksPerMultiprocessor = r.count("gpgpu_shader_cta")
	p.RegistersPerMultiprocessor = r.count("gpgpu_shader_registers")
	p.RegistersPerBlock = r.count("gpgpu_registers_per_block")
	// The simulator never enforces this option, so its configurations before Volta's leave it at sm_10's figure.
	if fmt.Sprint(p.RegistersPerBlock) == shapingOptions["gpgpu_registers_per_block"] {
		p.RegistersPerBlock = p.RegistersPerMultiprocessor
	}
	p.SharedPerMultiprocessor = r.number("gpgpu_shmem_size", 0)
	p.ConcurrentKernels = r.count("gpgpu_max_concurrent_kernel")

	channels := r.count("gpgpu_n_mem")
	p.L2Bytes = r.sliceBytes() * channels * r.count("gpgpu_n_sub_partition_per_mchannel")
	p.MemoryBusBits = channels * r.count("gpgpu_n_mem_per_ctrlr") * r.count("gpgpu_dram_buswidth") * 8
	coreMHz, dramMHz := r.clocks()
	p.ClockKHz = uint32(coreMHz * 1e6 / 1000)
	// CUDA states the clock of a bus that moves data twice in each cycle.
	p.MemoryClockKHz = uint32(dramMHz * 1e6 / 1000 * float64(r.count("dram_data_command_freq_ratio")) / 2)
	return p, r.err
}

// optionReader keeps its first error.
type optionReader struct {
	c   *Configuration
	err error
}

func (r *optionReader) text(name string) string {
	if value := r.c.value(name); value != "" {
		return value
	}
	return shapingOptions[name]
}

func (r *optionReader) refuse(name, wanted string) {
	if r.err == nil {
		r.err = fmt.Errorf("-%s takes %s, not %s", name, wanted, r.text(name))
	}
}

func (r *optionReader) number(name string, least int64) uint32 {
	number, valid := parseInteger(r.text(name))
	if !valid || number < least || number > math.MaxUint32 {
		r.refuse(name, wholeNumber(least, math.MaxUint32))
	}
	return uint32(number)
}

func (r *optionReader) count(name string) uint32 { return r.number(name, 1) }

func (r *optionReader) threads() (threads uint32) {
	const name = "gpgpu_shader_core_pipeline"
	var lanes int
	if _, err := fmt.Sscanf(r.text(name), "%d:%d", &threads, &lanes); err != nil || threads == 0 {
		r.refuse(name, "a multiprocessor's threads and a warp's, such as 2048:32")
	} else if lanes != 32 {
		r.err = errors.Join(r.err, errors.New("the configuration's warps must have 32 threads, as CUDA's do"))
	}
	return threads
}

// sliceBytes is the size of one slice of L2, in whole KiB.
func (r *optionReader) sliceBytes() uint32 {
	const name = "gpgpu_cache:dl2"
	if r.text(name) == "none" {
		return 0
	}
	bytes := cacheBytes(r.text(name))
	if bytes <= 0 {
		r.refuse(name, "none, or a cache such as S:64:128:16,L:B:m:L:P,A:192:4,32:0,32")
	}
	return uint32(bytes / 1024 * 1024)
}

func (r *optionReader) clocks() (coreMHz, dramMHz float64) {
	const name, domains = "gpgpu_clock_domains", 4
	var clocks []float64
	for text := range strings.SplitSeq(r.text(name), ":") {
		// Text that is not a number gives 0, which is refused below.
		megahertz, _ := strconv.ParseFloat(text, 64)
		clocks = append(clocks, megahertz)
	}
	if len(clocks) != domains || !(slices.Min(clocks) >= 0.001) {
		r.refuse(name, "four clocks in MHz, such as 1132:1132:1132:850")
		return 0, 0
	}
	return clocks[0], clocks[domains-1]
}
