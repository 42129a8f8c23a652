package asm

import (
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/parser/dump"
)

// TranslateListing translates each module of a whole listing.
func TranslateListing(listing string, options emit.Options) (modules []*emit.Module, err error) {
	for m, err := range dump.Modules("listing", strings.NewReader(listing)) {
		if err != nil {
			return nil, err
		}
		if m.Arch != 0 && !m.Arch.Supported() {
			continue
		}
		list, err := parser.ParseModule(m)
		if err != nil {
			return nil, err
		}
		modules = append(modules, emit.Translate(list, options))
	}
	return modules, nil
}

// PTXPlus returns the text of some modules, one after the other.
func PTXPlus(modules ...*emit.Module) (string, error) {
	var out strings.Builder
	for _, m := range modules {
		if _, err := m.WriteTo(&out); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

// ConvertedListing returns the text and the modules of a listing that has to convert.
func ConvertedListing(t testing.TB, listing string, options emit.Options) (string, []*emit.Module) {
	t.Helper()
	modules, err := TranslateListing(listing, options)
	if err != nil {
		t.Fatal(err)
	}
	text, err := PTXPlus(modules...)
	if err != nil {
		t.Fatal(err)
	}
	return text, modules
}

// RequireEveryRule fails for each rule that none of the modules uses.
func RequireEveryRule(t *testing.T, rules []*emit.Rule, modules []*emit.Module) {
	t.Helper()
	var used []*emit.Rule
	for _, m := range modules {
		used = append(used, m.Rules()...)
	}
	for _, rule := range rules {
		if !slices.Contains(used, rule) {
			t.Errorf("no executed case has the rule for %s from %s: %s %s", rule.Ops, rule.From, rule.Modifiers,
				rule.Operands)
		}
	}
}
