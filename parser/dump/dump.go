// Package dump cuts a whole cuobjdump listing into modules as it streams in.
package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Module is the texts of one module, ready for parser.Parse.
type Module struct {
	Arch instlist.Arch
	// PTX is nil except for sm_1x. A module that is only PTX has nothing else.
	PTX, SASS, ELF *source.File
	identifier     string
}

// Modules yields the modules of machine code, in order. Those of sm_1x come
// last, because their PTX may follow them. It stops at the first error.
func Modules(name string, r io.Reader) iter.Seq2[*Module, error] {
	return func(yield func(*Module, error) bool) {
		var waiting, ptx []*Module
		for m, err := range blocks(name, r) {
			switch {
			case err != nil:
				yield(nil, err)
				return
			case m.SASS == nil && m.Arch.Tesla():
				ptx = append(ptx, m)
			case m.SASS == nil:
			case m.Arch.Tesla():
				waiting = append(waiting, m)
			case !yield(m, nil):
				return
			}
		}
		// The n-th module of a source file and architecture goes with its n-th PTX.
		type key struct {
			identifier string
			arch       instlist.Arch
		}
		texts, taken := map[key][]*source.File{}, map[key]int{}
		for _, m := range ptx {
			texts[key{m.identifier, m.Arch}] = append(texts[key{m.identifier, m.Arch}], m.PTX)
		}
		for _, m := range waiting {
			n := taken[key{m.identifier, m.Arch}]
			taken[key{m.identifier, m.Arch}]++
			for arch := m.Arch; arch.Tesla() && m.PTX == nil; arch-- {
				if found := texts[key{m.identifier, arch}]; n < len(found) {
					m.PTX = found[n]
				}
			}
			if !yield(m, nil) {
				return
			}
		}
	}
}

// PTX returns the PTX blocks of a listing, which need hold nothing else.
func PTX(name string, r io.Reader) (modules []*Module, err error) {
	for m, err := range blocks(name, r) {
		if err != nil && !errors.Is(err, errIncomplete) {
			return nil, err
		}
		if err == nil && m.PTX != nil {
			modules = append(modules, m)
		}
	}
	return modules, nil
}

const blockStart = "Fatbin "

var errIncomplete = errors.New("this module lacks its SASS or its ELF text; make the listing with `cuobjdump -elf -sass`, and check that it is whole")

// blocks yields each block of machine code or PTX as it stands.
func blocks(name string, r io.Reader) iter.Seq2[*Module, error] {
	return func(yield func(*Module, error) bool) {
		reader := bufio.NewReaderSize(r, 1<<18)
		for lines, ended := 0, false; !ended; {
			var block string
			var err error
			if block, ended, err = readBlock(name, reader); err != nil {
				yield(nil, err)
				return
			}
			file, err := source.NewFile(name, block)
			var m *Module
			if err == nil {
				file.LinesBefore = lines
				m, err = split(file)
			}
			lines += strings.Count(block, "\n")
			if (m != nil || err != nil) && !yield(m, err) {
				return
			}
		}
	}
}

// readBlock reads up to the next line that starts a block.
func readBlock(name string, reader *bufio.Reader) (block string, ended bool, err error) {
	const marker = "\n" + blockStart
	// Small pieces, unlike one growing buffer, leave memory that the parsers can use again.
	var pieces []string
	for size := 0; ; {
		window, err := reader.Peek(reader.Size())
		if err != nil && err != io.EOF {
			return "", false, fmt.Errorf("%s: %w", name, err)
		}
		take, next := len(window), bytes.Index(window, []byte(marker))
		if next >= 0 {
			take = next + 1
		} else if err == nil {
			take -= len(marker)
		}
		if size += take; size > source.MaxSize {
			return "", false, source.TooLarge(name)
		}
		pieces = append(pieces, string(window[:take]))
		binary := bytes.IndexByte(window[:take], 0) >= 0
		if _, _ = reader.Discard(take); next >= 0 || err != nil || binary {
			return strings.Join(pieces, ""), next < 0, nil
		}
	}
}

// split cuts a block into its texts. It returns nil for a block without code.
func split(block *source.File) (*Module, error) {
	part := func(from, to int) *source.File {
		return &source.File{Name: block.Name, Text: block.Text[from:to], LinesBefore: block.LinesBefore + strings.Count(block.Text[:from], "\n")}
	}
	text, m := block.Text, &Module{}
	title, _, _ := strings.Cut(text, "\n")
	heading := text[:min(len(text), 1<<13)]
	m.identifier, m.Arch = field(heading, "identifier"), archOf(field(heading, "arch"))
	if strings.HasPrefix(title, blockStart+"ptx") {
		start := strings.Index(text, ".version")
		if start < 0 {
			return nil, nil
		}
		// An archive's listing names the next member at the end of the block.
		end := len(text)
		if member := strings.LastIndex(text, "\nmember "); member > start {
			end = member + 1
		}
		m.PTX = part(start, end)
		return m, nil
	}
	code := lineWith(text, "code for sm_")
	hasELF := strings.Contains(text[:max(code, min(len(text), 1<<20))], ".symtab")
	switch {
	case code < 0 && !hasELF && !strings.HasPrefix(title, blockStart+"elf"):
		return nil, nil
	case code < 0 || !hasELF:
		return nil, fmt.Errorf("%s:%d: %w", block.Name, block.LinesBefore+1, errIncomplete)
	}
	end := len(text)
	if member := strings.LastIndex(text[max(code, end-1<<13):], "\nmember "); member >= 0 {
		end = max(code, end-1<<13) + member + 1
	}
	m.ELF, m.SASS = part(0, code), part(code, end)
	m.Arch = archOf(strings.TrimPrefix(strings.TrimSpace(m.SASS.Text[:min(64, end-code)]), "code for "))
	return m, nil
}

// lineWith returns where the first line starts that begins with prefix after white space, or -1.
func lineWith(text, prefix string) int {
	for from := 0; ; {
		at := strings.Index(text[from:], prefix)
		if at < 0 {
			return -1
		}
		from += at + len(prefix)
		if start := len(strings.TrimRight(text[:from-len(prefix)], " \t")); start == 0 || text[start-1] == '\n' {
			return start
		}
	}
}

// field returns the value of a "name = value" line.
func field(heading, name string) string {
	start := lineWith(heading, name+" ")
	if start < 0 {
		return ""
	}
	line, _, _ := strings.Cut(heading[start:], "\n")
	_, value, _ := strings.Cut(line, "=")
	return strings.TrimSpace(value)
}

// archOf reads the number at the start of a text such as "sm_90a".
func archOf(text string) instlist.Arch {
	digits := strings.TrimPrefix(text, "sm_")
	number, _ := strconv.Atoi(digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))])
	return instlist.Arch(number)
}
