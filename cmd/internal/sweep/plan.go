package sweep

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
)

// Request is a sweep as the user has asked for it.
type Request struct {
	Options
	Directory string
	// Tool is the program whose `run` is called.
	Tool    string
	Command []string
	// Program is the file that the command's first word stands for.
	Program string
	// Check refuses arguments that `run` would refuse.
	Check func(arguments []string) error
}

// Plan is a sweep whose points are worked out. Making one writes nothing.
type Plan struct {
	Sweep
	tool    string
	digests *digests
}

// NewPlan reads all that the points depend on.
func NewPlan(request Request) (*Plan, error) {
	combinations, err := request.combinations()
	if err != nil {
		return nil, err
	}
	working, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Plan{tool: request.Tool, digests: &digests{known: map[string]digest{}}}
	p.Sweep = Sweep{Format: format, Command: request.Command, WorkingDirectory: working, Inputs: map[string]string{}}
	p.directory = from(working, request.Directory)
	shared := &inputs{working: working, sweep: p.directory, paths: map[string]bool{}, named: map[optionsFile][]string{}}
	if err := shared.addCommand(request); err != nil {
		return nil, err
	}
	for _, values := range combinations {
		point, err := p.newPoint(request.options, values, shared.clone())
		if err != nil {
			return nil, err
		}
		if err := request.Check(p.arguments(point)); err != nil {
			return nil, err
		}
		twin := slices.IndexFunc(p.Points, func(other Point) bool { return other.Folder == point.Folder })
		if twin >= 0 {
			return nil, fmt.Errorf("%s and %s are the same point", p.Points[twin].Label(), point.Label())
		}
		p.Points = append(p.Points, point)
	}
	return p, nil
}

func (p *Plan) newPoint(options []option, values []string, read *inputs) (Point, error) {
	point := Point{Settings: []Setting{}, Options: []string{}, Environment: inherited(), inputs: map[string]string{}}
	chosen := map[string]string{}
	for i, option := range options {
		value := values[i]
		chosen[option.flag] = value
		if len(option.values) > 1 {
			point.Settings = append(point.Settings, Setting{option.name, value})
		}
		switch {
		case roleOf(option.flag) == written:
			point.outputs = append(point.outputs, Setting{option.flag, value})
		case option.flag != simulatorFlag:
			point.Options = append(point.Options, option.arguments(value)...)
			if err := read.addOption(option, value); err != nil {
				return point, err
			}
		}
	}
	simulator, err := findSimulator(chosen[simulatorFlag])
	if err != nil {
		return point, err
	}
	if simulator != nil {
		maps.Copy(point.Environment, simulator.Environment())
	}
	if err := read.addSimulator(simulator, chosen["config"]); err != nil {
		return point, err
	}
	for path := range read.paths {
		if point.inputs[path], err = p.digests.of(path); err != nil {
			return point, err
		}
	}
	maps.Copy(p.Inputs, point.inputs)
	// Maps are printed in the order of their keys.
	identity := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q",
		p.WorkingDirectory, p.Command, point.Options, point.outputs, point.Environment, point.inputs))
	point.Folder = fmt.Sprintf("%s/%x", pointsName, identity[:8])
	return point, nil
}

// findSimulator gives nil if there is none, which a functional run does not mind and a timed one reports.
func findSimulator(directory string) (*gpgpusim.Simulator, error) {
	if directory == "" {
		simulator, _ := gpgpusim.Find()
		return simulator, nil
	}
	simulator, err := gpgpusim.At(directory)
	if err != nil {
		return nil, fmt.Errorf("-simulator %s: %w", directory, err)
	}
	return simulator, nil
}

// inherited are the variables that decide what code a run executes, and how.
func inherited() map[string]string {
	variables := map[string]string{}
	for _, name := range []string{"CUDA_INSTALL_PATH", "CUDA_LAUNCH_BLOCKING", "LD_LIBRARY_PATH", "LD_PRELOAD"} {
		if value := os.Getenv(name); value != "" {
			variables[name] = value
		}
	}
	return variables
}

// arguments are those that follow `run`.
func (p *Plan) arguments(point Point) []string {
	arguments := []string{"-stats", p.StatsPath(point), "-files", p.path(point, "")}
	for _, output := range point.outputs {
		arguments = append(arguments, "-"+output.Name, p.path(point, output.Value))
	}
	return slices.Concat(arguments, point.Options, []string{"--"}, p.Command)
}

// from resolves a path that may be relative.
func from(directory, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(directory, path)
}
