// Package report turns what a run measured into a table, JSON and a profile.
package report

import (
	"encoding/json"
	"maps"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Process is one process that used the GPU.
type Process struct {
	// Number counts them from 1, in the order of their first CUDA calls.
	Number  int    `json:"process"`
	Program string `json:"program"`
	Arch    string `json:"arch"`
	// GPU is the name of the GPU, unless a directory describes it.
	GPU string `json:"gpu,omitempty"`
	// Configuration is that name or that directory, and Overrides what was changed in it.
	Configuration string            `json:"configuration"`
	Overrides     map[string]string `json:"overrides"`
	// Simulator is the simulator's version, or empty if the run did not load it.
	Simulator string `json:"simulator"`
	// Build is a digest of the simulator's library, and Modified tells that its sources are not the stock ones.
	Build    string `json:"simulator_build,omitempty"`
	Modified bool   `json:"simulator_modified,omitempty"`
	// Options has the value of every one of the simulator's options.
	Options map[string]string `json:"options,omitempty"`
	// Rejected are the launches for which the program got an error.
	Rejected []Rejection `json:"rejected_launches,omitempty"`
	// Files is the directory of the files that the configuration asked for, if it did.
	Files string `json:"files,omitempty"`
	// CutShort is set if one of the simulator's limits ended the process.
	CutShort bool `json:"cut_short"`
}

// Rejection counts the launches of one kernel that got one error.
type Rejection struct {
	Kernel   string `json:"kernel"`
	Error    string `json:"error"`
	Launches int    `json:"launches"`
}

// Reject counts a launch. Copies of the process stay as they are.
func (p *Process) Reject(kernel, cudaError string) {
	p.Rejected = slices.Clone(p.Rejected)
	at := slices.IndexFunc(p.Rejected, func(r Rejection) bool { return r.Kernel == kernel && r.Error == cudaError })
	if at < 0 {
		at, p.Rejected = len(p.Rejected), append(p.Rejected, Rejection{Kernel: kernel, Error: cudaError})
	}
	p.Rejected[at].Launches++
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
	Cycles        int64   `json:"cycles"`
	LaunchLatency int64   `json:"launch_latency"`
	Microseconds  float64 `json:"microseconds"`
	// Estimated tells that -sample has not timed all of it. Interval should then hold what timing it all would give.
	Estimated bool      `json:"estimated"`
	Interval  *[2]int64 `json:"cycles_interval,omitempty"`
	// Simulated is the simulator's gpu_sim_insn, which leaves out threads that fail a guard.
	Simulated int64 `json:"gpu_sim_insn"`
	wire.Traffic
	IPC       float64 `json:"ipc"`
	Distorted bool    `json:"timing_distorted"`
	Stalls    Stalls  `json:"stalls"`
	// Counters are those that the user's code in the simulator has given to ptxplus_count.
	Counters map[string]float64 `json:"counters,omitempty"`
}

// Stalls are cycles, summed over warps, by wire.Stall. In JSON they have names.
type Stalls [wire.StallReasons]int64

// StallNames are in the order of wire.Stall.
var StallNames = [wire.StallReasons]string{"barrier", "fence", "memory", "dependency", "fetch", "unit", "not_selected"}

// MarshalJSON writes an object.
func (s Stalls) MarshalJSON() ([]byte, error) {
	byName := map[string]int64{}
	for reason, cycles := range s {
		byName[StallNames[reason]] = cycles
	}
	return json.Marshal(byName)
}

// UnmarshalJSON reads that object.
func (s *Stalls) UnmarshalJSON(text []byte) error {
	var byName map[string]int64
	err := json.Unmarshal(text, &byName)
	for reason, name := range StallNames {
		s[reason] = byName[name]
	}
	return err
}

func (t *Timing) interval() [2]int64 {
	if t.Interval == nil {
		return [2]int64{t.Cycles, t.Cycles}
	}
	return *t.Interval
}

// plus gives the totals of two, without their IPC. The first may be nil.
func (t *Timing) plus(other Timing) *Timing {
	if t == nil {
		return &other
	}
	if t.Estimated || other.Estimated {
		// Estimates that rest on one measurement err together, so their margins add up.
		a, b := t.interval(), other.interval()
		other.Estimated, other.Interval = true, &[2]int64{a[0] + b[0], a[1] + b[1]}
	}
	other.Cycles += t.Cycles
	other.LaunchLatency += t.LaunchLatency
	other.Microseconds += t.Microseconds
	other.Simulated += t.Simulated
	other.L1Accesses += t.L1Accesses
	other.L1Misses += t.L1Misses
	other.L2Accesses += t.L2Accesses
	other.L2Misses += t.L2Misses
	other.DRAMReads += t.DRAMReads
	other.DRAMWrites += t.DRAMWrites
	other.DRAMBytes += t.DRAMBytes
	other.Distorted = other.Distorted || t.Distorted
	for reason, cycles := range t.Stalls {
		other.Stalls[reason] += cycles
	}
	counters := map[string]float64{}
	maps.Copy(counters, other.Counters)
	for name, value := range t.Counters {
		counters[name] += value
	}
	other.Counters = counters
	return &other
}

// Circumstances are the figures of a timed launch that do not add up.
type Circumstances struct {
	StartCycle int64    `json:"start_cycle"`
	Occupancy  float64  `json:"occupancy"`
	Watts      *float64 `json:"watts,omitempty"`
	// Logged are the counters that the user's code in the simulator printed with the launch's report.
	Logged map[string]float64 `json:"logged,omitempty"`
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
	// StandIn tells that the kernel is ours, and not what a GPU would run.
	StandIn  bool `json:"stand_in,omitempty"`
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
