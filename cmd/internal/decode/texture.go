package decode

// Texture and surface instructions. The coordinates are one list, which starts with the layer if there is one.
//
//	tex.level.2d.f32 {r, g, b, a}, object, {x, y}, offsets, level    with .s32, one texel by its index
//	tex.grad.2d.f32 {r, g, b, a}, object, {x, y}, offsets, {dx/du, dx/dv, dy/du, dy/dv}
//	tld4.g.2d.f32 {d0, d1, d2, d3}, object, {x, y}, offsets
//	txq.level {width, height, depth, levels}, object, level
//	suld.b.2d.b32.trap d, object, {x, y}                             x counts bytes
//	sust.b.2d.b32.trap object, {x, y}, d

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

func (l *lowering) takeGeometry() wire.Lookup {
	return []wire.Lookup{
		{Axes: 1}, {Axes: 2}, {Axes: 3}, {Axes: 1, Layered: true}, {Axes: 2, Layered: true},
		{Axes: 3, Cube: true}, {Axes: 3, Cube: true, Layered: true},
	}[l.needOneOf("1d", "2d", "3d", "a1d", "a2d", "cube", "acube")]
}

func (l *lowering) readTexture(lookup wire.Lookup, detail []value) {
	sources := slices.Concat(l.words(1, 1), l.words(2, wordsInOperand), l.words(3, 1), detail)
	reading := l.on(wire.OpReadTexture, sources...).with(wire.Modifiers{Lookup: lookup})
	l.setWords(0, l.emitRows(reading, wordsInOperand)...)
}

func lowerTexture(l *lowering) {
	lookup := l.takeGeometry()
	byIndex := l.needOneOf("f32", "s32") == 1
	byGradient := l.needOneOf("level", "grad") == 1
	switch {
	case byGradient:
		l.require(!byIndex && lookup.Axes <= 2)
		lookup.Sampling = wire.SamplingGradient
	case !byIndex:
		lookup.Sampling = wire.SamplingLevel
	}
	l.expect(1, 4)
	l.readTexture(lookup, l.words(4, wordsInOperand))
}

func lowerGather(l *lowering) {
	lookup := l.takeGeometry()
	lookup.Sampling = wire.SamplingGather
	lookup.Channel = uint8(l.needOneOf("r", "g", "b", "a"))
	l.require(l.take("f32"))
	l.expect(1, 3)
	l.readTexture(lookup, l.readWords(nil, wordsInOperand))
}

func lowerTextureQuery(l *lowering) {
	l.require(l.take("level"))
	l.expect(1, 2)
	l.setWords(0, l.emitRows(l.on(wire.OpQueryTexture, l.integer(1), l.integer(2)), wordsInOperand)...)
}

func lowerSurface(l *lowering) {
	// A surface is written, so it takes the way of global memory and not that of the read-only cache.
	m := wire.Modifiers{Lookup: l.takeGeometry(), Access: wire.Access{Space: wire.SpaceGlobal, Wide: true}}
	l.require(l.take("b") && !m.Lookup.Cube)
	m.Access.Bytes = 1 << l.needOneOf("b8", "b16", "b32", "b64", "b128")
	m.Lookup.Boundary = wire.Boundary(l.needOneOf("trap", "clamp", "zero"))
	if l.opcode == "suld" {
		l.expect(1, 2)
		loading := l.on(wire.OpLoadSurface, slices.Concat(l.words(1, 1), l.words(2, wordsInOperand))...)
		l.setWords(0, l.emitRows(loading.with(m), wordsInOperand)...)
		return
	}
	l.expect(0, 3)
	m.Access.Kind = wire.AccessKindStore
	sources := slices.Concat(l.words(0, 1), l.words(1, wordsInOperand), l.words(2, wordsInOperand))
	l.emit(l.on(wire.OpStoreSurface, sources...).with(m))
}
