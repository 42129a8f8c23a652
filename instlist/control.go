package instlist

// Control is the 21 bits with which the compiler schedules an instruction, from sm_50 on.
type Control uint32

// NoCounter is the value of WriteCounter and ReadCounter that names none.
const NoCounter = 7

// PlainControl waits for nothing, and lets the next instruction issue a cycle later.
const PlainControl Control = 1 | 1<<4 | NoCounter<<5 | NoCounter<<8

// Stall is the number of cycles until the warp may issue again.
func (c Control) Stall() int { return int(c & 15) }

// Yield reports whether another warp should issue in the next cycle.
func (c Control) Yield() bool { return c>>4&1 == 0 }

// WriteCounter is the counter that stays raised until the result is written.
func (c Control) WriteCounter() int { return int(c >> 5 & 7) }

// ReadCounter is the counter that stays raised until the sources have been read.
func (c Control) ReadCounter() int { return int(c >> 8 & 7) }

// WaitMask has a bit for each counter that must be 0 before the instruction issues.
func (c Control) WaitMask() int { return int(c >> 11 & 63) }
