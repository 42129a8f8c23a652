package devicecode

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"

	"cuobjdump_to_ptxplus/instlist"
)

// virtualArch returns the architecture of the PTX that a cubin was compiled from. Libraries such as CUB choose their
// host code by it, so it has to be the one that their device code was chosen by.
func virtualArch(path string) (instlist.Arch, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	// Up to this version of NVIDIA's ABI it is the third byte of the header's flags.
	const lastWithFlags, thirdByteOfFlags = 7, 0x32
	if len(contents) > thirdByteOfFlags && contents[elf.EI_ABIVERSION] <= lastWithFlags {
		return instlist.Arch(contents[thirdByteOfFlags]), nil
	}
	cubin, err := elf.NewFile(bytes.NewReader(contents))
	if err != nil {
		return 0, err
	}
	// The note has three words and the name "NVIDIA Corp", and then its own version and the architecture.
	const offsetInNote = 3*4 + len("NVIDIA Corp\x00") + 2
	for _, name := range []string{".note.nv.cuver", ".note.nv.cuinfo"} {
		if section := cubin.Section(name); section != nil {
			if note, err := section.Data(); err == nil && len(note) >= offsetInNote+2 {
				return instlist.Arch(binary.LittleEndian.Uint16(note[offsetInNote:])), nil
			}
		}
	}
	return 0, errors.New("a cubin does not say what architecture its PTX was for")
}
