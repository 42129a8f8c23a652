package compare

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/cmd/internal/sweep"
)

// WriteCSV writes a row for each run's total, and one for each of its kernels. What is not known is left empty.
func (c *Comparison) WriteCSV(w io.Writer) error {
	axes, counters := c.csvColumns()
	header := []string{"run", "label", "gpu", "scope", "kernel", "symbol",
		"launches", "cycles", "cycles_low", "cycles_high", "microseconds",
		"speed_up", "speed_up_low", "speed_up_high", "speed_up_from", "estimated", "doubtful", "notes"}
	for _, axis := range axes {
		header = append(header, "axis_"+axis)
	}
	rows := [][]string{append(header, counters...)}
	for i, r := range c.results {
		add := func(scope, symbol string, of cell) {
			rows = append(rows, slices.Concat(
				[]string{strconv.Itoa(i + 1), asText(r.Label), asText(r.stats.gpu())},
				[]string{scope, asText(report.Demangled(symbol)), asText(symbol)},
				of.timeFields(), of.speedUpFields(),
				[]string{asText(strings.Join(slices.Concat(of.notes, r.doubts), "; "))},
				axisFields(r.settings, axes), of.counterFields(counters)))
		}
		add("total", "", r.total)
		for _, name := range c.kernels {
			if kernel, found := r.kernels[name]; found {
				add("kernel", name, kernel)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (c *Comparison) csvColumns() (axes, counters []string) {
	all := map[string]float64{}
	for _, r := range c.results {
		for _, setting := range r.settings {
			if !slices.Contains(axes, setting.Name) {
				axes = append(axes, setting.Name)
			}
		}
		if r.total.figures != nil {
			maps.Copy(all, r.total.counters)
		}
	}
	return axes, slices.Sorted(maps.Keys(all))
}

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(text string) string {
	if strings.IndexAny(strings.TrimLeftFunc(text, unicode.IsSpace), "=+-@") == 0 ||
		strings.IndexAny(text, "\t\r\n") == 0 {
		return "'" + text
	}
	return text
}

func (c cell) timeFields() []string {
	if c.figures == nil {
		return make([]string, 5)
	}
	var low, high, time string
	if c.estimated && !c.unbounded {
		low, high = number(c.cycles.low), number(c.cycles.high)
	}
	if !c.cyclesOnly {
		time = number(c.microseconds.value)
	}
	return []string{strconv.Itoa(c.launches), number(c.cycles.value), low, high, time}
}

func (c cell) speedUpFields() []string {
	s := c.speedUp
	estimated := strconv.FormatBool(c.figures != nil && c.estimated || s != nil && s.estimated)
	if s == nil {
		return []string{"", "", "", "", estimated, ""}
	}
	ratio := func(value float64) string { return strconv.FormatFloat(value, 'f', 6, 64) }
	low, high, unit := "", "", "cycles"
	if s.bounded {
		low, high = ratio(s.low), ratio(s.high)
	}
	if s.inTime {
		unit = "microseconds"
	}
	return []string{ratio(s.value), low, high, unit, estimated, strconv.FormatBool(s.doubtful)}
}

func axisFields(settings []sweep.Setting, axes []string) []string {
	fields := make([]string, len(axes))
	for _, setting := range settings {
		value := setting.Value
		// A negative number is no formula, and has to stay a number to be plotted.
		if _, err := strconv.ParseInt(value, 10, 64); err != nil {
			value = asText(value)
		}
		fields[slices.Index(axes, setting.Name)] = value
	}
	return fields
}

func (c cell) counterFields(names []string) []string {
	fields := make([]string, len(names))
	if c.figures == nil {
		return fields
	}
	for i, name := range names {
		if value, found := c.counters[name]; found {
			fields[i] = number(value)
		}
	}
	return fields
}
