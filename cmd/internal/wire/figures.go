package wire

// Stall is why a warp did not issue in a cycle. The first two are charged to the instruction that began the wait, and
// the others to the one that was kept waiting.
type Stall uint8

const (
	StallBarrier     Stall = iota // for the block's other warps
	StallFence                    // MEMBAR, DEPBAR or NANOSLEEP
	StallMemory                   // for a memory instruction's result, or for it to read its sources
	StallDependency               // for any other result: the stall count, a counter or the scoreboard
	StallFetch                    // for the instruction itself, as after a branch
	StallUnit                     // for its unit's pipe, which is busy
	StallNotSelected              // for the scheduler, which chose another warp
)

// StallReasons counts those.
const StallReasons = 7

// Traffic counts requests to the memory system, as the simulator's log does. DRAM moves sectors of 32 bytes, and its
// writes include write-backs.
type Traffic struct {
	L1Accesses int64 `json:"l1_accesses"`
	L1Misses   int64 `json:"l1_misses"`
	L2Accesses int64 `json:"l2_accesses"`
	L2Misses   int64 `json:"l2_misses"`
	DRAMReads  int64 `json:"dram_reads"`
	DRAMWrites int64 `json:"dram_writes"`
	DRAMBytes  int64 `json:"dram_bytes"`
}

// SlotCounters are one SASS instruction's figures in one launch. Only Threads is counted without timing.
type SlotCounters struct {
	// Address is the instruction's in its module.
	Address uint32
	// Threads are the active ones, whether or not they passed the guard.
	Threads int64
	// Latency is the cycles from issue to completion, summed over threads. A barrier completes when it releases the
	// warp.
	Latency            int64
	GlobalTransactions int64
	BankConflicts      int64
	Divergences        int64
	Traffic            Traffic
	// Stalls are cycles, summed over warps, by Stall.
	Stalls [StallReasons]int64
}

// Counter is a sum with a name.
type Counter struct {
	Name  string
	Value float64
}

// Timing is what the simulator measured of a launch.
type Timing struct {
	StartCycle int64
	// Cycles run from the launch to the end of its last block, so they include LaunchLatency.
	Cycles        int64
	LaunchLatency int64
	// CodeMissCycles is what the first uses of lines of code have cost, summed over the multiprocessors.
	CodeMissCycles int64
	// SimulatorInstructions is the launch's share of gpu_sim_insn, which leaves out threads that fail a guard.
	SimulatorInstructions int64
	// Occupancy is the resident warps over the most that the multiprocessors in use can hold, from 0 to 1.
	Occupancy float64
	Traffic   Traffic
	// Stalls are cycles, summed over warps, by Stall. They are 0 for PTX.
	Stalls [StallReasons]int64
	// Counters are those that the user's own code in the simulator has added to.
	Counters []Counter
	// Watts is the whole GPU's mean power meanwhile, if HasPower.
	HasPower bool
	Watts    float64
	// Distorted tells that the cycles are not representative.
	Distorted bool
	// CutShort tells that one of the simulator's limits ended it.
	CutShort bool
}

// LaunchFigures reports a launch that has ended.
type LaunchFigures struct {
	// Launch counts the process's launches from 1, and Kernel is a Kernel's ID.
	Launch      uint64
	Kernel      uint32
	Grid        [3]int64
	Block       [3]int64
	SharedBytes uint32
	Stream      uint64

	// WarpInstructions counts SASS once for each warp, and the next two count for each active thread. They are 0 for
	// PTX.
	WarpInstructions    int64
	SASSInstructions    int64
	PTXPlusInstructions int64
	// PTXInstructions is all the PTX that has been timed since the last report.
	PTXInstructions int64
	Timed           bool
	Timing          Timing
	// Slots are sent only for a profile.
	Slots []SlotCounters
}
