// Package report turns what a run measured into a table, JSON and a profile.
package report

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Process is one process that used the GPU.
type Process struct {
	// Number counts them from 1, in the order of their first CUDA calls.
	Number  int    `json:"process"`
	Program string `json:"program"`
	Arch    string `json:"arch"`
	// Configuration is the directory of the simulator's configuration, and Overrides what was changed in it.
	Configuration string            `json:"configuration"`
	Overrides     map[string]string `json:"overrides"`
	// Simulator is the simulator's version, or empty if the run did not load it.
	Simulator string `json:"simulator"`
	// Files is the directory of the files that the configuration asked for, if it did.
	Files string `json:"files,omitempty"`
	// CutShort is set if one of the simulator's limits ended the process.
	CutShort bool `json:"cut_short"`
}

// Instructions count SASS, and are 0 for a run of PTX. They include threads that fail a guard.
type Instructions struct {
	// Warp counts an instruction once for each warp, and the others once for each active thread.
	Warp    int64 `json:"warp_instructions"`
	SASS    int64 `json:"sass_instructions"`
	PTXPlus int64 `json:"ptxplus_instructions"`
}

func (i *Instructions) add(other Instructions) {
	i.Warp += other.Warp
	i.SASS += other.SASS
	i.PTXPlus += other.PTXPlus
}

// Timing is the figures that only the simulator gives. A functional run has none, rather than zeros.
type Timing struct {
	// Cycles include LaunchLatency.
	Cycles        int64 `json:"cycles"`
	LaunchLatency int64 `json:"launch_latency"`
	// Simulated is the simulator's gpu_sim_insn, which leaves out threads that fail a guard.
	Simulated int64 `json:"gpu_sim_insn"`
	wire.Traffic
	IPC       float64 `json:"ipc"`
	Distorted bool    `json:"timing_distorted"`
}

// plus gives the totals of two, without their IPC. The first may be nil.
func (t *Timing) plus(other Timing) *Timing {
	if t == nil {
		return &other
	}
	other.Cycles += t.Cycles
	other.LaunchLatency += t.LaunchLatency
	other.Simulated += t.Simulated
	other.L1Accesses += t.L1Accesses
	other.L1Misses += t.L1Misses
	other.L2Accesses += t.L2Accesses
	other.L2Misses += t.L2Misses
	other.DRAMReads += t.DRAMReads
	other.DRAMWrites += t.DRAMWrites
	other.DRAMBytes += t.DRAMBytes
	other.Distorted = other.Distorted || t.Distorted
	return &other
}

// Circumstances are the figures of a timed launch that do not add up.
type Circumstances struct {
	StartCycle int64    `json:"start_cycle"`
	Occupancy  float64  `json:"occupancy"`
	Watts      *float64 `json:"watts,omitempty"`
}

// Launch is one launch that was timed or counted.
type Launch struct {
	Process int `json:"process"`
	// Number counts all of the process's launches from 1, chosen or not.
	Number      int64    `json:"launch"`
	Kernel      string   `json:"kernel"`
	Grid        [3]int64 `json:"grid"`
	Block       [3]int64 `json:"block"`
	Registers   int      `json:"registers"`
	SharedBytes int      `json:"shared_bytes"`
	Stream      int64    `json:"stream"`
	Instructions
	*Timing
	*Circumstances
	CutShort bool `json:"cut_short"`

	// The rest goes into the totals and the profile, and is not kept.

	// Module tells kernels of one name apart.
	Module           string `json:"module,omitempty"`
	LineInstructions int64  `json:"line_instructions,omitempty"`
	Slots            []Slot `json:"slots,omitempty"`
}

// Slot is one SASS instruction's figures in one launch.
type Slot struct {
	Function string
	// Offset is the address that cuobjdump prints.
	Offset uint32
	SASS   string
	// Frames are its place in the source and the calls that were inlined to reach it, innermost first.
	Frames []Frame
	// Lines counts its instructions of PTXPlus.
	Lines int
	wire.SlotCounters
}

// Frame is a line of a function.
type Frame = ptxplus.Frame
