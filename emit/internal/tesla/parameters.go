package tesla

import (
	"fmt"
	"math/bits"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/tesla/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func (m *Module) signature(k *instlist.Kernel, out *Output) {
	if k.Name == instlist.DummyKernel && len(k.Params) == 0 {
		out.printf("\n.entry %s\n{\n", k.Name)
		return
	}
	if len(k.Params) == 0 {
		out.printf("\n.entry  %s\n{\n", k.Name)
		return
	}
	out.printf("\n.entry  %s (\n", k.Name)
	for i := range k.Params {
		p, end := parameter(k, i), ","
		if i == len(k.Params)-1 {
			end = ")"
		}
		align, length := "", ""
		if p.Align > 0 {
			align = fmt.Sprintf(".align %d ", p.Align)
		}
		if p.Length > 0 {
			length = fmt.Sprintf("[ %d ] ", p.Length)
		}
		// The simulator's own converter repeats here the type of each texture that follows. That makes the parameter
		// 8 bytes long, so we do the same only where the parameter stays in its place.
		if p.Offset%8 == 0 && p.Length == 0 {
			p.Type += strings.Repeat(" .u64", p.TexturesAfter)
		}
		out.printf("\t.param  %s%s %s %s%s\n", align, p.Type, p.Name, length, end)
	}
	out.printf("{\n")
}

// parameter gives a name and a type to a parameter that only .nv.info describes.
func parameter(k *instlist.Kernel, i int) instlist.Param {
	p := k.Params[i]
	if p.Name != "" {
		return p
	}
	p.Name = fmt.Sprintf("%s_param_%d", k.Name, i)
	if p.Size <= 8 && p.Size&(p.Size-1) == 0 && p.Size > 0 && p.Offset%p.Size == 0 && !padded(k, i) {
		p.Type = fmt.Sprint(".u", 8*p.Size)
	} else {
		p.Type, p.Length, p.Align = ".b8", p.Size, alignmentFor(p.Offset)
	}
	return p
}

// alignmentFor is an alignment that makes the simulator put a parameter at offset.
func alignmentFor(offset int) int {
	const most = 16
	return 1 << bits.TrailingZeros(uint(offset|most))
}

// padded reports whether more than a scalar's own alignment precedes a parameter.
func padded(k *instlist.Kernel, i int) bool {
	return i > 0 && k.Params[i].Offset-k.Params[i-1].Offset-k.Params[i-1].Size >= k.Params[i].Size
}

// paramStart is where the parameters are in shared memory.
const paramStart = 0x10

// copyArrays copies array parameters to shared memory. The simulator copies only the first element of each.
func (c *context) copyArrays() {
	word := c.Temp()
	for i := range c.kernel.Params {
		p := parameter(c.kernel, i)
		for offset := 0; p.Length > 1 && offset < p.Size; {
			kind, size := ".u32", 4
			if offset+4 > p.Size || (p.Offset+offset)%4 != 0 {
				kind, size = ".u8", 1
			}
			c.Op("ld.param"+kind, word, lower.Word(fmt.Sprintf("[%s+%d]", p.Name, offset)))
			c.Op("mov"+kind, lower.Mem("s", lower.Value{}, int64(paramStart+p.Offset+offset)), word)
			offset += size
		}
	}
}
