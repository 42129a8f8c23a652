package wire

// Op is what an Operation does. libptxplus/machine/operations has a function of the same name for each. The comments
// list the operands: p and q are masks, a capital letter is two rows with the low one first, and x[4] is four rows.
//
//wire:each
type Op uint8

const (
	OpMove        Op = iota // d, a
	OpBroadcast             // d, a: every lane gets the value of the first that takes part
	OpSelect                // d, a, b, p: a where p holds
	OpReadSpecial           // d; the immediate is a Special

	OpMaskAnd       // p, a, b
	OpMaskXor       // p, a, b
	OpMaskSelect    // p, a, b, q
	OpMaskBroadcast // p, a

	OpAdd                  // d, a, b
	OpAddThree             // d, a, b, c
	OpAddCarry             // d, a, b, p
	OpAddForCarry          // d, p, a, b, c: p tells that the sum has more than 32 bits
	OpSubtract             // d, a, b
	OpAddWide              // D, A, B
	OpSubtractWide         // D, A, B
	OpMultiplyAdd          // d, a, b, c
	OpMultiplyWideUnsigned // D, a, b, C
	OpMultiplyWideSigned   // D, a, b, C
	OpMinimumUnsigned      // d, a, b
	OpMinimumSigned        // d, a, b
	OpMaximumUnsigned      // d, a, b
	OpMaximumSigned        // d, a, b
	OpEqual                // p, a, b
	OpLessUnsigned         // p, a, b
	OpLessSigned           // p, a, b

	OpBitAnd                // d, a, b
	OpBitOr                 // d, a, b
	OpBitXor                // d, a, b
	OpBitAndNot             // d, a, b: a & ~b
	OpBitAndOr              // d, a, b, c: a & b | c
	OpBitAndXor             // d, a, b, c: a & b ^ c
	OpBitXorThree           // d, a, b, c
	OpBitSelect             // d, a, b, c: a where c has ones, and b elsewhere
	OpBitFunction           // d, a, b, c; the immediate is the function's algebraic normal form
	OpShiftLeft             // d, a, count: the count is not taken modulo anything, in any shift
	OpShiftRightUnsigned    // d, a, count
	OpShiftRightSigned      // d, a, count
	OpShiftLeftHigh         // d, A, count: the high word of the result
	OpShiftRightLowUnsigned // d, A, count: the low word of the result
	OpShiftRightLowSigned   // d, A, count
	OpMergeFields           // d, a, keptOfA, b, keptOfB: each is first rotated right, by a byte of the immediate
	OpPermuteBytes          // d, a, b, selector
	OpCountOnes             // d, a
	OpCountLeadingZeros     // d, a
	OpReverseBits           // d, a
	OpDotProduct            // d, a, b, c: the elements of a, as From, times as many of b's bytes, as B

	// The host's arithmetic does these, and rounds as OpSetRounding has said. Bit 31 of the immediate negates the first
	// source, and bit 0 the addend.
	OpSetRounding      // the immediate is a Rounding
	OpAddSingle        // d, a, b
	OpAddFlushed       // d, a, b
	OpMultiplySingle   // d, a, b
	OpMultiplyFlushed  // d, a, b
	OpFuseSingle       // d, a, b, c
	OpFuseFlushed      // d, a, b, c
	OpAddDouble        // D, A, B
	OpMultiplyDouble   // D, A, B
	OpFuseDouble       // D, A, B, C
	OpFuseHalves       // d, a, b, c: only to nearest
	OpFuseBfloats      // d, a, b, c: only to nearest
	OpSaturateSingle   // d, a
	OpFlush            // d, a; the immediate has the bits of the exponent
	OpMinimumSingle    // d, a, b
	OpMaximumSingle    // d, a, b
	OpCompareSingle    // p, a, b; bits 0 to 2 of the immediate pass less, equal and greater
	OpCompareDouble    // p, A, B; the same
	OpCheckDivision    // p, a, b: whether a / b needs the compiler's slow path
	OpEstimateSingle   // d, a: flushed, as the GPU's own are
	OpEstimateHighWord // d, a: the reciprocal or the inverse root of a double

	// These conversions round as OpSetRounding has said, unless their immediate is a Rounding.
	OpSignedToSingle   // d, a
	OpUnsignedToSingle // d, a
	OpIntegerToDouble  // D, a
	OpLongToSingle     // d, A
	OpLongToDouble     // D, A
	OpSingleToSigned   // d, a: toward zero
	OpSingleToUnsigned // d, a: toward zero
	OpDoubleToInteger  // D, A: toward zero
	OpRoundSingle      // d, a: to a whole number; the immediate is a Rounding
	OpRoundDouble      // D, A: the same
	OpSingleToDouble   // D, a
	OpDoubleToSingle   // d, A
	OpHalfToSingle     // d, a
	OpSinglesToHalves  // d, high, low: only to nearest
	OpSinglesToBfloats // d, high, low: only to nearest

	// These take any format and mode, one lane at a time.
	OpAddExactly      // D, A, B
	OpMultiplyExactly // D, A, B
	OpFuseExactly     // D, A, B, C
	OpMinimumExactly  // D, A, B
	OpMaximumExactly  // D, A, B
	OpEstimateExactly // D, A
	OpConvertExactly  // D, A: one element

	// An address is two rows plus the immediate.
	OpLoad           // d[as many as the bytes need], address
	OpStore          // address, a[as many]
	OpLoadConstant   // d[as many], offset, bank: past the end of a bank are zeros
	OpNoteConstant   // records an access to the constant address in the immediate, whose value the pool has
	OpCopy           // global address, shared address in one row, bytes: cp.async
	OpIsInSpace      // p, address
	OpPrefetch       // address
	OpAtomic         // d[as many], address, a[as many]
	OpReduce         // address, a[as many]
	OpCompareAndSwap // d[as many], address, expected[as many], wanted[as many]
	OpExchangeQuad   // d[4], address, wanted[4]
	OpArriveInMemory // D, address, arrivals, transactions: an mbarrier
	OpTryWait        // p, address, phase: whether the mbarrier has left the phase in the highest bit
	OpArriveInCluster

	// OTHER is the global address, or for a copy between blocks the shared one that is read.
	OpCopyBulk      // shared address, barrier, OTHER, ranks, bytes
	OpCopyTensor    // shared address, barrier, MAP, ranks, offsets, coordinates[5]
	OpLoadFragment  // d[4], DESCRIPTOR; the immediate is its first row of A, or column of B
	OpLoadMatrices  // d[4], address, count; From.Width, unless 0, is that of values to widen to bytes
	OpStoreMatrices // address, count, a[4]
	OpTranspose     // d, a
	OpWait          // counter, amount, mask; the immediate is a WaitKind

	// All take d[4], a[4], b[4], c[4], and then the metadata and a selector if they are sparse, or the scales of A
	// and of B and a selector.
	OpMultiplyFloatMatrices
	OpMultiplyQuadPairs
	OpMultiplyIntegerMatrices
	OpMultiplyDoubleMatrices

	OpReadTexture  // d[4], object, coordinates[4], offsets, detail[4]
	OpQueryTexture // d[4], object, level
	OpLoadSurface  // d[4], object, coordinates[4]
	OpStoreSurface // object, coordinates[4], a[4]

	OpShuffle    // D, p, A, lane, bounds; the immediate is a Shuffle, and A's high word counts only if Wide
	OpVote       // ballot, p, q; the immediate is a Vote
	OpMatch      // d, p, A; the immediate is 1 if all must agree
	OpReduceWarp // d, a
	OpElect      // leader, p

	OpPrint         // d, FORMAT, ARGUMENTS
	OpFailAssertion // MESSAGE, FILE, LINE, FUNCTION
	OpAllocate      // POINTER, BYTES
	OpRelease       // POINTER

	// These end their slot's run. A target is a row of addresses, unless the immediate is the index of a slot.
	OpBranch            // target
	OpBranchIfConverged // target, members, p: all branch if they are the members and all have p
	OpBranchIfDiverged  // target, members, p: or unless that is so
	OpExit
	OpConverge    // members; the immediate is the barrier's number
	OpLeave       // members, which it rewrites; the same
	OpSynchronize // members; the immediate is a Synchronization
	OpEndCollective
	OpYield
	OpSleep        // nanoseconds
	OpPop          // the immediate is a Token
	OpArrive       // barrier, threads, p
	OpAwaitCluster // target, which is its own slot
	OpTrap
	OpMissConstant // faults, because an operand lies outside the kernel's banks

	OpNoteMembers // d: the lanes that take part, for a convergence barrier
	OpPush        // target, token
)
