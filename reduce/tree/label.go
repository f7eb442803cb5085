package tree

import (
	"slices"

	"offuzz/prog"
)

// Relabel names the output of a reduced program after the variable that it now prints: the label that it began with may
// speak of members and sums that are gone. A program that prints in several places, or prints a computed value, stays as it is.
func Relabel(p *prog.Program) *prog.Program {
	v := newView(p)
	prints := slices.Collect(all[*prog.Print](v))
	if len(prints) != 1 || len(prints[0].Values) != 1 {
		return p
	}
	label := designated(prints[0].Values[0])
	if label == "" {
		return p
	}
	s := v.script()
	set(s, prints[0], func(now *prog.Print) { now.Label = label })
	return s.result()
}

// designated returns the variable and members that e names, as in "s.next.p", or "" if e computes a value.
func designated(e prog.Expr) string {
	switch e := e.(type) {
	case *prog.Ident:
		return e.Name
	case *prog.Member:
		if whole := designated(e.X); whole != "" {
			return whole + "." + e.Name
		}
	case *prog.Index:
		return designated(e.X)
	case *prog.Deref:
		return designated(e.X)
	case *prog.Convert:
		return designated(e.X)
	}
	return ""
}
