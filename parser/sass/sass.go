// Package sass parses the text that `cuobjdump -sass` or nvdisasm prints.
package sass

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

//go:generate go run ../../cmd/internal/generate/grammar grammar.y

// pieceSize is the least text that is worth a goroutine of its own.
const pieceSize = 1 << 14

// Parse adds the architecture and the functions in file to list.
func Parse(list *instlist.InstList, file *source.File) error {
	list.SASS = file
	if parseSideBySide(list, file) {
		return nil
	}
	// Reading from the start also gives errors that do not depend on where the text was cut.
	p := parseRange(file, 0, len(file.Text), 0)
	list.Arch, list.Kernels = p.arch, p.kernels
	if list.Arch == 0 && p.errors.Err() == nil {
		p.errors.Addf(file, source.NoPos, "has no \"code for sm_NN\" line, so it is not what `cuobjdump -sass` prints")
	}
	return p.errors.Err()
}

// parseSideBySide reads the functions of a long text on all processors. It
// leaves list alone and returns false if the text is short or has an error.
func parseSideBySide(list *instlist.InstList, file *source.File) bool {
	cuts := []int{nextFunction(file, 0)}
	for cuts[len(cuts)-1] < len(file.Text) {
		cuts = append(cuts, nextFunction(file, cuts[len(cuts)-1]+pieceSize))
	}
	if len(cuts) < 3 {
		return false
	}
	header := parseRange(file, 0, cuts[0], 0)
	if header.errors.Err() != nil || header.arch == 0 {
		return false
	}
	pieces := make([][]*instlist.Kernel, len(cuts)-1)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range pieces {
		workers.Go(func() error {
			p := parseRange(file, cuts[i], cuts[i+1], header.arch)
			pieces[i] = p.kernels
			return p.errors.Err()
		})
	}
	if workers.Wait() != nil {
		return false
	}
	list.Arch, list.Kernels = header.arch, append(header.kernels, slices.Concat(pieces...)...)
	return true
}

// nextFunction returns the start of a line that opens a function, at from or
// later, or else the end of the text. No token spans lines, so it is safe to cut there.
func nextFunction(file *source.File, from int) int {
	text := file.Text
	for from < len(text) {
		found := strings.Index(text[from:], "Function")
		if found < 0 {
			break
		}
		found += from
		start := strings.LastIndexByte(text[:found], '\n') + 1
		rest, _, _ := strings.Cut(text[found:], "\n")
		end := found + len(rest)
		if start >= from && lexer.NewRange(file, start, end).SASS().Kind == lexer.Function {
			return start
		}
		from = end
	}
	return len(text)
}

// parseRange reads whole lines of file. arch is 0 unless an earlier part has named it.
func parseRange(file *source.File, start, end int, arch instlist.Arch) *parser {
	p := &parser{file: file, scanner: lexer.NewRange(file, start, end)}
	p.setArch(arch)
	// The bound keeps a text of semicolons from reserving much memory.
	const shortestInstruction, largestSlab = 12, 1024 - usualOperands
	count := min(strings.Count(file.Text[start:end], ";"), (end-start)/shortestInstruction)
	p.insts = make([]instlist.Inst, 0, count)
	p.slab = min(count, largestSlab)
	yyParse(p)
	p.flushFunction()
	return p
}
