package wire

// Modifiers are the details of an Operation. Each Op reads only those that it needs.
type Modifiers struct {
	// To is the type of the result, From that of the sources, and for a matrix product B and C those of its later two.
	To   NumberType
	From NumberType
	B    NumberType
	C    NumberType

	Rounding Rounding
	// Flush makes subnormal operands and results zeros.
	Flush bool
	Clamp Clamp
	// Finite lets the largest number stand in for infinity.
	Finite bool
	// Scale multiplies a product by a power of two before it is rounded.
	Scale int8
	// PassesNaN and XorSign are for a minimum or a maximum.
	PassesNaN bool
	XorSign   bool
	// Integral rounds a float to a whole number of its own format.
	Integral bool
	// Absolute and Negated apply to an integer that is converted. They do not wrap around.
	Absolute bool
	Negated  bool
	Estimate Estimate

	Access      Access
	Combination Combination
	// CountsBytes picks sm_90's layout of an mbarrier, and Drops lowers the arrivals that it expects from then on.
	CountsBytes bool
	Drops       bool
	// Transposes is for matrices that are loaded or stored.
	Transposes bool

	Product  Product
	Lookup   Lookup
	Arrival  Arrival
	Bulk     Bulk
	Fragment Fragment
}

// Top says what a float's largest exponent stands for.
type Top uint8

const (
	TopInfinityAndNan Top = iota
	TopNumbersAndOneNan
	TopNumbers
)

// NumberType is a type as a mnemonic names it, such as f32, bf16x2 or u8.
type NumberType struct {
	// Width is the bits that one element takes in a register, of which the lowest Padding are unused.
	Width    uint8
	Padding  uint8
	Elements uint8
	IsSigned bool
	// ExponentBits is 0 for an integer.
	ExponentBits uint8
	FractionBits uint8
	Top          Top
}

// Rounding is a direction of rounding.
type Rounding uint8

const (
	RoundingNearestEven Rounding = iota
	RoundingTowardZero
	RoundingDown
	RoundingUp
)

// Clamp is what becomes of a result that is out of range, by PTX's names.
type Clamp uint8

const (
	ClampNone Clamp = iota
	ClampSat        // to [0, 1]; NaN gives 0
	ClampRelu       // to [0, infinity]
)

// Estimate is a function of the special function unit. The argument of sine and cosine counts turns, not radians.
type Estimate uint8

const (
	EstimateReciprocal Estimate = iota
	EstimateInverseRoot
	EstimateRoot
	EstimateExp2
	EstimateLog2
	EstimateSine
	EstimateCosine
	EstimateTanh
)

// Space is a part of memory with addresses of its own.
type Space uint8

const (
	SpaceGlobal Space = iota
	SpaceShared
	SpaceLocal
	SpaceConstant
	SpaceTexture
	SpaceGeneric
)

// CachePolicy is one of PTX's cache operators: .ca (the default), .cg, .nc and .cs.
type CachePolicy uint8

const (
	CachePolicyAll CachePolicy = iota
	CachePolicyGlobal
	CachePolicyNonCoherent
	CachePolicyStreaming
)

// AccessKind is what an instruction does to memory.
type AccessKind uint8

const (
	AccessKindLoad AccessKind = iota
	AccessKindStore
	AccessKindAtomic
	AccessKindReduction
	AccessKindPrefetch
)

// Access describes an instruction's request to memory.
type Access struct {
	Kind   AccessKind
	Space  Space
	Policy CachePolicy
	Bytes  uint8
	// Wide tells that the address has 64 bits. A narrow one wraps around at 32.
	Wide bool
	// Ordered tells that blocks may talk to each other through it, so it takes its turn among theirs.
	Ordered bool
	// Asynchronous marks the two halves of a cp.async.
	Asynchronous bool
	// InCluster tells that the top byte of a shared address is the rank of a block. Otherwise that byte is ignored.
	InCluster bool
}

// Combination is how an atomic or a warp-wide reduction combines two values.
type Combination uint8

const (
	CombinationAdd Combination = iota
	CombinationMinimum
	CombinationMaximum
	CombinationIncrement
	CombinationDecrement
	CombinationBitAnd
	CombinationBitOr
	CombinationBitXor
	CombinationExchange
)

// Product is the shape of a matrix product, and how a tensor core adds it up.
type Product struct {
	Rows uint8
	// Depth is the terms of each sum. If A is Sparse, B is twice as deep.
	Depth  uint16
	Sparse bool
	// AlignedBits below the largest exponent survive in a sum, which is rounded after each Batch of terms.
	AlignedBits uint8
	Batch       uint8
	// Scales is how many a line has, each for an equal part. They are powers of two, or else e4m3 without a sign.
	Scales          uint8
	ScalesArePowers bool
	// Step picks two registers of the result of Volta's m8n8k4. There a lane may hold a whole row of A or column of B.
	Step           uint8
	RowsInLanes    bool
	ColumnsInLanes bool
}

// Fragment is a warp's part of a matrix in shared memory, in tiles of 8 lines of 16 bytes.
type Fragment struct {
	// Halves is 2 for the 16 rows of A that are the warp's, and 1 for 8 columns of B.
	Halves uint8
	// Tiles counts those along the sum.
	Tiles uint8
}

// Route is where a bulk copy goes.
type Route uint8

const (
	RouteLoad Route = iota
	RouteStore
	RouteAcross // to the shared memory of a block of the cluster
	RoutePrefetch
)

// Bulk describes a copy by the tensor memory accelerator.
type Bulk struct {
	Route      Route
	Multicasts bool
	// Reduces tells that it combines its data with what is there.
	Reduces bool
	// Axes is the rank of a tensor, and GathersPixels the mode im2col.
	Axes          uint8
	GathersPixels bool
}

// Sampling is what a texture instruction reads.
type Sampling uint8

const (
	SamplingTexel Sampling = iota // one texel, by its index
	SamplingLevel
	SamplingGradient
	SamplingGather // one channel of four texels
)

// Boundary is what an access outside a surface does.
type Boundary uint8

const (
	BoundaryTrap Boundary = iota
	BoundaryClamp
	BoundaryZero
)

// Lookup describes an access to a texture or a surface.
type Lookup struct {
	Axes     uint8
	Layered  bool
	Cube     bool
	Sampling Sampling
	Channel  uint8
	Boundary Boundary
}

// Tally is what a block's barrier makes of its threads' predicates.
type Tally uint8

const (
	TallyNone Tally = iota
	TallyCount
	TallyAll
	TallyAny
)

// Arrival describes an instruction that reaches a block's barrier.
type Arrival struct {
	Waits bool
	// WholeWarp is how it was before Volta, where any lane arrives for its warp.
	WholeWarp bool
	// InWarpgroup picks a barrier that only the warp's group of four has.
	InWarpgroup bool
	Tally       Tally
}
