// Package report turns what a run measured into a table, JSON and a profile.
package report

import (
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
		at = len(p.Rejected)
		p.Rejected = append(p.Rejected, Rejection{Kernel: kernel, Error: cudaError})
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
