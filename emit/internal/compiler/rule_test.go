package compiler

import (
	"slices"
	"testing"
)

func TestRowsAreComplete(t *testing.T) {
	for _, r := range rules() {
		if r.unit == 0 || r.ptxplus == "" || r.lower == nil {
			t.Errorf("%s lacks its unit, its outline or its function", r.example())
		}
		if len(r.mods) > maxGroups || len(r.operands) > maxRoles {
			t.Errorf("%s has more groups or operands than a context holds", r.example())
		}
		var names []string
		for _, operand := range r.operands {
			if slices.Contains(names, operand.name) {
				t.Errorf("%s has two operands named %s", r.example(), operand.name)
			}
			names = append(names, operand.name)
		}
	}
}

func TestAnUnknownMnemonicIsRefused(t *testing.T) {
	for mnemonic, operands := range map[string][]value{
		"frob.u32":     {zero},
		"mad.wide.u32": {zero, zero, zero, zero},
		"add.u32":      {zero},
	} {
		c := &context{slot: slot{guard: one}}
		c.emit(mnemonic, operands...)
		if c.refusal == "" {
			t.Errorf("%s with %d operands was accepted", mnemonic, len(operands))
		}
	}
}

func TestExpand(t *testing.T) {
	got := expand("fma{,.rz}.{f32,f64}")
	if want := []string{"fma.f32", "fma.f64", "fma.rz.f32", "fma.rz.f64"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
