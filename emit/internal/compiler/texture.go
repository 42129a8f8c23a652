package compiler

import (
	"slices"

	"cuobjdump_to_ptxplus/instlist"
)

var textureSpellings = []spelling{
	{"tex.level.{1d,2d,3d,a1d,a2d,cube,acube}.f32", 5},
	{"tex.level.{1d,2d,3d,a1d,a2d}.s32", 5},
	{"tex.grad.{1d,2d,a1d,a2d}.f32", 5},
	{"tld4.{r,g,b,a}.{2d,a2d,cube,acube}.f32", 4},
	{"txq.level", 3},
}

// An operand that is a keyword is named by an example, which the reference shows.
const (
	geometryOperand = "2D"
	sizeQuery       = "TEX_HEADER_DIMENSION"
)

type geometry struct {
	name    string
	axes    int
	layered bool
}

// coordinates counts the layer too.
func (g geometry) coordinates() int {
	if g.layered {
		return g.axes + 1
	}
	return g.axes
}

var geometries = map[string]geometry{
	"1D": {".1d", 1, false}, "2D": {".2d", 2, false}, "3D": {".3d", 3, false}, "CUBE": {".cube", 3, false},
	"ARRAY_1D": {".a1d", 1, true}, "ARRAY_2D": {".a2d", 2, true}, "ARRAY_CUBE": {".acube", 3, true},
	"1D_ARRAY": {".a1d", 1, true}, "2D_ARRAY": {".a2d", 2, true},
}

// imageForm is how the instructions of some architectures name a texture or surface object.
type imageForm struct {
	from, to instlist.Arch
	object   roles
}

var (
	bankRole = src("bank").only(immediate)
	// indexRole counts words in a constant bank, or from the object in a uniform register.
	indexRole  = src("index").only(immediate)
	objectRole = src("object").only(register)

	imageForms = []imageForm{
		{maxwell, pascal, roles{indexRole}},
		{volta, 89, roles{bankRole.optional(), indexRole.optional()}},
		{hopper, 0, roles{objectRole, indexRole.optional()}},
	}
)

// textureForms returns a copy of a row for each of imageForms. Its operands are the results, before, the object and
// after.
func textureForms(r rule, before, after roles) (rows []rule) {
	for _, form := range imageForms {
		results := splitResults
		if form.from == maxwell {
			results = roles{dst("d").words(channelCount)}
		}
		r.from, r.to, r.operands = form.from, form.to, slices.Concat(results, before, form.object, after)
		rows = append(rows, r)
	}
	return rows
}

// splitResults has the first two channels in one run of registers, and the others in another.
var splitResults = roles{
	dstPredicate("absent").optional(), dst("rest").words(laterChannels), dst("d").words(firstChannels),
}

func textureRules() []rule {
	const filtering = "Filters as the programming guide says, with no anisotropy. A GPU's last bits may differ."
	// With B the object is among the sources. SCR packs them as the short forms do. The rest are hints.
	common := mods{maybe("bindless", "B"), flag("SCR"), flag("NODEP"), maybe("phase", "P T")}
	level, offsets := maybe("level", "LZ LL"), flag("AOFFI")
	a, b := src("a").only(register), src("b").only(register).optional()
	sources := roles{a.words(firstSourceWidth), b.words(secondSourceWidth)}
	shape, mask := src(geometryOperand).only(keyword), src("mask").only(immediate|keyword)

	// Maxwell has a short form of most, which ends in S.
	reading := func(op, short, ptxplus string, own ...group) []rule {
		r := rule{
			ops: op, mods: slices.Concat(own, common), unit: textureUnit, ptxplus: ptxplus, limits: filtering,
			lower: readTexture,
		}
		rows := textureForms(r, sources, roles{shape, mask.optional()})
		if short == "" {
			return rows
		}
		r.ops, r.from, r.to = short, maxwell, pascal
		r.operands = slices.Concat(splitResults, sources, roles{indexRole, shape.optional(), mask.optional()})
		return append(rows, r)
	}
	query := rule{ops: "TXQ", mods: common, unit: textureUnit, ptxplus: "txq", lower: queryTexture}
	return slices.Concat(
		reading("TEX", "TEXS", "tex.level", level, offsets, flag("NDV")),
		reading("TLD", "TLDS", "tex.level", level, offsets),
		reading("TLD4", "TLD4S", "tld4", oneOf("channel", "R G B A")),
		reading("TXD", "", "tex.grad"),
		textureForms(query, roles{a.words(queryWidth), src(sizeQuery).only(keyword)}, roles{mask}),
	)
}

func readTexture(c *context) {
	if c.arg("b") == nil && secondSourceWidth(c) > 0 {
		c.refusef("a source is missing")
	}
	g, sources := c.textureGeometry(), c.queue("a", "b")
	if c.in.Op == "TXD" {
		object, place := c.textureObject(&sources), sources.take(g.axes)
		if g.layered {
			place = list(sources.take(1), place)
		}
		c.emit("tex.grad"+g.name+".f32", c.channels(), object, place, zero, sources.take(secondSourceWidth(c)))
	} else {
		place := sources.take(g.coordinates())
		object := c.textureObject(&sources)
		level := sources.takeIf(c.has("LL"))
		offsets := sources.takeIf(c.has("AOFFI"))
		switch c.in.Op {
		case "TLD4", "TLD4S":
			c.emit("tld4"+dotted(c.mod("channel"))+g.name+".f32", c.channels(), object, place, offsets)
		case "TLD", "TLDS":
			c.emit("tex.level"+g.name+".s32", c.channels(), object, place, offsets, level)
		default:
			c.emit("tex.level"+g.name+".f32", c.channels(), object, place, offsets, level)
		}
	}
	if c.arg("absent") != nil {
		// No texture is sparse.
		c.move(c.out("absent"), zero)
	}
}

// queryWidth counts the level, and the object if that is among the sources.
func queryWidth(c *context) int { return 1 + c.objectWords() }

func queryTexture(c *context) {
	if c.arg(sizeQuery).Text != sizeQuery {
		c.refusef("only the query %s is known", sizeQuery)
	}
	sources := c.queue("a")
	object := c.textureObject(&sources)
	c.emit("txq.level", c.channels(), object, sources.take(1))
}
