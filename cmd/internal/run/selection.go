package run

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/report"
)

// Selection picks launches by their number, their kernel and their NVTX ranges. The zero value picks all.
type Selection struct {
	// Kernels may match a kernel's mangled name, or its C++ name with or without the parameters.
	Kernels  *regexp.Regexp
	Ranges   *regexp.Regexp
	launches []span
	// firsts adds the first launch of each kernel to the list.
	firsts bool
}

type span struct{ first, last uint64 }

// AddLaunches reads a list such as "3,10-12,20-" or "first".
func (s *Selection) AddLaunches(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(item) == "first" {
			s.firsts = true
			continue
		}
		from, to, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 64)
		last, lastErr := strconv.ParseUint(to, 10, 64)
		if to == "" {
			last, lastErr = math.MaxUint64, nil
		}
		if firstErr != nil || lastErr != nil || first == 0 || last < first {
			return fmt.Errorf("%q is not a launch, a range of them or `first`; they count from 1, as in 3,10-12", item)
		}
		s.launches = append(s.launches, span{first, last})
	}
	return nil
}

// Restricts reports whether a launch could be left out.
func (s *Selection) Restricts() bool {
	return s.Kernels != nil || s.Ranges != nil || s.launches != nil || s.firsts
}

// IsInRange reports whether one of a launch's ranges matches, or none has to.
func (s *Selection) IsInRange(names []string) bool {
	return s.Ranges == nil || slices.ContainsFunc(names, s.Ranges.MatchString)
}

// SinglesOut reports whether a chosen launch was asked for by its kernel's name, or by its own number.
func (s *Selection) SinglesOut(launch uint64) bool {
	return s.Kernels != nil || slices.Contains(s.launches, span{launch, launch})
}

// Chooses reports whether a launch is both in the list and of a kernel that matches.
func (s *Selection) Chooses(launch uint64, kernel string, isFirst bool) bool {
	holds := func(r span) bool { return r.first <= launch && launch <= r.last }
	isListed := s.firsts && isFirst || slices.ContainsFunc(s.launches, holds)
	if (s.launches != nil || s.firsts) && !isListed {
		return false
	}
	if s.Kernels == nil {
		return true
	}
	names := []string{kernel, report.Demangled(kernel), report.ShortName(kernel)}
	return slices.ContainsFunc(names, s.Kernels.MatchString)
}
