package compiler

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// kinds is a set of the things that a SASS operand may be.
type kinds uint16

const (
	// register is a general or a uniform one.
	register kinds = 1 << iota
	predicate
	immediate
	constant
	memory
	// keyword is a special register or another bare word.
	keyword
	barrier
	// set is numbers in braces.
	set
	// matrixDescriptors is gdesc[URn], and cacheHint is desc[URn] alone.
	matrixDescriptors
	cacheHint

	number = register | immediate | constant
)

var foreignKinds = map[string]kinds{"gdesc": matrixDescriptors, "desc": cacheHint}

func kindOf(o *instlist.Operand) kinds {
	switch o.Kind {
	case instlist.Int, instlist.Float:
		return immediate
	case instlist.Name:
		return keyword
	case instlist.Set:
		return set
	case instlist.Memory:
		if o.Space == instlist.Constant {
			return constant
		}
		if o.Space == instlist.Implied {
			return memory
		}
		name, _, _ := strings.Cut(o.Text, ".")
		return foreignKinds[name]
	}
	switch o.Reg.File {
	case instlist.General, instlist.Uniform:
		return register
	case instlist.Predicate, instlist.UniformPredicate:
		return predicate
	case instlist.Barrier:
		return barrier
	}
	return 0
}

// role is one operand of a row.
type role struct {
	name    string
	kinds   kinds
	written bool
	// width gives the number of 32-bit words. Nil stands for one.
	width func(*context) int
	// marks are the -x, |x| and ~x that the operand may carry.
	marks instlist.Flags
	// suffixes are those that it may end in, without their dots.
	suffixes []string
	// omissible tells that the listing may leave it out.
	omissible bool
}

// roles are a row's operands, in order.
type roles []role

func dst(name string) role { return role{name: name, kinds: register, written: true} }

func dstPredicate(name string) role { return role{name: name, kinds: predicate, written: true} }

// src is a register, an immediate or a word of constant memory.
func src(name string) role { return role{name: name, kinds: number} }

// srcPredicate may be negated.
func srcPredicate(name string) role {
	return role{name: name, kinds: predicate, marks: instlist.Inverted}
}

// only narrows or changes what an operand may be.
func (r role) only(k kinds) role {
	r.kinds = k
	return r
}

// pair makes an operand 64 bits wide.
func (r role) pair() role { return r.words(func(*context) int { return 2 }) }

// words gives an operand a width that depends on the modifiers.
func (r role) words(width func(*context) int) role {
	r.width = width
	return r
}

// signed allows -x and ~x.
func (r role) signed() role {
	r.marks |= instlist.Negated | instlist.Inverted
	return r
}

// floating allows -x and |x|. Maxwell's listings show the negation of an immediate as x.NEG.
func (r role) floating() role {
	r.marks |= instlist.Negated | instlist.Absolute
	return r.suffixed("NEG")
}

func (r role) suffixed(suffixes ...string) role {
	r.suffixes = slices.Concat(r.suffixes, suffixes)
	return r
}

func (r role) optional() role {
	r.omissible = true
	return r
}

func (r *role) accepts(o *instlist.Operand) bool {
	const allMarks = instlist.Negated | instlist.Absolute | instlist.Inverted
	const teslaOnly = instlist.LowHalf | instlist.HighHalf | instlist.PostIncrement
	if r.kinds&kindOf(o) == 0 || o.Is(allMarks&^r.marks|teslaOnly) {
		return false
	}
	return o.Kind == instlist.Name || o.Space == instlist.Foreign || o.Text == "" ||
		slices.Contains(r.suffixes, o.Text[1:])
}

// maxRoles is the most operands that a row may have.
const maxRoles = 12

// bind gives each role its operand, or nil. Earlier roles are filled first.
func (rs roles) bind(args []instlist.Operand, bound []*instlist.Operand) bool {
	if len(rs) == 0 {
		return len(args) == 0
	}
	if len(args) > 0 && rs[0].accepts(&args[0]) && rs[1:].bind(args[1:], bound[1:]) {
		bound[0] = &args[0]
		return true
	}
	bound[0] = nil
	return rs[0].omissible && rs[1:].bind(args, bound[1:])
}
