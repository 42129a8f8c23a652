package wire

// fromLibrary lists what a process may send. Where a comment names an answer, the process waits for that or for Stop.
var fromLibrary = typesByName(
	OpenDevice{},
	LoadModule{},
	FindKernel{},
	DecodeFunction{},
	DescribePlace{},
	ChooseLaunch{},
	StandInProduct{},
	LinkImages{},
	AskRelease{},
	MakeDirectory{},
	ReadOptions{},
	SimulatorVersion{},
	Notice{},
	LaunchRejected{},
	Log{},
	LaunchFigures{},
	LaunchProfile{},
	Checkpoint{},
	Progress{},
	HideProgress{},
	LimitReached{},
	Failure{},
)

// Stop tells the process to end, because `run` has no answer. `run` says why.
type Stop struct{}

// Done is the answer where the process has only to wait.
type Done struct{}

// Text is an answer of one string.
type Text struct {
	Text string
}

// Image is device code as a program hands it over: a fatbin, a cubin, or PTX.
type Image struct {
	// Origin is the path of the executable or library that holds it, or else a description.
	Origin   string
	Contents []byte
}

// OpenDevice is a process's first message. The answer is Settings.
type OpenDevice struct {
	Program string
	// FirstCode decides the architecture. It is empty if the process has registered none.
	FirstCode Image
}

// LoadModule has an image translated. The answer is a Module.
type LoadModule struct {
	Code Image
}

// FindKernel is answered by a Kernel.
type FindKernel struct {
	Module uint32
	Name   string
}

// DecodeFunction asks for the Function that holds an address, as one kernel executes it.
type DecodeFunction struct {
	Kernel  uint32
	Address uint32
}

// DescribePlace asks for a Text that names the instruction at an address, for the message of a fault.
type DescribePlace struct {
	Kernel  uint32
	Address uint32
	// Caller is the address of the last jump from one function to another, or 0.
	Caller uint32
}

// ChooseLaunch is answered by a Choice.
type ChooseLaunch struct {
	Launch uint64
	Kernel uint32
	// Ranges are the names of the NVTX ranges that it is in.
	Ranges []string
}

// Choice tells whether -launches, -kernels and -ranges pick a launch.
type Choice struct {
	Chosen bool
}

// MakeDirectory asks for a new directory for the simulator's files. The answer is a Text.
type MakeDirectory struct{}

// ReadOptions lists the options that the simulator has. The answer is Options.
type ReadOptions struct {
	Known []KnownOption
}

// Options are the simulator's command line.
type Options struct {
	Arguments []string
}

// Notice is something that the user must know to trust the figures.
type Notice struct {
	Text string
}

// LaunchRejected says that the runtime has returned an error for a launch.
type LaunchRejected struct {
	Kernel string
	Error  string
}

// SimulatorVersion is how the simulator names itself.
type SimulatorVersion struct {
	Version string
}

// Log is a piece of the simulator's output.
type Log struct {
	Text []byte
}

// Progress is how far the oldest running launch has come.
type Progress struct {
	Launch         uint64
	Kernel         string
	Blocks         uint64
	FinishedBlocks uint64
	Cycles         uint64
	Seconds        float64
}

// HideProgress takes that off the terminal before the program prints there. The answer is Done.
type HideProgress struct{}

// LimitReached says that one of the configuration's limits ends the process. The answer is Done.
type LimitReached struct{}

// Failure makes the run end with status 1. The answer is Done.
type Failure struct {
	Message string
	// WithLog adds the last lines of the simulator's output.
	WithLog bool
}
