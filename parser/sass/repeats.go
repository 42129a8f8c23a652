package sass

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Unrolled loops repeat most of their instructions. The grammar reads a text
// once; when the same bytes follow another address, its result is copied.

// memo is an instruction that the grammar has read without error.
type memo struct {
	// start is the end of the instruction's address.
	start source.Pos
	// encodedFirst tells that the encoding is part of the text.
	encodedFirst bool
	inst         *instlist.Inst
}

var memoSeed = maphash.MakeSeed()

// newMemos returns a hash table for a text of that length.
func newMemos(size int) []memo {
	const bytesPerInst, most = 64, 1 << 13
	memos := make([]memo, min(1<<bits.Len(uint(size/bytesPerInst)), most))
	// Reading a fresh page before writing it costs a second fault, which stops every thread.
	clear(memos)
	return memos
}

// recall looks up what follows an address, up to the semicolon. If it is known, the scanner moves past it.
func (p *parser) recall(address lexer.Token) bool {
	const longest = 200
	text := p.file.Text
	rest := text[address.End:min(int(address.End)+longest, p.end)]
	rest = rest[:strings.IndexByte(rest, ';')+1]
	p.memo = &p.memos[maphash.String(memoSeed, rest)&uint64(len(p.memos)-1)]
	if m := p.memo; m.inst == nil || p.errors.Err() != nil || text[m.start:m.inst.End+1] != rest {
		return false
	}
	p.scanner.Skip(len(rest))
	return true
}

// remember makes the instruction that has just been read known to recall.
func (p *parser) remember() {
	*p.memo = memo{p.afterAddress, p.inst.Encoded, p.inst}
}

// repeat adds the instruction that recall found.
func (p *parser) repeat(address lexer.Token) {
	p.begin(address)
	in, from, shift := p.inst, p.memo.inst, address.End-p.memo.start
	in.Pos, in.End = from.Pos+shift, from.End+shift
	in.Guard, in.Op, in.Mods, in.Args = from.Guard, from.Op, from.Mods, from.Args
	if p.memo.encodedFirst {
		in.Size, in.Encoded, in.Encoding = from.Size, true, from.Encoding
	}
	p.add()
}
