package compiler

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

var surfaceSpellings = []spelling{
	{"{suld,sust}.b.{1d,2d,3d,a1d,a2d}.{b8,b16,b32,b64,b128}.{trap,clamp,zero}", 3},
}

func surfaceRules() (rows []rule) {
	// D is for raw data, and BA for an x that counts bytes.
	ms := mods{
		always("D"), always("BA"), oneOf("geometry", "1D 2D 3D 1D_ARRAY 2D_ARRAY"), maybe("size", "U8 U16 32 64 128"),
		maybe("boundary", "TRAP IGN"), ordering, scope,
	}
	loaded := roles{dst("d").words(accessWidth), addressRole}
	stored := roles{addressRole, src("a").only(register).words(accessWidth)}
	forms := append(slices.Clip(imageForms), imageForm{maxwell, 89, roles{objectRole}})
	for _, form := range forms {
		rows = append(rows, rule{
			ops: "SULD", from: form.from, to: form.to, mods: ms, operands: slices.Concat(loaded, form.object),
			unit: memoryUnit, ptxplus: "suld",
			lower: func(c *context) { c.emit("suld"+c.surfaceAccess(), c.out("d"), c.imageObject(), c.surfacePlace()) },
		}, rule{
			ops: "SUST", from: form.from, to: form.to, mods: ms, operands: slices.Concat(stored, form.object),
			unit: memoryUnit, ptxplus: "sust",
			lower: func(c *context) { c.emit("sust"+c.surfaceAccess(), c.imageObject(), c.surfacePlace(), c.get("a")) },
		})
	}
	return rows
}

var surfaceBoundaries = map[string]string{"": ".clamp", "TRAP": ".trap", "IGN": ".zero"}

func (c *context) surfaceAccess() string {
	bits := strings.TrimPrefix(c.modOr("size", "32"), "U")
	return ".b" + geometries[c.mod("geometry")].name + ".b" + bits + surfaceBoundaries[c.mod("boundary")]
}

// surfacePlace returns the coordinates with the layer first. The instruction has it last.
func (c *context) surfacePlace() value {
	o, g := c.arg("address"), geometries[c.mod("geometry")]
	if o.Imm != 0 || o.Scale != 0 || o.Offset.File != instlist.NoFile {
		c.refusef("expected only a register between the brackets")
	}
	place := c.registers(o.Reg, g.axes, false)
	if g.layered {
		return list(c.registers(o.Reg, g.coordinates(), false).word(g.axes), place)
	}
	return place
}
