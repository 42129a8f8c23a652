// Package pick chooses between two values within an expression, as the models of instructions often do.
package pick

// Bit is 1 or 0.
func Bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// If is C's ?: operator, except that both values are computed.
func If[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
