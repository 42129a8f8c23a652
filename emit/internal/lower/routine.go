package lower

import (
	"slices"
	"strconv"
	"strings"
)

// Routine is PTXPlus that stands in for an instruction too long to expand in
// place. It has the registers $h0 to $h63, the first few for arguments and results.
type Routine struct {
	Name string
	// Body has one or more statements on a line and ends without retp. An @ at
	// the end of a word is replaced with the routine's name, to make labels unique.
	Body string
	// Build writes the body instead, if it is set. It may use temporaries, so
	// the caller's do not survive the call.
	Build func()
}

const routineRegisters = 64

// RoutineReg is the routine register $hN.
func RoutineReg(n int) Value { return Word("$h" + strconv.Itoa(n)) }

// RoutineVector is count routine registers from $hN on.
func RoutineVector(n, count int) Value {
	names := make([]string, count)
	for i := range names {
		names[i] = RoutineReg(n + i).text
	}
	return Word("{" + strings.Join(names, ",") + "}")
}

// Call runs a routine.
func (b *Builder) Call(routine *Routine) {
	if !slices.ContainsFunc(b.Routines, func(r *Routine) bool { return r.Name == routine.Name }) {
		b.Routines = append(b.Routines, routine)
	}
	b.emulates = b.emulates || !b.Rare
	b.BranchOver()
	b.Do("callp", Word("l_"+routine.Name))
}

// BuildRoutines writes the bodies of the routines that have a Build. It has to
// precede Listing.Declare.
func (b *Builder) BuildRoutines() {
	for _, routine := range b.Routines {
		if routine.Build != nil {
			routine.Body = string(b.Extra(routine.Build).Text)
		}
	}
}

// Scope runs build and then frees the temporaries that it took.
func (b *Builder) Scope(build func()) {
	mark := b.temps
	build()
	b.temps = mark
}

func (b *Builder) routineRegisters() int {
	if len(b.Routines) == 0 {
		return 0
	}
	return routineRegisters
}

func (r *Routine) text() []byte {
	out := []byte("\tl_" + r.Name + ":\n")
	body := strings.NewReplacer("@:", "_"+r.Name+":", "@;", "_"+r.Name+";").Replace(r.Body)
	for line := range strings.Lines(body + "\nretp;") {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitAfterSeq(line, ";") {
			if statement = strings.TrimSpace(statement); statement != "" {
				out = append(append(append(out, '\t'), statement...), '\n')
			}
		}
	}
	return out
}
