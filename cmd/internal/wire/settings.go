package wire

// Settings are what `run` has decided for a process.
type Settings struct {
	GPU Properties
	// Cores is how many of the host's threads may execute blocks.
	Cores uint32
	// Functional tells that no launch is timed.
	Functional bool
	PTX        bool
	Scoreboard bool
	// Cold tells that each timed launch runs alone, and finds the caches empty.
	Cold bool
	// Sampled tells that each launch runs without timing first, and is then replayed as far as `run` says.
	Sampled bool
	// Selective tells that `run` has to be asked about each launch.
	Selective bool
	// Counted asks for the figures of launches although none is timed, and Profile for those of each instruction.
	Counted bool
	Profile bool
	// TraceDirectory is empty if no traces are wanted.
	TraceDirectory string

	// Bridge is the path of the library that drives the simulator. If it is empty, so is all that follows.
	Bridge string
	// ConfigurationDirectory has the files that the options name, and FilesDirectory any checkpoint to resume from.
	ConfigurationDirectory string
	FilesDirectory         string
	// Logged tells that the user keeps what the simulator prints.
	Logged bool
	Stock  Stock
	Extras Extras
}

// Extras are what the simulator's options cannot say of a GPU. With zeros the simulator stays as it is.
type Extras struct {
	// BlocksInCycle is the most blocks that the whole GPU starts in a cycle.
	BlocksInCycle uint32
	// These are what a multiprocessor waits for the first use of a line of code, and of a line of constants.
	FetchLatency    uint32
	ConstantLatency uint32
	// HashChannels, unless 0, scatters the addresses of a mapping that has no hash of its own.
	HashChannels uint32
	// These cycles are added to a request for the other half of L2, to one that bypasses L1, and to an atomic.
	FarLatency      uint32
	UncachedLatency uint32
	AtomicLatency   uint32
	// FetchBytes is how much L2 reads for a miss.
	FetchBytes uint32
	// RepliesInCycle is how many sectors a multiprocessor takes from L2 in a cycle.
	RepliesInCycle uint32
	// EveryCycle, unless 0, turns our shortcuts off.
	EveryCycle uint32
}

// Stock tells what the user has left as it was in the simulator. Our shortcuts rely on that.
type Stock struct {
	// Everything means that nothing looks at an instruction's addresses before it issues, or after coalescing.
	Everything bool
	// Pipelines tells that a pipe moves an instruction by its latency alone, so its other stages can be left out.
	Pipelines bool
	// KernelSearch finds nothing unless a launch has blocks to place.
	KernelSearch bool
	// These parts do nothing but count in a cycle in which they have no work.
	Cores    bool
	Crossbar bool
	Dram     bool
}

// ValueType is what one of the simulator's options holds.
type ValueType uint8

const (
	ValueTypeText ValueType = iota
	ValueTypeFlag
	ValueTypeSignedWord
	ValueTypeUnsignedWord
	ValueTypeLongWord
	ValueTypeReal
)

// KnownOption is one of the simulator's options, without its dash.
type KnownOption struct {
	Name    string
	Type    ValueType
	Initial string
}

// Properties describe the GPU.
type Properties struct {
	Name string
	// Arch is 75 for sm_75.
	Arch int32

	// These come from the configuration. Where the simulator is loaded, it has the last word on them.
	Multiprocessors            uint32
	ThreadsPerMultiprocessor   uint32
	BlocksPerMultiprocessor    uint32
	RegistersPerMultiprocessor uint32
	RegistersPerBlock          uint32
	SharedPerMultiprocessor    uint32
	L2Bytes                    uint32
	ClockKHz                   uint32
	MemoryClockKHz             uint32
	MemoryBusBits              uint32
	ConcurrentKernels          uint32

	// CarveOuts are the sizes, in order, that shared memory can take from L1. There are none if the two are apart.
	CarveOuts []uint32

	// These come from the architecture; instlist.Limits explains them.
	ReservedShared   uint32
	SharedGranule    uint32
	SharedOptIn      bool
	RegisterParts    uint32
	SinglesPerDouble uint32
	SyncDepthLimit   bool

	// The addresses that kernels can reach. The runtime takes all of its memory from here.
	FirstAddress uint64
	AddressBytes uint64
}
