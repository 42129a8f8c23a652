package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// format is the version of the directory's layout. A later program has to go on reading this one.
const format = 1

const (
	manifestName = "sweep.json"
	lockName     = "lock"
	pointsName   = "points"

	statsName  = "stats.json"
	outputName = "output.txt"
	inputsName = "inputs.sha256"
	// statusName has run's exit status. It is written last, so a point without it has not ended.
	statusName = "status"
)

// Sweep is a sweep's directory, as its sweep.json describes it.
type Sweep struct {
	Format           int      `json:"format"`
	Command          []string `json:"command"`
	WorkingDirectory string   `json:"working_directory"`
	Points           []Point  `json:"points"`
	// Inputs has the SHA-256 of each file that a point depends on.
	Inputs map[string]string `json:"inputs"`

	directory string
}

// Point is one combination of options.
type Point struct {
	// Folder is relative to the sweep's directory.
	Folder string `json:"folder"`
	// Settings are its values on the axes.
	Settings []Setting `json:"settings"`
	// Options are those of run, without the outputs.
	Options     []string          `json:"options"`
	Environment map[string]string `json:"environment"`

	// Only a plan's points have these.
	outputs []Setting
	inputs  map[string]string
}

// Setting is the value of a flag, or of one of the simulator's options.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Label tells a point from the others.
func (p Point) Label() string {
	if len(p.Settings) == 0 {
		return "the only point"
	}
	var parts []string
	for _, setting := range p.Settings {
		parts = append(parts, setting.Name+"="+setting.Value)
	}
	return strings.Join(parts, " ")
}

var errNoSweep = errors.New("is not a sweep's directory: it has no " + manifestName)

// Open reads a sweep's directory.
func Open(directory string) (*Sweep, error) {
	s := &Sweep{directory: directory}
	path := s.Path()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", directory, errNoSweep)
	}
	if err != nil {
		return nil, err
	}
	// The format is looked at first, since a later one's fields may have other types.
	err = json.Unmarshal(text, s)
	switch {
	case s.Format > format:
		return nil, fmt.Errorf("%s: has format %d, which needs a later version of this program", path, s.Format)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case s.Format < 1 || len(s.Points) == 0:
		return nil, fmt.Errorf("%s: does not describe a sweep", path)
	}
	for _, point := range s.Points {
		if !filepath.IsLocal(point.Folder) {
			return nil, fmt.Errorf("%s: the folder %q is not inside the sweep", path, point.Folder)
		}
	}
	return s, nil
}

// Path is the file that describes the sweep.
func (s *Sweep) Path() string { return filepath.Join(s.directory, manifestName) }

func (s *Sweep) path(point Point, name string) string {
	return filepath.Join(s.directory, point.Folder, name)
}

// StatsPath is where a point's figures are.
func (s *Sweep) StatsPath(point Point) string { return s.path(point, statsName) }

// Failure is nil if a point has run to its end with success. Otherwise it says what is wrong.
func (s *Sweep) Failure(point Point) error {
	text, err := os.ReadFile(s.path(point, statusName))
	status := strings.TrimSpace(string(text))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case status == "":
		return errors.New("it has not run to its end")
	case status != "0":
		return fmt.Errorf("it failed with status %s; see %s", status, s.path(point, outputName))
	}
	if stats, err := os.ReadFile(s.StatsPath(point)); err != nil || !json.Valid(stats) {
		return fmt.Errorf("it left no figures; see %s", s.path(point, outputName))
	}
	return nil
}
