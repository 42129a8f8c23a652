package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Commands gives a line for a POSIX shell for each point. A line runs nothing if the point's inputs have changed.
func (p *Plan) Commands() ([]string, error) {
	var lines []string
	for _, point := range p.Points {
		var q quoter
		var run []string
		for _, name := range slices.Sorted(maps.Keys(point.Environment)) {
			run = append(run, name+"="+q.words(point.Environment[name]))
		}
		run = append(run, q.words(p.tool, "run"), q.words(p.arguments(point)...))
		status := q.words(p.path(point, statusName))
		// The parentheses let lines follow each other in one script.
		lines = append(lines, fmt.Sprintf(
			"(cd %s && sha256sum --quiet -c %s && rm -f %s %s || exit; %s </dev/null >%s 2>&1; "+
				"s=$?; echo $s >%s; exit $s)",
			q.words(p.WorkingDirectory), q.words(p.path(point, inputsName)), status, q.words(p.StatsPath(point)),
			strings.Join(run, " "), q.words(p.path(point, outputName)), status))
		if q.err != nil {
			return nil, q.err
		}
	}
	return lines, nil
}

// quoter keeps its first error.
type quoter struct{ err error }

func (q *quoter) words(words ...string) string {
	var quoted []string
	for _, word := range words {
		text, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil && q.err == nil {
			q.err = fmt.Errorf("%q cannot be written on one line for a shell; put it in a script", word)
		}
		quoted = append(quoted, text)
	}
	return strings.Join(quoted, " ")
}
