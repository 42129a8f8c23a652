package sass

import (
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
)

// nvdisasm prints labels and symbols where cuobjdump prints numbers.

// reference is an operand that waits for the address of a label.
type reference struct {
	inst, arg int
	name      string
}

// labels holds the open function's labels and their uses.
type labels struct {
	addresses  map[string]uint32
	references []reference
	// ends are the labels that the .size lines name as the ends of the section's functions.
	ends []string
}

func (p *parser) label(t lexer.Token) {
	if p.labels.addresses == nil {
		p.labels.addresses = map[string]uint32{}
	}
	name, _, _ := strings.Cut(p.text(t), ":")
	p.labels.addresses[name] = p.endOfCode()
}

// size reads ".size name,(end - name)".
func (p *parser) size(t lexer.Token) {
	_, difference, found := strings.Cut(p.text(t), "(")
	if !found {
		// The list of external symbols has plain numbers.
		return
	}
	end, _, _ := strings.Cut(difference, "-")
	p.labels.ends = append(p.labels.ends, strings.TrimSpace(end))
}

// refer notes that the operand being read is "`(name)", or a part of an address such as "32@lo(name)".
func (p *parser) refer(t lexer.Token) {
	name := p.text(t)
	if inner, found := strings.CutPrefix(name, "`("); found {
		name = strings.TrimSuffix(inner, ")")
	}
	p.labels.references = append(p.labels.references, reference{len(p.insts), len(p.args) - 1, name})
}

// resolveLabels puts addresses in place of labels. A symbol outside the function needs a relocation, so it refuses it.
func (p *parser) resolveLabels() {
	for _, r := range p.labels.references {
		if p.errors.Err() != nil || r.inst >= len(p.insts) {
			break
		}
		address, found := p.labels.addresses[r.name]
		args := p.insts[r.inst].Args
		switch {
		case found && r.arg < len(args) && args[r.arg].Kind == instlist.Int:
			args[r.arg].Imm = int64(address)
		case strings.HasPrefix(r.name, ".L") && !found:
			p.failf(p.insts[r.inst].Pos, "label %s is not in this function (is a line missing?)", r.name)
		case p.kernel.Refusal == "":
			p.kernel.Refusal = instlist.NeedsELF(fmt.Sprintf("the relocation for %s", r.name))
		}
	}
	for _, end := range p.labels.ends {
		_, p.kernel.Closed = p.labels.addresses[end]
		if !p.kernel.Closed {
			break
		}
	}
}
