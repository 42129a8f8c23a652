package wire

// Stretch is what a launch asks of global memory during some of its instructions, in sectors of 32 bytes.
type Stretch struct {
	Requests int64
	// Sectors counts those that the launch has not touched before, and ColdSectors those of them that L2 seems to lack.
	Sectors     int64
	ColdSectors int64
}

// LaunchProfile describes a launch that has just run without timing, under -sample. The answer is a Plan.
type LaunchProfile struct {
	Figures LaunchFigures
	// Stretches have equal numbers of instructions, and are in order.
	Stretches []Stretch
	// LongestWarp is the most instructions that one warp executed.
	LongestWarp             int64
	BlocksPerMultiprocessor uint32
	// Polls tells that it may wait for other blocks, so that its instructions are no measure of its progress.
	Polls bool
	// HasWarmCode tells that an earlier launch has brought its code into the multiprocessors.
	HasWarmCode bool
}

// Checkpoint has the figures so far of the launch that is being replayed on the timing model. The answer is a Plan.
type Checkpoint struct {
	Figures LaunchFigures
	Ended   bool
}

// Plan says how to go on with a launch under -sample.
type Plan struct {
	// TimeUntil is the count of warp instructions at which a Checkpoint is wanted. At 0 the launch is done with.
	TimeUntil int64
	// Cycles is then the estimate that the program's events are to show.
	Cycles int64
}
