package instlist

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Arch is a compute capability: 75 for sm_75.
type Arch int

// SupportedArchs names the architectures that have a Descriptor.
const SupportedArchs = "sm_10 to sm_13, sm_50 to sm_90, sm_100 and sm_120"

// ParseArch reads "sm_75" or "75". A suffix, as in sm_90a, names features of the same machine code.
func ParseArch(text string) (Arch, error) {
	number, err := strconv.ParseUint(strings.TrimRight(strings.TrimPrefix(text, "sm_"), "af"), 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%q is not an architecture such as sm_75", text)
	}
	return Arch(number), nil
}

var archPattern = regexp.MustCompile(`(?:\bsm[_=]|EF_CUDA_SM)([0-9]+)`)

// FindArch returns the first architecture that a line of a listing names, or 0.
func FindArch(line string) Arch {
	match := archPattern.FindStringSubmatch(line)
	if match == nil {
		return 0
	}
	arch, _ := ParseArch(match[1])
	return arch
}

func (a Arch) String() string { return fmt.Sprintf("sm_%d", int(a)) }

// Family is a set of architectures that encode instructions alike.
type Family uint8

const (
	// Tesla has instructions of 4 or 8 bytes.
	Tesla Family = iota + 1
	// Maxwell has instructions of 8 bytes, and a scheduling word before every three.
	Maxwell
	// Volta has instructions of 16 bytes, each with its own scheduling bits.
	Volta
)

// Descriptor is what sets an architecture's machine code apart.
type Descriptor struct {
	Family Family
	// ParamBase is where a kernel's parameters start in constant bank 0.
	ParamBase int
	// SharedBase is how much of a kernel's shared section belongs to the driver.
	SharedBase int
	// ReservedShared is how much shared memory the driver adds to every block. It comes last if SharedBase is 0.
	ReservedShared int
	// UniformRegisters counts those that are not URZ.
	UniformRegisters int
	// SharedWindow and LocalWindow are where we put those spaces among the generic addresses. Maxwell's code takes them
	// to be below 4 GiB.
	SharedWindow, LocalWindow uint64
	// DriverWords names what the driver puts in bank 0, by offset.
	DriverWords map[int]string
}

// InstSize is the size of an instruction in bytes, or 0 where that varies.
func (d *Descriptor) InstSize() int {
	switch d.Family {
	case Maxwell:
		return 8
	case Volta:
		return 16
	}
	return 0
}

var (
	tesla   = &Descriptor{Family: Tesla}
	maxwell = &Descriptor{
		Family: Maxwell, ParamBase: 0x140,
		SharedWindow: 0xfd00_0000, LocalWindow: 0xfe00_0000, DriverWords: maxwellDriverWords,
	}
	volta = &Descriptor{
		Family: Volta, ParamBase: 0x160, UniformRegisters: 63,
		SharedWindow: 1 << 48, LocalWindow: 1 << 49, DriverWords: voltaDriverWords,
	}
	ampere = &Descriptor{
		Family: Volta, ParamBase: 0x160, ReservedShared: 0x400, UniformRegisters: 63,
		SharedWindow: 1 << 48, LocalWindow: 1 << 49, DriverWords: ampereDriverWords,
	}
	hopper = &Descriptor{
		Family: Volta, ParamBase: 0x210, SharedBase: 0x400, ReservedShared: 0x400, UniformRegisters: 63,
		SharedWindow: 1 << 48, LocalWindow: 1 << 49, DriverWords: hopperDriverWords,
	}
	blackwell = &Descriptor{
		Family: Volta, ParamBase: 0x380, SharedBase: 0x400, ReservedShared: 0x400, UniformRegisters: 255,
		SharedWindow: 1 << 48, LocalWindow: 1 << 49, DriverWords: blackwellDriverWords,
	}
)

var descriptors = map[Arch]*Descriptor{
	10: tesla, 11: tesla, 12: tesla, 13: tesla,
	50: maxwell, 52: maxwell, 53: maxwell, 60: maxwell, 61: maxwell, 62: maxwell,
	70: volta, 72: volta, 75: volta,
	80: ampere, 86: ampere, 87: ampere, 89: ampere,
	90:  hopper,
	100: blackwell, 120: blackwell,
}

// Descriptor returns nil for an architecture that is not supported.
func (a Arch) Descriptor() *Descriptor { return descriptors[a] }

// Supported reports whether a has a Descriptor.
func (a Arch) Supported() bool { return a.Descriptor() != nil }

// Tesla reports whether a is sm_1x.
func (a Arch) Tesla() bool { return a.Descriptor() == tesla }

// ForDataCentres tells the GPUs with full-rate doubles and shared memory from those for graphics.
func (a Arch) ForDataCentres() bool { return a == 60 || a == 70 || a == 80 || a == 90 || a == 100 }

// Runnable reports whether the library can execute an architecture's code.
func (a Arch) Runnable() bool { return a.Supported() && !a.Tesla() }
