package tree

import (
	"slices"
	"testing"

	"offuzz/prog"
)

func TestRelabel(t *testing.T) {
	s := &prog.Ident{Name: "s"}
	element := &prog.Convert{X: &prog.Index{X: &prog.Member{X: s, Name: "p"}, Indices: []prog.Expr{lit(0)}}}
	for name, c := range map[string]struct {
		printed []prog.Expr
		want    []string
	}{
		"an element":       {[]prog.Expr{element}, []string{"s.p"}},
		"a computed value": {[]prog.Expr{prog.Apply(s, prog.Add, lit(1))}, []string{"old"}},
		"two prints":       {[]prog.Expr{s, element}, []string{"old", "old"}},
	} {
		body := prog.Do()
		for _, value := range c.printed {
			body.Stmts = append(body.Stmts, &prog.Print{Label: "old", Values: []prog.Expr{value}})
		}
		var got []string
		p := Relabel(&prog.Program{Decls: []prog.Decl{&prog.Func{Name: prog.Entry, Body: body}}})
		for st := range all[*prog.Print](newView(p)) {
			got = append(got, st.Label)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
