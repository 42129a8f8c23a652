// Package pick chooses between two values within an expression, as the models of instructions often do.
package pick

func Bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func If[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
