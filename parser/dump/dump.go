// Package dump cuts listings into modules as they stream in. It pairs each SASS
// text with its ELF text, whether cuobjdump printed them in one run or in two.
package dump

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Module is the texts of one module. Those that the listings lack are nil.
type Module struct {
	// Arch is 0 if the texts do not name it.
	Arch instlist.Arch
	// PTX is kept only for sm_1x.
	PTX, SASS, ELF *source.File
	// Origin is one of the texts, or else the module's heading.
	Origin *source.File

	// identifier is the source file that the heading names, if any.
	identifier string
}

// Names returns the names of the listings that the module comes from, that of Origin first.
func (m *Module) Names() []string {
	names := []string{m.Origin.Name}
	for _, text := range []*source.File{m.ELF, m.PTX} {
		if text != nil {
			names = append(names, text.Name)
		}
	}
	return names
}

// Modules yields the modules of one listing, as a Set does. It stops at the first error.
func Modules(name string, r io.Reader) iter.Seq2[*Module, error] {
	return func(yield func(*Module, error) bool) {
		var set Set
		for m, err := range set.Read(name, r) {
			if !yield(m, err) || err != nil {
				return
			}
		}
		for _, m := range set.Finish() {
			if !yield(m, nil) {
				return
			}
		}
	}
}

// Set reads listings that may complete each other. The zero value is empty.
type Set struct {
	// tesla holds the modules that wait for their PTX.
	tesla []*Module
	// These texts have no partner yet.
	ptx, elf, sass []*piece
}

// Read yields the modules that are whole as they stand, and keeps the rest for Finish. It stops at the first error.
func (s *Set) Read(name string, r io.Reader) iter.Seq2[*Module, error] {
	return func(yield func(*Module, error) bool) {
		var listing reading
		for next, err := range pieces(name, r) {
			if err != nil {
				yield(nil, err)
				return
			}
			if m := s.add(&listing, next); m != nil && !yield(m, nil) {
				return
			}
		}
		switch {
		case listing.hasCode || !listing.hasPTX && len(listing.empty) > 0:
			// The listing was cut short, or made with neither -sass nor -elf.
			for _, heading := range listing.empty {
				if !yield(&Module{Arch: heading.arch, Origin: heading.file}, nil) {
					return
				}
			}
		case listing.bare != nil:
			yield(nil, listing.bare)
		}
	}
}

// reading is what is known of the listing at hand.
type reading struct {
	previous        *piece
	hasCode, hasPTX bool
	// empty holds the headings of machine code that nothing follows.
	empty []*piece
	// bare is the complaint about the first instruction outside any text.
	bare error
}

// add takes the next piece of a listing, and returns a module if that makes one ready.
func (s *Set) add(listing *reading, next *piece) *Module {
	previous := listing.previous
	listing.previous = next
	if n := len(listing.empty); n > 0 && listing.empty[n-1].heading == next.heading {
		listing.empty = listing.empty[:n-1]
	}
	switch next.kind {
	case other:
		if next.heading != nil && next.heading.machineCode {
			listing.empty = append(listing.empty, next)
		} else if listing.bare == nil {
			listing.bare = bareInstructions(next.file)
		}
		return nil
	case ptxText:
		listing.hasPTX = true
		if next.arch.Tesla() {
			s.ptx = append(s.ptx, next)
		}
		return nil
	}
	listing.hasCode = true
	switch {
	case next.kind == elfText:
		s.elf = append(s.elf, next)
		return nil
	case next.kind == nvdisasmText:
		return s.unlessWaiting(module(next, nil))
	case previous.kind == elfText && printedTogether(previous, next):
		s.elf = s.elf[:len(s.elf)-1]
		return s.unlessWaiting(module(next, previous))
	}
	s.sass = append(s.sass, next)
	return nil
}

// printedTogether reports whether an ELF text and the SASS right after it are of one module.
func printedTogether(elf, sass *piece) bool {
	if elf.heading != nil || len(sass.functions) == 0 {
		return elf.heading != nil || len(elf.functions) == 0
	}
	return (elf.arch == 0 || elf.arch == sass.arch) && slices.Contains(elf.functions, sass.functions[0])
}

// unlessWaiting holds back a module of sm_1x, because its PTX may follow.
func (s *Set) unlessWaiting(m *Module) *Module {
	if !m.Arch.Tesla() {
		return m
	}
	s.tesla = append(s.tesla, m)
	return nil
}

// module joins two pieces, of which one may be nil.
func module(sass, elf *piece) *Module {
	first := cmp.Or(sass, elf)
	m := &Module{Arch: first.arch, Origin: first.file, identifier: first.identifier()}
	if sass != nil {
		m.SASS = sass.file
	}
	if elf != nil {
		m.ELF = elf.file
	}
	return m
}

var instructionPattern = regexp.MustCompile(`(?m)^[ \t]*(/\*\w+\*/[ \t]*)*(@!?U?P\w[ \t]+)?[A-Z][\w.]+[ \t]+U?[RP]\d+,`)

// bareInstructions complains of a text that holds instructions but nothing to say whose they are.
func bareInstructions(file *source.File) error {
	const enough = 1 << 16
	found := instructionPattern.FindStringIndex(file.Text[:min(len(file.Text), enough)])
	if found == nil {
		return nil
	}
	line, _, _ := file.Locate(source.Pos(found[0]))
	return fmt.Errorf("%s:%d: holds bare SASS instructions, without the lines that name their architecture "+
		"and function; give the binary, or all that `cuobjdump -elf -sass` prints", file.Name, line)
}
