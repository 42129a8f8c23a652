package compare

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"cuobjdump_to_ptxplus/lexer/source"
)

// WriteText writes the speed-ups, the counters and stalls that moved most, and the notes.
func (c *Comparison) WriteText(w io.Writer, mostMoves int) error {
	var text strings.Builder
	c.writeSpeedUps(&text, "", func(r result) cell { return r.total })
	if len(c.kernels) > 1 {
		for _, name := range c.kernels {
			c.writeSpeedUps(&text, c.titles[name], func(r result) cell { return r.kernels[name] })
		}
	}
	c.writeMoves(&text, mostMoves)
	c.writeNotes(&text)
	_, err := io.WriteString(w, text.String())
	return err
}

func newTable(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
}

// writeRow leaves the last column, which has the user's text, as wide as it is.
func writeRow(table io.Writer, columns []string, last string) {
	fmt.Fprintf(table, "%s\t  %s\n", strings.Join(columns, "\t"), source.Printable(last))
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (c *Comparison) writeSpeedUps(w io.Writer, title string, of func(result) cell) {
	if title != "" {
		fmt.Fprintf(w, "\n%s\n", source.Printable(title))
	}
	hasTime := slices.ContainsFunc(c.results, func(r result) bool { return of(r).figures != nil && !of(r).cyclesOnly })
	hasBounds := slices.ContainsFunc(c.results, func(r result) bool {
		return of(r).speedUp != nil && of(r).speedUp.bounded
	})
	table := newTable(w)
	row := func(run, launches, cycles, time, speedUp, bounds, label string) {
		columns := []string{run, launches, cycles}
		if hasTime {
			columns = append(columns, time)
		}
		columns = append(columns, speedUp)
		if hasBounds {
			columns = append(columns, bounds)
		}
		writeRow(table, columns, label)
	}
	row("run", "launches", "cycles", "microseconds", "speed-up", "between", "of")
	for i, r := range c.results {
		launches, cycles, time, bounds := "-", "-", "-", "-"
		f, s := of(r).figures, of(r).speedUp
		if f != nil {
			mark := ""
			if f.estimated {
				mark = "~"
			}
			launches, cycles = strconv.Itoa(f.launches), fmt.Sprintf("%s%.0f", mark, f.cycles.value)
			if !f.cyclesOnly {
				time = fmt.Sprintf("%s%.2f", mark, f.microseconds.value)
			}
		}
		if s != nil && s.bounded {
			bounds = fmt.Sprintf("%.3f-%.3f", s.low, s.high)
		}
		row(strconv.Itoa(i+1), launches, cycles, time, s.String(), bounds, r.title())
	}
	table.Flush()
}

// title adds the GPU's name to a label that lacks it.
func (r *Run) title() string {
	if gpu := r.stats.gpu(); r.settings == nil && !strings.Contains(r.Label, gpu) {
		return r.Label + " (" + gpu + ")"
	}
	return r.Label
}

func (c *Comparison) writeMoves(w io.Writer, most int) {
	table := newTable(w)
	headed := false
	for i, r := range c.results {
		for _, m := range r.moves(&c.results[0].stats, most) {
			if !headed {
				fmt.Fprintln(w)
				writeRow(table, []string{"run", "baseline", "this run", "change"}, "moved most")
				headed = true
			}
			change := m.change()
			if r.before.estimated || r.after.estimated {
				change = "~" + change
			}
			writeRow(table, []string{strconv.Itoa(i + 1), number(m.before), number(m.after), change}, m.name)
		}
	}
	table.Flush()
}

func (c *Comparison) writeNotes(w io.Writer) {
	// A note that holds for many runs is written once.
	var notes []string
	runs := map[string][]string{}
	estimated := false
	for i, r := range c.results {
		own := slices.Concat(r.total.notes, r.doubts, r.stats.Notices)
		for _, name := range c.kernels {
			for _, note := range r.kernels[name].notes {
				own = append(own, c.titles[name]+": "+note)
			}
		}
		for _, note := range own {
			if runs[note] == nil {
				notes = append(notes, note)
			}
			runs[note] = append(runs[note], strconv.Itoa(i+1))
		}
		estimated = estimated || r.total.figures != nil && r.total.estimated
	}
	if len(notes) > 0 || estimated {
		fmt.Fprintln(w)
	}
	for _, note := range notes {
		fmt.Fprintf(w, "run %s: %s\n", strings.Join(runs[note], ", "), source.Printable(note))
	}
	if estimated {
		fmt.Fprintln(w, "~ marks what is estimated from a sample")
	}
}
