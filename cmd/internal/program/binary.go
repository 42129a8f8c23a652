package program

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/parser/dump"
)

// binaryMagics start an ELF file, an archive and a fatbin.
var binaryMagics = []string{elf.ELFMAG, "!<arch>\n", "\x50\xed\x55\xba"}

// opening returns enough of a file for an ELF header. A pipe cannot be read at an offset, and gives nothing.
func opening(file *os.File) []byte {
	start := make([]byte, binary.Size(elf.Header64{}))
	n, _ := file.ReadAt(start, 0)
	return start[:n]
}

func isBinary(start []byte) bool {
	return slices.ContainsFunc(binaryMagics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}

// readBinary has each cubin of a binary listed by a cuobjdump of its own, so that they work side by side.
func (p *pipeline) readBinary(path string, start []byte) error {
	// An absolute path cannot be mistaken for an option.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	directory, err := p.temporaryDirectory()
	if err != nil {
		return err
	}
	tool := cuobjdump{binary: path, directory: directory}
	if arch := cubinArch(start); arch != 0 {
		return p.addCubin(tool, absolute, arch)
	}
	selection := []string{absolute}
	if p.request.Arch != 0 {
		selection = []string{"-arch", p.request.Arch.String(), absolute}
	}
	cubins, err := extract(p.ctx, tool, selection)
	if err != nil {
		// Old releases cannot extract. If the fault is in the file, this run names it.
		read := func(listing io.Reader) error { return p.readListing(path, listingName(path), listing) }
		return tool.run(p.ctx, read, append([]string{"-elf", "-sass"}, selection...)...)
	}
	for _, cubin := range cubins {
		file, err := os.Open(cubin)
		if err != nil {
			return err
		}
		arch := cubinArch(opening(file))
		file.Close()
		if err := p.addCubin(tool, cubin, arch); err != nil {
			return err
		}
	}
	return nil
}

func listingName(path string) string { return "listing of " + path }

// extract writes a binary's cubins to the tool's directory, and returns their paths in order.
func extract(ctx context.Context, tool cuobjdump, selection []string) (cubins []string, err error) {
	var printed []byte
	read := func(r io.Reader) (err error) {
		printed, err = io.ReadAll(r)
		return err
	}
	if err := tool.run(ctx, read, append([]string{"-xelf", "all"}, selection...)...); err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(printed)) {
		if rest, found := strings.CutPrefix(line, "Extracting ELF file"); found {
			_, name, _ := strings.Cut(strings.TrimSuffix(rest, "\n"), ": ")
			cubins = append(cubins, filepath.Join(tool.directory, name))
		}
	}
	// Some releases give two cubins one name, and a name may not be as it was printed.
	written, err := os.ReadDir(tool.directory)
	isAbsent := func(path string) bool { return !system.Exists(path) }
	if err == nil && (len(written) != len(cubins) || slices.ContainsFunc(cubins, isAbsent)) {
		err = errors.New("the extracted files are not those that were named")
	}
	return cubins, err
}

func (p *pipeline) addCubin(tool cuobjdump, cubin string, arch instlist.Arch) error {
	if !p.wants(arch, tool.binary) {
		return nil
	}
	return p.add(tool.binary, func() (*instlist.InstList, error) { return listCubin(p.ctx, tool, cubin) })
}

// listCubin has cuobjdump print one cubin, and parses that.
func listCubin(ctx context.Context, tool cuobjdump, cubin string) (*instlist.InstList, error) {
	data, err := os.ReadFile(cubin)
	if err != nil {
		return nil, err
	}
	cubin, err = withoutDebugLoc(cubin, data, tool.directory)
	if err != nil {
		return nil, err
	}
	options, unprinted := []string{"-elf", "-sass"}, ""
	if lacksCode(data) {
		// The disassembler takes long to start, and this is all that it would print.
		options, unprinted = []string{"-elf"}, fmt.Sprintf("\ncode for %s\n", cubinArch(data))
	}
	var modules []*dump.Module
	read := func(listing io.Reader) error {
		listing = io.MultiReader(listing, strings.NewReader(unprinted))
		for m, err := range dump.Modules(listingName(tool.binary), listing) {
			if err != nil {
				return err
			}
			modules = append(modules, m)
		}
		return nil
	}
	if err := tool.run(ctx, read, append(options, cubin)...); err != nil {
		return nil, err
	}
	if len(modules) != 1 || modules[0].ELF == nil {
		return nil, fmt.Errorf("%s: cuobjdump did not print the ELF text and SASS of a cubin", tool.binary)
	}
	list, err := parser.ParseModule(modules[0])
	if err != nil {
		return nil, err
	}
	list.ResolveFrom(data)
	return list, nil
}
