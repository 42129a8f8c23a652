// Package standin writes the kernels that take the place of cuBLAS's, whose host code needs NVIDIA's own driver. They
// give the right results, but a GPU would run other code, so their launches are not timed unless the user asks.
package standin

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const namePrefix = "cublas_stand_in_"

// IsKernel tells one of these kernels by its name.
func IsKernel(name string) bool { return strings.HasPrefix(name, namePrefix) }

// element is the type of a matrix's elements in memory, as PTX names it.
type element string

var elements = map[wire.Element]element{
	wire.ElementHalfFloat: "f16", wire.ElementBrainFloat: "bf16", wire.ElementSingleFloat: "f32",
	wire.ElementDoubleFloat: "f64",
}

// Load gives the PTX that reads an element into a register of the sums' type.
func (e element) Load(register, address string) string {
	switch e {
	case "f16":
		return fmt.Sprintf("ld.global.b16 %%half, [%s]; cvt.f32.f16 %s, %%half;", address, register)
	case "bf16":
		const load = "ld.global.u16 %%word, [%s]; shl.b32 %%word, %%word, 16; mov.b32 %s, %%word;"
		return fmt.Sprintf(load, address, register)
	}
	return fmt.Sprintf("ld.global.%s %s, [%s];", e, register, address)
}

// Store gives the PTX that rounds %sum to nearest and writes it at %at, in the lanes that are %inside.
func (e element) Store() string {
	switch e {
	case "f16":
		return "cvt.rn.f16.f32 %half, %sum; @%inside st.global.b16 [%at], %half;"
	case "bf16":
		// Only later GPUs have an instruction for this.
		return `mov.b32 %word, %sum; bfe.u32 %odd, %word, 16, 1; add.u32 %word, %word, %odd;
			add.u32 %word, %word, 0x7fff; shr.u32 %word, %word, 16;
			testp.notanumber.f32 %isNaN, %sum; selp.u32 %word, 0x7fff, %word, %isNaN;
			@%inside st.global.u16 [%at], %word;`
	}
	return fmt.Sprintf("@%%inside st.global.%s [%%at], %%sum;", e)
}

//go:embed product.ptx
var productText string

var productTemplate = template.Must(template.New("product").Funcs(template.FuncMap{
	"times": func(a, b int) int { return a * b },
	"place": func(matrix string, row int) any { return map[string]any{"Matrix": matrix, "Row": row} },
}).Parse(productText))

// Product gives the PTX of a matrix product for some types, and its kernel's name.
func Product(types wire.StandInProduct) (wire.StandIn, error) {
	factors, results := elements[types.Factors], elements[types.Results]
	if factors == "" || results == "" || (factors == "f64") != (results == "f64") {
		return wire.StandIn{}, fmt.Errorf("there is no stand-in for a product of %s into %s", factors, results)
	}
	sums := element("f32")
	if factors == "f64" {
		sums = factors
	}
	name := fmt.Sprintf("%s%s_%s", namePrefix, factors, results)
	var text strings.Builder
	err := productTemplate.Execute(&text, map[string]any{
		"Name": name, "Factors": factors, "Results": results, "Sums": sums,
		"Matrices": []string{"a", "b", "c", "d", "bias"}, "Scalars": []string{"alpha", "beta"},
		"Rows": wire.StandInRows, "Columns": wire.StandInColumns,
	})
	return wire.StandIn{Kernel: name, PTX: text.String()}, err
}
