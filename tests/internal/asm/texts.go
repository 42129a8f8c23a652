package asm

import (
	"path/filepath"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/tests/internal/files"
)

// Texts are the three inputs of the four-path form.
type Texts struct{ PTX, SASS, ELF string }

// NewTexts takes them in the order of the command line.
func NewTexts(ptx, sass, elf string) Texts { return Texts{ptx, sass, elf} }

func (x Texts) Parse() (*instlist.InstList, error) {
	var inputs [3]*source.File
	for i, text := range []string{x.PTX, x.SASS, x.ELF} {
		var err error
		inputs[i], err = source.NewFile(InputNames[i], text)
		if err != nil {
			return nil, err
		}
	}
	return parser.Parse(inputs[0], inputs[1], inputs[2])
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

// Converted is Convert for texts that have to convert.
func (x Texts) Converted(t testing.TB) string {
	t.Helper()
	out, err := x.Convert()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// InputNames are the files that Save writes and Load reads.
var InputNames = []string{"in.ptx", "in.sass", "in.elf"}

// FourPaths converts a directory that Save has filled.
var FourPaths = []string{"in.ptx", "in.sass", "in.elf", "out"}

func (x Texts) Save(t testing.TB) (directory string) {
	directory = t.TempDir()
	for i, text := range []string{x.PTX, x.SASS, x.ELF} {
		files.Write(filepath.Join(directory, InputNames[i]), text)
	}
	return directory
}

func Load(directory string) Texts {
	read := func(name string) string { return files.Read(filepath.Join(directory, name)) }
	return Texts{read("in.ptx"), read("in.sass"), read("in.elf")}
}

// Translated returns the translation of texts that have to parse. It may hold refused kernels.
func Translated(t testing.TB, x Texts) *emit.Module {
	t.Helper()
	list, err := x.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return emit.Translate(list, emit.Options{})
}

// Mapped applies a change to each of the three texts.
func (x Texts) Mapped(change func(string) string) Texts {
	return Texts{change(x.PTX), change(x.SASS), change(x.ELF)}
}
