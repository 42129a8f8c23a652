package wire

// Module is what a process needs of a PTXPlus file before any kernel runs.
type Module struct {
	// ID is 0 if the image has no code that the GPU can run.
	ID uint32
	// InstructionBytes is the size of a SASS instruction. No code lies past CodeBytes.
	InstructionBytes uint32
	CodeBytes        uint64
	// SharedWindow and LocalWindow are the generic addresses of those spaces.
	SharedWindow uint64
	LocalWindow  uint64
	// ReservedShared is what the driver adds to each block's shared memory.
	ReservedShared uint32
	Sections       []Section
	Variables      []Variable
	DriverWords    []DriverWord
	// Units are sent only for a timed run, and PTXFiles only for a run of PTX.
	Units    []Unit
	PTXFiles []string
	// RemoteLatency is the latency of another block's shared memory.
	RemoteLatency uint32
}

// Section is a constant bank or global variables. It is zero but for its Pieces, which apply in order.
type Section struct {
	Size   uint64
	Pieces []Piece
}

// Piece is bytes of a Section, or if it has none, a pointer to TargetOffset in the section with the index Target.
type Piece struct {
	Offset       uint64
	Bytes        []byte
	Target       uint32
	TargetOffset uint64
}

// Variable is a part of a Section that the host can ask for.
type Variable struct {
	Name    string
	Section uint32
	Offset  uint64
	Size    uint64
}

// DriverValue is something that the driver tells a kernel through constant bank 0.
type DriverValue uint8

const (
	DriverValueZero DriverValue = iota
	DriverValueBlockX
	DriverValueBlockY
	DriverValueBlockZ
	DriverValueGridX
	DriverValueGridY
	DriverValueGridZ
	DriverValueLaunch
	DriverValueMultiprocessors
	DriverValueStackBytes
	DriverValueDynamicShared
	DriverValueReservedSharedStart
	DriverValueGridWorkspace
	DriverValueBank0
	DriverValueBank0Size
	DriverValueBank0End
	DriverValueBank3
	DriverValueParameters
	DriverValueIsExplicitCluster
	DriverValueClusterBlocks
	// These are for an Axis: the blocks of a cluster, the reciprocal of that as a float, and the clusters of the grid.
	DriverValueCluster
	DriverValuePerCluster
	DriverValueClusters
)

// DriverWord is (Value + Addend) >> Shift, at an offset of bank 0.
type DriverWord struct {
	Offset uint32
	Value  DriverValue
	Axis   uint8
	Addend uint64
	Shift  uint8
}

// Pipe is where an instruction executes.
type Pipe uint8

const (
	// The simulator has these, as many of each as its configuration says.
	PipeInteger Pipe = iota
	PipeSingle
	PipeWide
	PipeSpecial
	PipeTensor
	PipeMemory
	// Each scheduler has one of these.
	PipeUniform
	PipeBranch
	// The schedulers of a multiprocessor share one of these.
	PipeBarrier
	PipeShuffle
	PipeSharedWide
)

// Pipes counts those.
const Pipes = 11

// Work is the class of an instruction in the simulator's -ptx_opcode options.
type Work uint8

const (
	WorkOther Work = iota
	WorkInteger
	WorkIntegerMultiply
	WorkSingle
	WorkWide
	WorkSpecial
	WorkTensor
	WorkTexture
)

// Unit is a class of instructions that the timing model treats alike.
type Unit struct {
	Name string
	Pipe Pipe
	Work Work
	// Latency is the cycles from issue to the result, and Interval from one instruction to the next in one pipe.
	Latency  uint32
	Interval uint32
	// Repeat, unless 0, is the interval between instructions that only one half of the pipe can execute.
	Repeat uint32
	// IgnoresCounters tells that the latency is fixed, whatever counters the compiler has set.
	IgnoresCounters bool
}

// Parameter is the place of one of a kernel's arguments.
type Parameter struct {
	Offset uint32
	Size   uint32
}

// Bank says which Section is one of a kernel's constant banks.
type Bank struct {
	Number  uint32
	Section uint32
}

// Kernel is what a kernel declares.
type Kernel struct {
	// ID is 0 if the module has no such kernel.
	ID   uint32
	Name string
	// Refusal says why it cannot run, or is empty.
	Refusal string
	// Arch is that of its machine code, and VirtualArch that of the PTX that this was compiled from.
	Arch        int32
	VirtualArch int32
	Address     uint32
	Parameters  []Parameter
	// Bank 0 has the parameters from ParameterBase on, and ends at Bank0Bytes.
	ParameterBase uint32
	Bank0Bytes    uint32
	Banks         []Bank
	Registers     uint32
	// SharedBytes are static, without what the driver reserves. That comes first if SharedBase is not 0, and else last.
	SharedBytes   uint32
	SharedBase    uint32
	LocalBytes    uint32
	ConstantBytes uint32
	// MaxThreads is from __launch_bounds__, or 0.
	MaxThreads uint32
	// Block is the only shape of block that the kernel allows, or zeros.
	Block [3]uint32
	// Cluster is from __cluster_dims__, and MaxCluster from __launch_bounds__, or they are 0. With NeedsCluster, a
	// launch without a shape of clusters is an error.
	Cluster      [3]uint32
	MaxCluster   uint32
	NeedsCluster bool
	// IsStandIn tells that it is ours, in place of a library's.
	IsStandIn bool
	// TraceVersion is the architecture whose table of opcodes Accel-Sim is to use.
	TraceVersion uint32
}
