package main

import (
	"fmt"
	"strings"
)

// table is api.tsv, whose opening comment explains the columns.
type table struct {
	advice    map[string]string
	functions []function
	errors    []cudaError
}

type function struct{ name, how, target, arguments, stream, since string }

type cudaError struct{ code, runtimeName, driverName, text string }

// forwarders names the macro of cuda/api/synonyms.h or cuda/driver/driver.h for each kind of function that has one.
var forwarders = map[string]string{"synonym": "SYNONYM", "driver": "DRIVER", "in_context": "DRIVER_IN_CONTEXT"}

func readTable(text string) (*table, error) {
	t := &table{advice: map[string]string{"": ""}}
	named := map[string]bool{}
	for number, line := range strings.Split(text, "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		columns := strings.Split(line, "\t")
		for i, column := range columns {
			if column == "-" {
				columns[i] = ""
			}
		}
		switch kind := columns[0]; {
		case kind == "advice" && len(columns) == 3:
			t.advice[columns[1]] = columns[2]
		case kind == "error" && len(columns) == 5:
			t.errors = append(t.errors, cudaError{columns[1], columns[2], columns[3], columns[4]})
		case kind == "function" && len(columns) == 7 && !named[columns[1]]:
			f := function{columns[1], columns[2], columns[3], columns[4], columns[5], columns[6]}
			if !t.accepts(f) {
				return nil, fmt.Errorf("line %d: the columns of %s do not go together", number+1, f.name)
			}
			named[f.name] = true
			t.functions = append(t.functions, f)
		default:
			return nil, fmt.Errorf("line %d: expected an advice, an error or a new function, with all its columns",
				number+1)
		}
	}
	return t, nil
}

func (t *table) accepts(f function) bool {
	switch f.how {
	case "written", "private":
		return f.target == "" && (f.stream == "" || f.arguments != "")
	case "missing":
		_, known := t.advice[f.target]
		return known
	}
	return forwarders[f.how] != "" && f.target != "" && f.arguments != ""
}
