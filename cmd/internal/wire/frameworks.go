package wire

// Element is the type of a matrix's elements.
type Element uint8

const (
	ElementHalfFloat Element = iota
	ElementBrainFloat
	ElementSingleFloat
	ElementDoubleFloat
)

// A lane of a stand-in's warp sums so many rows and columns.
const (
	StandInRows    = 4
	StandInColumns = 16
)

// StandInProduct asks for a kernel that multiplies matrices in cuBLAS's place. The answer is a StandIn.
type StandInProduct struct {
	Factors Element
	Results Element
}

// StandIn is a module with one kernel.
type StandIn struct {
	Kernel string
	PTX    string
}

// LinkInput is one input of cuLinkAddData.
type LinkInput struct {
	// Suffix is that of a file of its kind, such as ptx or cubin.
	Suffix   string
	Contents string
}

// LinkImages is answered by a Linked.
type LinkImages struct {
	Inputs []LinkInput
}

// Linked has a cubin, or else the linker's complaint.
type Linked struct {
	Cubin     string
	Complaint string
}

// AskRelease asks which release of CUDA the user's ptxas belongs to. The answer is a Release.
type AskRelease struct{}

// Release is 12080 for CUDA 12.8, or 0 if there is no ptxas.
type Release struct {
	Number int32
}
