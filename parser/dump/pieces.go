package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// kind says what a piece of a listing holds.
type kind uint8

const (
	// other is a heading, or what stands between two modules.
	other kind = iota
	ptxText
	elfText
	sassText
	nvdisasmText
)

// heading is what cuobjdump says of a fatbin's entry before it prints it.
type heading struct {
	machineCode bool
	arch        instlist.Arch
	identifier  string
}

// piece is a run of lines of one kind.
type piece struct {
	kind kind
	file *source.File
	// heading is shared by the pieces of one entry. It is nil in the listing of a bare cubin.
	heading *heading
	arch    instlist.Arch
	// functions are those that the text has code for.
	functions []string
	// introduced tells that the text's opening lines have been read. If they come again, they start another piece.
	introduced bool
	// embedsPTX tells that an ELF text has a section of PTX, whose .version line starts no piece.
	embedsPTX bool
}

func (p *piece) identifier() string {
	if p.heading == nil {
		return ""
	}
	return p.heading.identifier
}

// cutter cuts a listing into pieces, by how their lines start.
type cutter struct {
	name    string
	current piece
	text    bytes.Buffer
	// start counts the lines before the current piece, and lines all that were read.
	start, lines int
}

// pieces yields the pieces of a listing, and stops at the first error.
func pieces(name string, r io.Reader) iter.Seq2[*piece, error] {
	return func(yield func(*piece, error) bool) {
		c := &cutter{name: name}
		reader := bufio.NewReaderSize(r, 1<<16)
		for {
			line, err := c.readLine(reader)
			if err != nil && err != io.EOF {
				yield(nil, err)
				return
			}
			if len(line) == 0 {
				yield(c.finish())
				return
			}
			content := trim(line)
			if next, starts := c.starts(content); starts {
				done, err := c.finish()
				if !yield(done, err) || err != nil {
					return
				}
				c.begin(next, content)
			}
			c.inspect(content)
			c.text.Write(line)
			c.lines++
		}
	}
}

// readLine returns a line of any length. It gives up early on a binary or endless input.
func (c *cutter) readLine(reader *bufio.Reader) ([]byte, error) {
	line, err := reader.ReadSlice('\n')
	var long []byte
	for errors.Is(err, bufio.ErrBufferFull) && len(long) <= source.MaxSize {
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, source.NotText(c.name)
		}
		long = append(long, line...)
		line, err = reader.ReadSlice('\n')
	}
	if long != nil {
		line = append(long, line...)
	}
	if c.text.Len()+len(line) > source.MaxSize {
		return nil, source.TooLarge(c.name)
	}
	if err != nil && err != io.EOF {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	return line, err
}

// trim returns a line without the space around it. To save time it returns "" for a line of code or data.
func trim(line []byte) string {
	start := 0
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	if start == len(line) || line[start] == '/' || line[start] == '0' {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(string(line[start:]), "\ufeff"))
}

// words returns the first word of a line and the rest.
func words(line string) (first, rest string) {
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], strings.TrimLeft(line[end:], " \t")
	}
	return line, ""
}

// functionName returns the name on a "Function : name" line.
func functionName(line string) (name string, found bool) {
	rest, found := strings.CutPrefix(line, "Function")
	if !found {
		return "", false
	}
	rest, found = strings.CutPrefix(strings.TrimSpace(rest), ":")
	return strings.TrimSpace(rest), found
}

// starts reports whether a line starts a piece, and of which kind.
func (c *cutter) starts(line string) (kind, bool) {
	now := &c.current
	first, rest := words(line)
	second, _ := words(rest)
	switch first {
	case "Fatbin":
		return other, strings.HasSuffix(line, ":") || now.kind != elfText
	case "member":
		return other, strings.HasSuffix(line, ":")
	case "code":
		return sassText, second == "for"
	case "32bit", "64bit", "32-bit", "64-bit":
		return elfText, strings.EqualFold(second, "elf:")
	case "Sections:":
		return elfText, now.kind != elfText
	case ".section":
		return elfText, (second == ".strtab" || second == ".symtab") && (now.kind != elfText || now.introduced)
	case ".version":
		return ptxText, now.kind == other || now.kind == sassText || now.kind == elfText && !now.embedsPTX
	case ".headerflags", ".target":
		return nvdisasmText, now.kind == other || now.kind == nvdisasmText && now.introduced
	}
	_, isFunction := functionName(line)
	return sassText, isFunction && now.kind != sassText
}

func (c *cutter) begin(kind kind, line string) {
	next := piece{kind: kind, heading: c.current.heading}
	first, rest := words(line)
	switch {
	case first == "Fatbin":
		next.heading = &heading{machineCode: strings.HasPrefix(rest, "elf")}
	case first == "member", c.current.kind != other && (c.current.kind != elfText || kind != sassText):
		// An entry holds one text, or an ELF text and then its SASS.
		next.heading = nil
	}
	if next.heading != nil {
		next.arch = next.heading.arch
	}
	c.current = next
}

// inspect takes from a line what pairing needs.
func (c *cutter) inspect(line string) {
	if line == "" {
		return
	}
	now := &c.current
	first, rest := words(line)
	if now.kind == other {
		value := strings.TrimSpace(strings.TrimPrefix(rest, "="))
		if now.heading != nil && first == "arch" {
			now.heading.arch = instlist.FindArch(value)
			now.arch = now.heading.arch
		} else if now.heading != nil && first == "identifier" {
			now.heading.identifier = value
		}
		return
	}
	opening := c.text.Len() == 0
	if opening && first == "code" || now.arch == 0 && (opening || first == ".headerflags" || first == ".target") {
		now.arch = instlist.FindArch(line)
	}
	if first == ".elftype" || first == ".section" && strings.HasPrefix(rest, ".symtab") {
		now.introduced = true
	}
	if now.kind == elfText && strings.Contains(line, "debug_ptx") {
		now.embedsPTX = true
	}
	if name, found := strings.CutPrefix(first, ".text."); found && now.kind == elfText {
		now.functions = append(now.functions, name)
	} else if name, found := functionName(line); found {
		now.functions = append(now.functions, name)
	}
}

func (c *cutter) finish() (*piece, error) {
	file, err := source.NewFile(c.name, c.text.String())
	if err != nil {
		return nil, err
	}
	done := c.current
	done.file, file.LinesBefore = file, c.start
	c.start = c.lines
	c.text.Reset()
	return &done, nil
}
