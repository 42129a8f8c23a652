package compare

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

// csvOf gives each row's fields by their headings.
func csvOf(t *testing.T, c *Comparison) (rows []map[string]string) {
	var text strings.Builder
	check(t, c.WriteCSV(&text))
	records, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	check(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, heading := range records[0] {
			row[heading] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// svgOf gives the plot's texts, each on a line, and the outlines of its paths.
func svgOf(t *testing.T, c *Comparison) (texts string, paths []string) {
	var svg strings.Builder
	check(t, c.WriteSVG(&svg))
	decoder := xml.NewDecoder(strings.NewReader(svg.String()))
	texts = "\n"
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts, paths
		}
		check(t, err)
		element, isElement := token.(xml.StartElement)
		if !isElement || element.Name.Local == "svg" || element.Name.Local == "g" {
			continue
		}
		var leaf struct {
			Text    string `xml:",chardata"`
			Outline string `xml:"d,attr"`
		}
		check(t, decoder.DecodeElement(&leaf, &element))
		switch element.Name.Local {
		case "text":
			texts += leaf.Text + "\n"
		case "path":
			paths = append(paths, leaf.Outline)
		default:
			t.Errorf("the plot has an element %s", element.Name.Local)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for _, c := range []struct{ json, field, drawn string }{
		{`=1+1`, `'=1+1`, `=1+1`},
		{`@SUM(A1)`, `'@SUM(A1)`, `@SUM(A1)`},
		{` -2+3`, `' -2+3`, ` -2+3`},
		{`\t+x`, "'\t+x", ` +x`},
		{`a,\"b\"\nc`, "a,\"b\"\nc", `a,"b"?c`},
		{`</text><b>&amp;]]>`, `</text><b>&amp;]]>`, `</text><b>&amp;]]>`},
		{`$x_1$ \\frac %s`, `$x_1$ \frac %s`, `$x_1$ \frac %s`},
		{`\u001b[2J核`, "\x1b[2J核", `?[2J核`},
		{`_Z1fILi0EEvv`, `void f<0>()`, `f<0>`},
	} {
		run := file("", `{"launches": 1, "cycles": 5, "name": "`+c.json+`"}`, kernel("g", 1, ""))
		comparison, err := compared(t, run, run)
		check(t, err)
		expect.Result(t, c.json, c.field, csvOf(t, comparison)[1]["kernel"], nil)
		texts, _ := svgOf(t, comparison)
		contains(t, texts, "\n"+c.drawn+"\n")
		contains(t, textOf(t, comparison, 0), "\n"+strings.TrimSpace(c.drawn)+"\n")
	}
}

func estimated(t *testing.T) *Comparison {
	c, err := compared(t, file("", kernel("f", 600, "")), file("",
		kernel("f", 300, `, "estimated": true, "cycles_interval": [200, 400], "counters": {"=x": -3}`)))
	check(t, err)
	return c
}

func TestCSVFigures(t *testing.T) {
	row := csvOf(t, estimated(t))[3]
	for heading, want := range map[string]string{
		"run": "2", "label": "b", "scope": "kernel", "cycles": "300", "cycles_low": "200", "cycles_high": "400",
		"microseconds": "", "speed_up": "2.000000", "speed_up_low": "1.500000", "speed_up_high": "3.000000",
		"speed_up_from": "cycles", "estimated": "true", "doubtful": "false", "counter_=x": "-3",
	} {
		expect.Result(t, heading, want, row[heading], nil)
	}
}

func TestBarsAreToScale(t *testing.T) {
	texts, paths := svgOf(t, estimated(t))
	contains(t, texts, "\n~2.000\n", "estimated from a sample")
	var zero float64
	var bars []float64
	var levels [][2]float64
	for _, path := range paths {
		var x, y [3]float64
		read, _ := fmt.Sscanf(path, "M%g,%gL%g,%gL%g,%g", &x[0], &y[0], &x[1], &y[1], &x[2], &y[2])
		if read == 6 && strings.HasSuffix(path, "Z") {
			zero, bars = x[0], append(bars, x[2]-x[0])
		} else if read == 4 && y[0] == y[1] {
			levels = append(levels, [2]float64{x[0], x[1]})
		}
	}
	near := func(length, speedUp float64) bool { return math.Abs(length/bars[0]-speedUp) < 0.01 }
	if len(bars) != 2 || !near(bars[1], 2) {
		t.Fatalf("the bars are %v long", bars)
	}
	for _, line := range levels {
		if near(line[0]-zero, 1.5) && near(line[1]-zero, 3) {
			return
		}
	}
	t.Errorf("no error bar runs from 1.5 to 3 among %v", levels)
}

func TestPlotOfManyKernels(t *testing.T) {
	var kernels []string
	for i := 1; i <= 8; i++ {
		kernels = append(kernels, kernel(fmt.Sprint("k", i), i, ""))
	}
	c, err := compared(t, file("", kernels...), file("", kernels...))
	check(t, err)
	texts, _ := svgOf(t, c)
	contains(t, texts, "\nAll kernels\n", "\nk8\n", "\nk3\n", "The longest 6 of 8 kernels")
	expect.Result(t, "k2 is drawn", "false", strings.Contains(texts, "k2"), nil)
}
