package decode

// The functions that a driver links into a kernel, each as one instruction.
//
//	vprintf result, format, arguments
//	assertfail message, file, line, function
//	malloc pointer, bytes
//	free pointer

import "cuobjdump_to_ptxplus/cmd/internal/wire"

// calling makes a step whose sources are the operands from first on, each as a pair.
func (l *lowering) calling(op wire.Op, first int) step {
	var sources []value
	for i := first; i < len(l.instruction.Operands); i++ {
		argument := l.long(i)
		sources = append(sources, argument[:]...)
	}
	return l.on(op, sources...)
}

func lowerPrint(l *lowering) {
	l.expect(1, 2)
	l.set(0, l.word(l.calling(wire.OpPrint, 1)))
}

func lowerAssertion(l *lowering) {
	l.expect(0, 4)
	l.emit(l.calling(wire.OpFailAssertion, 0))
}

func lowerAllocate(l *lowering) {
	l.expect(1, 1)
	l.setPair(0, l.wide(l.calling(wire.OpAllocate, 1)))
}

func lowerRelease(l *lowering) {
	l.expect(0, 1)
	l.emit(l.calling(wire.OpRelease, 0))
}
