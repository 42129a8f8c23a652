//go:build simulator

package accuracy

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"cuobjdump_to_ptxplus/tests/internal/must"
)

// cyclesPlot draws simulated against real cycles, between the lines of an error of 25%.
func cyclesPlot(gpu string, results []kernelResult) string {
	const least, most, side = 2e3, 4e5, 3.2 * vg.Inch
	figure := plot.New()
	figure.Title.Text, figure.X.Label.Text, figure.Y.Label.Text = gpu, "Cycles on hardware", "Simulated cycles"
	for _, factor := range []float64{0.75, 1, 1.25} {
		line := must.Get(plotter.NewLine(plotter.XYs{{X: least, Y: factor * least}, {X: most, Y: factor * most}}))
		line.Color = color.Gray{Y: 160}
		if factor != 1 {
			line.Dashes = []vg.Length{2, 2}
		}
		figure.Add(line)
	}
	var points plotter.XYs
	for _, k := range results {
		points = append(points, plotter.XY{X: k.hardware.number("cycles"), Y: float64(k.simulated.Cycles)})
	}
	scatter := must.Get(plotter.NewScatter(points))
	scatter.GlyphStyle = draw.GlyphStyle{
		Color:  color.RGBA{G: 0x72, B: 0xb2, A: 0xff},
		Radius: 1.5,
		Shape:  draw.CircleGlyph{},
	}
	figure.Add(scatter)
	ticks := plot.ConstantTicks{
		{
			Value: 3e3,
			Label: "3,000",
		}, {Value: 1e4, Label: "10,000"}, {Value: 3e4, Label: "30,000"}, {Value: 1e5, Label: "100,000"},
	}
	for _, axis := range []*plot.Axis{&figure.X, &figure.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, ticks
	}
	var svg strings.Builder
	must.Get(must.Get(figure.WriterTo(side, side, "svg")).WriteTo(&svg))
	return svg.String()
}
