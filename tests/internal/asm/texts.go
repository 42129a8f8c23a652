package asm

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/parser/dump"
	"cuobjdump_to_ptxplus/tests/internal/files"
)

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

// Texts are the three inputs of the four-path form.
type Texts struct{ PTX, SASS, ELF string }

// NewTexts takes them in the order of the command line.
func NewTexts(ptx, sass, elf string) Texts { return Texts{ptx, sass, elf} }

func (x Texts) Parse() (*instlist.InstList, error) {
	var files [3]*source.File
	for i, text := range []string{x.PTX, x.SASS, x.ELF} {
		var err error
		if files[i], err = source.NewFile(InputNames[i], text); err != nil {
			return nil, err
		}
	}
	return parser.Parse(files[0], files[1], files[2])
}

func (x Texts) Convert() (string, error) {
	list, err := x.Parse()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = emit.Write(&out, list)
	return out.String(), err
}

func (x Texts) Converted(t testing.TB) string {
	t.Helper()
	out, err := x.Convert()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

var InputNames = []string{"in.ptx", "in.sass", "in.elf"}

// FourPaths converts a directory that save has filled.
var FourPaths = []string{"in.ptx", "in.sass", "in.elf", "out"}

func (x Texts) Save(t testing.TB) (directory string) {
	directory = t.TempDir()
	for i, text := range []string{x.PTX, x.SASS, x.ELF} {
		files.Write(filepath.Join(directory, InputNames[i]), text)
	}
	return directory
}

func Load(directory string) Texts {
	return Texts{files.Read(filepath.Join(directory, "in.ptx")), files.Read(filepath.Join(directory, "in.sass")),
		files.Read(filepath.Join(directory, "in.elf"))}
}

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

func PTXPlus(modules ...*emit.Module) (string, error) {
	var out strings.Builder
	for _, m := range modules {
		if _, err := m.WriteTo(&out); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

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

func Translated(t testing.TB, x Texts) *emit.Module {
	t.Helper()
	list, err := x.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return emit.Translate(list, emit.Options{})
}

func (x Texts) Mapped(change func(string) string) Texts {
	return Texts{change(x.PTX), change(x.SASS), change(x.ELF)}
}
