package i18n

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var verb = regexp.MustCompile(`%(?:\[(\d)\])?([a-z%])`)

// arguments returns the verb with which a format uses each of its arguments.
func arguments(format string) map[int]string {
	used, next := map[int]string{}, 1
	for _, m := range verb.FindAllStringSubmatch(format, -1) {
		if m[1] != "" {
			next, _ = strconv.Atoi(m[1])
		}
		if m[2] != "%" {
			used[next] = m[2]
			next++
		}
	}
	return used
}

func TestBothLanguagesTakeTheSameArguments(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	phrases := 0
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			literal, ok := node.(*ast.CompositeLit)
			if !ok {
				continue
			}
			if name, ok := literal.Type.(*ast.Ident); (!ok || name.Name != "Phrase") && (literal.Type != nil || path != "page.go") {
				continue
			}
			phrases++
			en, ja := types.ExprString(literal.Elts[0]), types.ExprString(literal.Elts[1])
			if !strings.ContainsFunc(ja, func(r rune) bool { return r >= 'ぁ' && r <= '鿿' }) {
				t.Errorf("%s: %s has no Japanese", path, en)
			}
			if !maps.Equal(arguments(en), arguments(ja)) {
				t.Errorf("%s: %s and %s take different arguments", path, en, ja)
			}
		}
	}
	if phrases == 0 {
		t.Error("found no phrases")
	}
}
