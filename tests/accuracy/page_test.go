package accuracy

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

const accuracyData = "../../docs/accuracy.csv"

// table is figures from GPUs, beside the simulated ones. Its first row names the columns.
type table struct {
	columns []string
	rows    []row
}

type row map[string]string

func readTable(path string) table {
	records := must.Get(csv.NewReader(strings.NewReader(files.Read(path))).ReadAll())
	read := table{columns: records[0]}
	for _, record := range records[1:] {
		fields := row{}
		for i, column := range read.columns {
			fields[column] = record[i]
		}
		read.rows = append(read.rows, fields)
	}
	return read
}

func (t table) group(name string) (rows []row) {
	for _, row := range t.rows {
		if row["group"] == name {
			rows = append(rows, row)
		}
	}
	return rows
}

// percentError is that of a column against the hardware.
func (r row) percentError(column string) float64 {
	return 100 * (r.number(column)/r.number("hardware") - 1)
}

func (r row) number(column string) float64 { return must.Get(strconv.ParseFloat(r[column], 64)) }

// meanError leaves out the rows that have no figure in the column.
func meanError(rows []row, column string) float64 {
	var sum, count float64
	for _, row := range rows {
		if row[column] != "" {
			sum += math.Abs(row.percentError(column))
			count++
		}
	}
	return sum / count
}

// markdownRows are the lines of the manual's table for some columns.
func markdownRows(rows []row, columns ...string) (text string) {
	for _, row := range rows {
		text += fmt.Sprintf("| `%s` | %s |", row["name"], row["hardware"])
		for _, column := range columns {
			if row[column] == "" {
				text += " not run |"
			} else {
				text += fmt.Sprintf(" %s (%+.1f%%) |", row[column], row.percentError(column))
			}
		}
		text += "\n"
	}
	return text
}

func markdownMeans(rows []row, columns ...string) string {
	text := "| **Mean error** | |"
	for _, column := range columns {
		text += fmt.Sprintf(" **%.1f%%** |", meanError(rows, column))
	}
	return text + "\n"
}

// accuracyPlot draws each program's errors as bars.
func accuracyPlot(rows []row) string {
	const (
		width, zero, top    = 760, 340, 56
		bar, pitch          = 8, 34
		pixelsForPercent    = 3
		lowest, highest     = -40, 120
		gridStep, legendGap = 20, 150
	)
	series := []struct{ column, label, colour string }{
		{"accelsim", "Accel-Sim, published", "#999999"}, {"ptx", "run -ptx", "#e69f00"}, {"sass", "run", "#0072b2"},
	}
	bottom := top + pitch*len(rows)
	var svg strings.Builder
	element := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	element(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`,
		width, bottom+44)
	element(`<rect width="100%%" height="100%%" fill="white"/>`)
	for percent := lowest; percent <= highest; percent += gridStep {
		x := zero + percent*pixelsForPercent
		element(`<path d="M%d %dV%d" stroke="#dddddd"/>`, x, top-6, bottom)
		element(`<text x="%d" y="%d" text-anchor="middle">%d%%</text>`, x, bottom+16, percent)
	}
	element(`<text x="%d" y="%d" text-anchor="middle">Error in cycles against a V100</text>`, zero+100, bottom+36)
	for i, s := range series {
		x := zero + lowest*pixelsForPercent + i*legendGap
		element(`<rect x="%d" y="18" width="12" height="12" fill="%s"/>`, x, s.colour)
		element(`<text x="%d" y="28">%s</text>`, x+16, s.label)
	}
	for i, row := range rows {
		y := top + i*pitch
		element(`<text x="10" y="%d">%s</text>`, y+2*bar, row["name"])
		for j, s := range series {
			if row[s.column] == "" {
				continue
			}
			percent := row.percentError(s.column)
			if percent > highest {
				element(`<text x="%d" y="%d">%+.0f%%</text>`, zero+highest*pixelsForPercent+4, y+(j+1)*bar, percent)
			}
			length := min(percent, highest) * pixelsForPercent
			element(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`,
				zero+min(length, 0), y+j*bar, math.Abs(length), bar, s.colour)
		}
	}
	element(`<path d="M%d %dV%d" stroke="black"/>`, zero, top-6, bottom)
	element(`</svg>`)
	return svg.String()
}

func TestAccuracyPageShowsItsData(t *testing.T) {
	table := readTable(accuracyData)
	core, programs := table.group("core"), table.group("programs")
	expect.Golden(t, "../../docs/accuracy.svg", accuracyPlot(programs))
	expect.Contains(t, files.Read("../../docs/accuracy.md"),
		markdownRows(core, "sass")+markdownMeans(core, "sass"),
		markdownRows(table.group("beyond"), "sass"),
		markdownRows(programs, "accelsim", "ptx", "sass")+markdownMeans(programs, "accelsim", "ptx", "sass"))
}
