package compiler

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

var serviceSpellings = []spelling{{"vprintf", 3}, {"assertfail", 4}, {"malloc", 2}, {"free", 1}}

// service writes a function that the driver would link in. By the calling convention its arguments start at R4, where
// its result goes too, and from Volta on the return address is in R20.
func (c *context) service() {
	f := c.function
	r := func(first uint8, words int) value {
		return c.registers(instlist.Register{File: instlist.General, Num: first}, words, false)
	}
	switch f.name {
	case "vprintf":
		c.emit("vprintf", r(4, 1), r(4, 2), r(6, 2))
	case "__assertfail":
		c.emit("assertfail", r(4, 2), r(6, 2), r(8, 1), r(10, 2))
	case "malloc":
		c.emit("malloc", r(4, 2), r(4, 2))
	case "free":
		c.emit("free", r(4, 2))
	default:
		f.refusals = []refusal.Refusal{{File: c.list.ELF, Pos: source.NoPos, Reason: missingService(f.name)}}
		f.isOptional = strings.HasPrefix(f.name, remoteCopyPrefix)
		return
	}
	if c.descriptor.Family == instlist.Maxwell {
		c.emit("pop.return")
	} else {
		c.emit("brx", r(20, 1), zero)
	}
	c.in = &instlist.Inst{Scheduled: true, Control: instlist.PlainControl}
	c.unit = branchUnit
	c.appendSlot("CALL " + f.name)
}

const noDeviceLaunches = "launches from the device are not simulated; launch that work from the host"

// sm_120's code calls functions with this prefix for a bulk copy from global memory into another block.
const remoteCopyPrefix = "__cuda_syscall_cp_async_bulk"

func missingService(name string) string {
	if strings.HasPrefix(name, remoteCopyPrefix) {
		return "on this GPU the driver's own code copies into other blocks of a cluster, and that is not simulated"
	}
	for _, prefix := range []string{"cnp", "cuda", "__cuda_syscall", "__cudaCDP"} {
		if strings.HasPrefix(name, prefix) {
			return "it calls " + name + ", and " + noDeviceLaunches
		}
	}
	return "the device function " + name + " is not in this module (link relocatable objects first)"
}
