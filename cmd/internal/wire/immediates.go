package wire

// What the immediates of some operations mean; op.go says which.

// Special is a special register, such as %tid.x.
type Special uint8

const (
	SpecialThreadX Special = iota
	SpecialThreadY
	SpecialThreadZ
	SpecialBlockX
	SpecialBlockY
	SpecialBlockZ
	SpecialLane
	SpecialWarp
	SpecialWarps
	SpecialMultiprocessor
	SpecialMultiprocessors
	SpecialClockLow
	SpecialClockHigh
	SpecialNanosecondsLow
	SpecialNanosecondsHigh
	SpecialSharedBytes
	SpecialRank
	SpecialBarrierResult
)

// Shuffle is how a lane finds the one that it reads.
type Shuffle uint8

const (
	ShuffleIndex Shuffle = iota
	ShuffleUp
	ShuffleDown
	ShuffleButterfly
)

// Vote is the question that the lanes of a warp answer together.
type Vote uint8

const (
	VoteAny Vote = iota
	VoteAll
	VoteUniform
)

// Token is what Maxwell's code pushes to say where lanes meet again.
type Token uint8

const (
	TokenSync Token = iota
	TokenLoopBreak
	TokenLoopContinue
	TokenCall
)

// Synchronization is how lanes wait for those of a mask.
type Synchronization uint8

const (
	SynchronizationTogether   Synchronization = iota // lanes that name different masks may go on as one path
	SynchronizationExclusive                         // they may not
	SynchronizationCollective                        // paths at different addresses execute warp-wide instructions as one
)

// WaitKind is an effect on timing alone.
type WaitKind uint8

const (
	WaitKindFence          WaitKind = iota // the amount is 0 for the block, 1 for the GPU, 2 for the system
	WaitKindInvalidate                     // of L1
	WaitKindCommitGroup                    // closes a group of cp.async
	WaitKindCounter                        // until a scheduling counter is at most the amount, and those of a mask are 0
	WaitKindSleep                          // for the amount in nanoseconds
	WaitKindCommitProducts                 // closes a group of a warpgroup's products
	WaitKindCommitBulk                     // closes a group of bulk stores
	WaitKindPhase                          // until an mbarrier or the cluster's barrier changes its phase
)
