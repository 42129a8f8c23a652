package compiler

import (
	"math/bits"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// channelMask has a bit for each of red, green, blue and alpha that is wanted.
func (c *context) channelMask() (mask uint) {
	o := c.arg("mask")
	switch {
	case o == nil:
		return 0xf
	case o.Kind == instlist.Int && o.Imm > 0 && o.Imm <= 0xf:
		return uint(o.Imm)
	case o.Kind != instlist.Name || strings.Trim(o.Text, "RGBA") != "":
		c.refusef("expected a set of channels")
		return 1
	}
	for _, letter := range o.Text {
		mask |= 1 << strings.IndexRune("RGBA", letter)
	}
	return mask
}

func channelCount(c *context) int  { return bits.OnesCount(c.channelMask()) }
func firstChannels(c *context) int { return min(channelCount(c), 2) }
func laterChannels(c *context) int { return channelCount(c) - firstChannels(c) }

// channels returns a destination for each of the four. The wanted ones fill the instruction's registers in order.
func (c *context) channels() (all value) {
	registers, next := list(c.out("d"), c.out("rest")), 0
	for channel := range 4 {
		if c.channelMask()>>channel&1 == 0 {
			all = list(all, discard)
			continue
		}
		all = list(all, registers.word(next))
		next++
	}
	return all
}

func (c *context) textureGeometry() geometry {
	o := c.arg(geometryOperand)
	if o == nil && c.in.Op == "TLD4S" {
		return geometries["2D"]
	}
	if o == nil || geometries[o.Text].axes == 0 {
		c.refusef("expected a texture's geometry")
		return geometries["1D"]
	}
	return geometries[o.Text]
}

// objectWords is 1 if the object is among the sources. It asks for the group, because in TLD4 a B may mean blue.
func (c *context) objectWords() int {
	if c.mod("bindless") == "" {
		return 0
	}
	return 1
}

func (c *context) countOf(modifiers ...string) (count int) {
	for _, modifier := range modifiers {
		if c.has(modifier) {
			count++
		}
	}
	return count
}

// sourceWidths tells how the sources are shared between two runs of registers. They are the layer, the coordinates,
// the object, the level and the offsets, as far as there are such. TXD has an order of its own.
func (c *context) sourceWidths() (first, second int) {
	g := c.textureGeometry()
	all := g.coordinates() + c.objectWords() + c.countOf("LL", "AOFFI")
	switch {
	case c.in.Op == "TXD":
		return all, min(2*g.axes, 4)
	case c.in.Op == "TLDS" && g.layered:
		return 1, min(all-1, 4)
	case c.has("SCR") || strings.HasSuffix(c.in.Op, "S"):
		return (all + 1) / 2, all / 2
	}
	return g.coordinates(), all - g.coordinates()
}

func firstSourceWidth(c *context) int {
	first, _ := c.sourceWidths()
	return min(first, 4)
}

func secondSourceWidth(c *context) int {
	_, second := c.sourceWidths()
	return second
}

// sourceQueue hands out the words of an instruction's sources in order.
type sourceQueue []value

func (c *context) queue(names ...string) (q sourceQueue) {
	for _, name := range names {
		v := c.get(name)
		for n := range int(v.count) {
			q = append(q, v.word(n))
		}
	}
	return q
}

func (q *sourceQueue) take(words int) value {
	words = min(words, len(*q))
	taken := list((*q)[:words]...)
	*q = (*q)[words:]
	return taken
}

// takeIf gives 0 for a source that is not there.
func (q *sourceQueue) takeIf(present bool) value {
	if !present {
		return zero
	}
	return q.take(1).word(0)
}

// imageObject returns the texture or surface object of an instruction that does not have it among its sources.
func (c *context) imageObject() value {
	index := c.arg("index")
	switch {
	case c.arg("object") != nil && c.get("index").isZero():
		return c.get("object")
	case c.arg("object") == nil && index != nil && (c.arg("bank") != nil || c.descriptor.Family == instlist.Maxwell):
		return c.constantOperand(&instlist.Operand{Bank: uint8(c.get("bank").bits()), Imm: 4 * index.Imm}, 1)
	}
	c.refusef("this way of naming a texture or surface is not known")
	return zero
}

func (c *context) textureObject(sources *sourceQueue) value {
	if c.objectWords() > 0 {
		return sources.takeIf(true)
	}
	return c.imageObject()
}
