// Package lower is what the targets share: the rule tables that match an
// instruction, the Builder that spells PTXPlus, and exact arithmetic that
// routes around the simulator's faults.
//
// Translating an instruction and finding what is live are one computation.
// A rule asks the Builder which of its results are live, and the registers that
// its output reads make earlier results live. Translate repeats this backwards
// until nothing changes, redoing only the instructions that were told "dead"
// about a register that has since become live. So a carry, a flag or the high
// half of an address costs instructions only if something depends on it.
package lower
