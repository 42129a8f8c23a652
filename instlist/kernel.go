package instlist

import (
	"sort"

	"cuobjdump_to_ptxplus/lexer/source"
)

// Kernel is the code of one text section: a kernel with the functions that
// were compiled into it, or a separately compiled device function.
type Kernel struct {
	Pos source.Pos
	// Name is unique in the module: cuobjdump adds __1, __2... to further copies of a static function.
	Name  string
	Insts []Inst
	// Closed tells that the listing printed the function's last line.
	Closed bool

	// The rest is filled by Merge.
	Entry  bool
	Text   *Section
	Params []Param
	// ParamBase is where the parameters start in bank 0, from sm_20 on.
	ParamBase                   int
	Regs, SharedSize, LocalSize int
	// MaxThreads is the largest block that __launch_bounds__ allows, or 0.
	MaxThreads int
	// Block is the only shape of block that the kernel allows (PTX's .reqntid), or zeros.
	Block [3]int
	// Cluster is the shape that __cluster_dims__ gives, and MaxClusterBlocks the bound of __launch_bounds__. Either
	// may be 0. NeedsCluster tells that a launch without a shape of clusters is an error.
	Cluster          [3]int
	MaxClusterBlocks int
	NeedsCluster     bool
	// Derived tells that there is no ELF text. Regs then counts the registers that the code names, and Params is one
	// block that covers what it reads. The other resources are unknown, so the kernel must not be launched.
	Derived bool
	// Refusal says what the kernel needs and the input lacks, if anything.
	Refusal string
	Banks   []*Bank
	// Textures maps a number of EIATTR_IMAGE_SLOT to the name of its texture.
	Textures map[int]string
	// JumpTargets maps the address of an indirect branch to where it may go.
	JumpTargets map[uint32][]uint32
	// Functions are the symbols of the device functions inside Insts.
	Functions []*Symbol
	// Externs are the functions that the code calls and the driver provides.
	Externs []string
	Debug   Debug

	moduleBanks []*Bank
}

// MaxwellGroup is the size of a scheduling word with its three instructions, on sm_5x and sm_6x.
const MaxwellGroup = 32

// IndexOf returns the index of the instruction at pc. The address of a scheduling word
// stands for the instruction after it, as it does in a branch.
func (k *Kernel) IndexOf(pc int64) (int, bool) {
	i := sort.Search(len(k.Insts), func(i int) bool { return int64(k.Insts[i].PC) >= pc })
	if i == len(k.Insts) {
		return i, false
	}
	found := int64(k.Insts[i].PC)
	return i, found == pc || pc%MaxwellGroup == 0 && found == pc+8
}

// Size is the length of the code in bytes.
func (k *Kernel) Size() int {
	if len(k.Insts) == 0 {
		return 0
	}
	last := &k.Insts[len(k.Insts)-1]
	return int(last.PC) + int(last.Size)
}
