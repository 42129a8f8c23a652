package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

// tabulate makes the states of a golex automaton look their next byte up in a
// table. golex compares it with one range after another, and the processor
// cannot predict which range a hexadecimal digit or a letter is in.
func tabulate(code []byte, prefix string) ([]byte, error) {
	const fewComparisons = 4
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", code, 0)
	if err != nil {
		return nil, err
	}
	offset := func(pos token.Pos) int { return positions.Position(pos).Offset }
	var out bytes.Buffer
	var tables [][256]byte
	copied := 0
	replace := func(from, to token.Pos, format string, args ...any) {
		out.Write(code[copied:offset(from)])
		fmt.Fprintf(&out, format, args...)
		copied = offset(to)
	}
	for node := range ast.Preorder(file) {
		state, isSwitch := node.(*ast.SwitchStmt)
		if !isSwitch || state.Tag != nil {
			continue
		}
		var conditions []ast.Expr
		comparisons := 0
		for _, clause := range state.Body.List {
			for _, condition := range clause.(*ast.CaseClause).List {
				conditions = append(conditions, condition)
				comparisons += bytes.Count(code[offset(condition.Pos()):offset(condition.End())], []byte("c "))
			}
		}
		if comparisons <= fewComparisons {
			continue
		}
		var table [256]byte
		for c := range table {
			table[c] = byte(1 + slices.IndexFunc(conditions, func(e ast.Expr) bool { return holds(e, rune(c)) }))
		}
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
		replace(state.Body.Lbrace, state.Body.Lbrace, "%sCases%d[c] ", prefix, slices.Index(tables, table))
		for i, condition := range conditions {
			replace(condition.Pos(), condition.End(), "%d", i+1)
		}
	}
	out.Write(code[copied:])
	for i, table := range tables {
		fmt.Fprintf(&out, "\nconst %sCases%d = %q\n", prefix, i, table)
	}
	return out.Bytes(), nil
}

// holds evaluates one of golex's conditions on the byte c.
func holds(condition ast.Expr, c rune) bool {
	e := condition.(*ast.BinaryExpr)
	switch e.Op {
	case token.LOR:
		return holds(e.X, c) || holds(e.Y, c)
	case token.LAND:
		return holds(e.X, c) && holds(e.Y, c)
	}
	bound, _, _, err := strconv.UnquoteChar(e.Y.(*ast.BasicLit).Value[1:], '\'')
	switch {
	case err != nil:
	case e.Op == token.EQL:
		return c == bound
	case e.Op == token.GEQ:
		return c >= bound
	case e.Op == token.LEQ:
		return c <= bound
	}
	panic("golex wrote a condition of an unknown form")
}
