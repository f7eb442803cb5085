package tree

import (
	"slices"
	"testing"

	"offuzz/gen"
	"offuzz/prog"
	"offuzz/prog/dialect"
	"offuzz/prog/directive"
	"offuzz/prog/interp"
	"offuzz/reduce"
	"offuzz/reduce/control"
)

func controlOf(p *prog.Program, edit reduce.Edit) (reduce.Control[*prog.Program], bool) {
	all := Controls(p)
	i := slices.IndexFunc(all, func(c reduce.Control[*prog.Program]) bool { return c.Edit == edit })
	if i < 0 {
		return reduce.Control[*prog.Program]{}, false
	}
	return all[i], true
}

func TestEachFeatureHasItsControl(t *testing.T) {
	const seeds = 6
	for _, c := range []struct {
		edit       reduce.Edit
		dialect    dialect.Dialect
		with       gen.Feature
		workaround bool
	}{
		{control.ParentFirst, cOpenMP, "pointee-first", true},
		{control.EmbedMember, cOpenMP, "pointer-member", true},
		{control.EmbedMember, fortranOpenACC, "allocatable-component", true},
		{control.NoAllocatable, fortranOpenMP, "private-allocatable", true},
		{control.FixedSize, cxxOpenMP, "runtime-section-reduction", true},
		{control.Atomic, cxxOpenMP, "runtime-section-reduction", true},
		{control.Combine, cxxOpenMP, "split-construct", true},
		{control.Operator, cOpenACC, "logical-reduction", false},
		{control.Type, cOpenACC, "int8", false},
		{control.Extent, cOpenACC, "warp-extent", false},
		{control.CollapseOff, cOpenACC, "collapse", true},
		{control.Loops, fortranOpenACC, "where", true},
		{control.Loops, fortranOpenMP, "forall", true},
		{control.IndexLoop, cOpenMP, "pointer-loop", true},
		{control.LocalCopy, cxxOpenMP, "member-reduction", true},
		{control.Inline, fortranOpenMP, "device-function", true},
		{control.OneFile, cOpenACC, "second-file", true},
		{control.Contiguous, cOpenMP, "strided-update", false},
		{control.NoLink, fortranOpenMP, "declare-link", true},
		{control.NoLink, cOpenACC, "declare-link", true},
		{control.NoMapper, cOpenMP, "mapper", true},
		{control.NDRange, sycl, "range-2d", true},
		{control.USM, sycl, "buffer", true},
		{control.NearbySize, sycl, "rounded-range", false},
	} {
		t.Run(string(c.edit)+"/"+string(c.with), func(t *testing.T) {
			for seed := range uint64(seeds) {
				p := generated(t, seed, c.dialect, c.with)
				found, ok := controlOf(p, c.edit)
				if !ok || found.Workaround != c.workaround {
					continue
				}
				result := interp.Check(found.Program, 0)
				if result.Status != interp.Defined || c.workaround && result.Output != interp.Check(p, 0).Output {
					t.Errorf("%q makes of\n%s\nthis, which is illegal or prints something else:\n%s", found.Action, content(p), content(found.Program))
				}
				return
			}
			t.Errorf("none of %d programs has the control", seeds)
		})
	}
}

func TestAScalarThatAnAssignmentAllocatesCanBeFixed(t *testing.T) {
	x, integer := &prog.Ident{Name: "x"}, &prog.Scalar{Kind: prog.Int32}
	target := prog.Directive{API: dialect.OpenMP, Leaves: []directive.Leaf{directive.Target}}
	target.Clauses = []prog.Clause{directive.CopyBothWays(dialect.OpenMP, prog.Expr(&prog.Ident{Name: "x"}))}
	p := &prog.Program{Dialect: fortranOpenMP, Decls: []prog.Decl{&prog.Func{Name: prog.Entry, Body: prog.Do(
		&prog.Var{Name: "x", Type: &prog.Descriptor{Storage: prog.Allocatable, Elem: integer}},
		&prog.Assign{Dst: x, Src: lit(1)},
		&prog.Construct{Directive: target, Body: prog.Do()},
	)}}}
	if !legal(p) {
		t.Fatalf("this is illegal:\n%s", content(p))
	}
	if found, ok := controlOf(p, control.NoAllocatable); !ok || !legal(found.Program) {
		t.Errorf("no legal control for\n%s", content(p))
	}
}

// The change that cures one reduced program must cure other failures of the same bug, in any language.
func TestStoredChangeCuresOtherPrograms(t *testing.T) {
	pointeeFirst := bugs[0]
	small, _ := reduced(t, generated(t, 0, cOpenMP, pointeeFirst.with), pointeeFirst.bug)
	stored, ok := controlOf(small, control.ParentFirst)
	if !ok {
		t.Fatalf("no control for\n%s", content(small))
	}
	cured := map[dialect.Dialect]int{}
	for seed := range uint64(12) {
		d := []dialect.Dialect{cxxOpenMP, fortranOpenMP}[seed%2]
		p := generated(t, seed+1, d, pointeeFirst.with)
		if slices.ContainsFunc(Apply(p, stored.Change, legal), func(cure *prog.Program) bool {
			_, fails := pointeeFirst.bug(cure)
			return !fails
		}) {
			cured[d]++
		}
	}
	if len(cured) < 2 {
		t.Errorf("%q at %q cured only %v", stored.Edit, stored.Site, cured)
	}
	if cures := Apply(generated(t, 0, cOpenACC, "collapse"), stored.Change, legal); len(cures) > 0 {
		t.Errorf("%q fits an unrelated program:\n%s", stored.Site, content(cures[0]))
	}
}
