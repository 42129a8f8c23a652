package compare

import (
	"image/color"
	"io"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Lengths are in points. With short labels, the plot fills one column of a two-column paper.
const (
	columnWidth vg.Length = 240
	leastScale  vg.Length = 150
	rowHeight   vg.Length = 12
	barHeight   vg.Length = 8.5
	fontSize    vg.Length = 8
	lineWidth   vg.Length = 0.5
	margin      vg.Length = 3
)

// WriteSVG draws the speed-ups. Its text stays text.
func (c *Comparison) WriteSVG(w io.Writer) error {
	ch := c.chart()
	d := newDrawing(ch)
	for _, g := range ch.groups {
		if err := d.addGroup(g, ch.labels); err != nil {
			return err
		}
	}
	d.Y.Tick.Marker = d.ticks
	d.Y.Min, d.Y.Max = d.y+0.25, 0.25
	// The figure beside the longest bar needs room too.
	d.X.Min, d.X.Max = 0, d.longest*1.25
	var labels vg.Length
	for _, tick := range d.ticks {
		labels = max(labels, d.Y.Tick.Label.Width(tick.Label))
	}
	scale := max(leastScale, d.widestTitle, d.X.Label.TextStyle.Width(d.X.Label.Text))
	width := max(columnWidth, labels+scale+6*margin)
	height := vg.Length(-d.y)*rowHeight + d.X.Label.TextStyle.Height(d.X.Label.Text) + 2*rowHeight
	canvas := vgsvg.New(width, height)
	d.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// The library names one font. These others have its widths, and are on the hosts that lack it.
	const family = `style="font-family:Liberation Sans`
	_, err := io.WriteString(w, strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif"))
	return err
}

// drawing fills a plot with rows, from y = 0 downwards.
type drawing struct {
	*plot.Plot
	plain, bold text.Style
	ticks       plot.ConstantTicks
	y, longest  float64
	widestTitle vg.Length
}

func newDrawing(ch chart) *drawing {
	d := &drawing{Plot: plot.New(), longest: 1}
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize}
	d.plain = text.Style{Color: color.Black, Font: face, YAlign: draw.YCenter, Handler: d.TextHandler}
	d.bold = d.plain
	d.bold.Font.Weight = xfont.WeightBold
	d.BackgroundColor = nil
	d.X.Label.Text = strings.Join(ch.caption, "\n")
	d.X.Label.TextStyle.Font, d.X.Tick.Label.Font, d.Y.Tick.Label.Font = face, face, face
	d.X.Label.Padding, d.X.Padding, d.Y.Padding = margin, 0, 0
	d.X.Tick.Length, d.Y.Tick.Length, d.Y.Width = margin, 0, 0
	if ch.heading != "" {
		d.ticks = append(d.ticks, plot.Tick{Value: -0.25, Label: ch.heading})
	}
	d.y = -0.25
	return d
}

func (d *drawing) addGroup(g group, labels []string) error {
	d.widestTitle = max(d.widestTitle, d.bold.Width(g.title))
	if err := d.addText(0, g.title, d.bold); err != nil {
		return err
	}
	top := d.y - 0.5
	for i, bar := range g.bars {
		d.y--
		d.ticks = append(d.ticks, plot.Tick{Value: d.y, Label: labels[i]})
		if err := d.addBar(bar, i == 0); err != nil {
			return err
		}
	}
	parity, err := plotter.NewLine(plotter.XYs{{X: 1, Y: top}, {X: 1, Y: d.y - 0.5}})
	if err != nil {
		return err
	}
	parity.Color, parity.Width, parity.Dashes = color.Gray{Y: 110}, lineWidth, []vg.Length{1.5, 1.5}
	d.Add(parity)
	d.y -= 1.25
	return nil
}

// addBar uses shades that stay apart in grey.
func (d *drawing) addBar(s *speedUp, isBaseline bool) error {
	if s == nil {
		return d.addText(0, "not compared", d.plain)
	}
	bar, err := plotter.NewBarChart(plotter.Values{s.value}, barHeight)
	if err != nil {
		return err
	}
	bar.Horizontal, bar.XMin, bar.LineStyle.Width = true, d.y, lineWidth
	switch {
	case isBaseline:
		bar.Color = color.Gray{Y: 230}
	case s.estimated:
		bar.Color = color.RGBA{R: 158, G: 202, B: 225, A: 255}
	default:
		bar.Color = color.RGBA{R: 49, G: 130, B: 189, A: 255}
	}
	d.Add(bar)
	end := s.value
	if s.bounded {
		end = s.high
		bounds, err := plotter.NewXErrorBars(struct {
			plotter.XYs
			plotter.XErrors
		}{plotter.XYs{{X: s.value, Y: d.y}}, plotter.XErrors{{Low: s.value - s.low, High: s.high - s.value}}})
		if err != nil {
			return err
		}
		bounds.Width, bounds.CapWidth = 1.5*lineWidth, barHeight/2
		d.Add(bounds)
	}
	d.longest = max(d.longest, end)
	// The line at 1 must not run through the figure.
	return d.addText(max(end, 1), s.String(), d.plain)
}

func (d *drawing) addText(x float64, words string, style text.Style) error {
	label, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: x, Y: d.y}}, Labels: []string{words}})
	if err != nil {
		return err
	}
	// The library centres a line with its descenders, which figures do not have.
	label.TextStyle[0], label.Offset = style, vg.Point{X: margin, Y: fontSize / 5}
	d.Add(label)
	return nil
}
