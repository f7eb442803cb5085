package cause

import (
	"testing"

	"offuzz/corpus"
	"offuzz/oracle"
	"offuzz/prog"
	"offuzz/prog/dialect"
	"offuzz/reduce"
)

func finding(family oracle.Family, outcome oracle.Outcome, signature oracle.Signature, cures ...reduce.Change) *corpus.Finding {
	f := &corpus.Finding{Reduced: true, Failure: oracle.Result{Cell: oracle.Cell{Family: family}, Outcome: outcome, Signature: signature}}
	for _, change := range cures {
		f.Controls = append(f.Controls, corpus.Control{Change: change, Result: oracle.Result{Outcome: oracle.Pass}})
	}
	return f
}

// alsoOn records that a finding's reproducer fails on toolchains, the first of which is its own, with a signature.
func alsoOn(f *corpus.Finding, signature oracle.Signature, toolchains ...string) *corpus.Finding {
	f.Failure.Cell.Toolchain = toolchains[0]
	for _, id := range toolchains {
		r := f.Failure
		r.Cell.Toolchain, r.Signature = id, signature
		f.Matrix = append(f.Matrix, r)
	}
	return f
}

func TestASignatureExplainsOnlyProgramsThatAreAlike(t *testing.T) {
	f := finding(oracle.GCC, oracle.CompilerCrash, "in make_decl_rtl")
	f.Dialect = dialect.Dialect{Language: dialect.C, API: dialect.OpenMP}
	for _, d := range dialect.All {
		failure := f.Failure
		failure.Cell.Dialect = d
		want := d.API == dialect.OpenMP && d.Language != dialect.Fortran
		if got := Explains(f, failure, func() *prog.Program { return nil }); got != want {
			t.Errorf("%s: got %v", d, got)
		}
	}
}

func TestSame(t *testing.T) {
	var (
		order      = reduce.Change{Edit: "parent-first", Site: "target map"}
		orderTeams = reduce.Change{Edit: "parent-first", Site: "target teams map"}
		collapse   = reduce.Change{Edit: "no-collapse", Site: "parallel loop"}
		onLoop     = reduce.Change{Edit: "local-copy", Site: "target teams loop reduction member"}
		onParallel = reduce.Change{Edit: "local-copy", Site: "target parallel reduction min member"}
		ofPrivate  = reduce.Change{Edit: "local-copy", Site: "target parallel private member"}
		level      = reduce.Change{Edit: "level", Broad: true}
	)
	const gcc, wrong, ice = oracle.GCC, oracle.WrongAnswer, oracle.CompilerCrash
	for _, c := range []struct {
		name string
		a, b *corpus.Finding
		same bool
	}{
		{"one cure, under any name", finding(gcc, wrong, "a", order), finding(gcc, wrong, "b", level, orderTeams), true},
		{"one cure for a crash and a wrong answer", finding(gcc, wrong, "a", order), finding(gcc, oracle.Crash, "Aborted", order), true},
		{"one cure for a crash and a hang", finding(gcc, oracle.Hang, "", order), finding(gcc, oracle.Crash, "Aborted", order), true},
		{"another family", finding(gcc, wrong, "a", order), finding(oracle.LLVM, wrong, "a", order), false},
		{"other cures", finding(gcc, wrong, "a", order), finding(gcc, wrong, "a", collapse), false},
		{"only a broad cure in common", finding(gcc, wrong, "a", level, order), finding(gcc, wrong, "a", level, collapse), false},
		{"a cure and none", finding(gcc, wrong, "a", order), finding(gcc, wrong, "a"), false},
		{"one site", finding(gcc, ice, "in expand_for", order), finding(gcc, ice, "in expand_for"), true},
		{"two sites", finding(gcc, ice, "in expand_for", order), finding(gcc, ice, "in lower_map", order), false},
		{"two sites for one reproducer", alsoOn(finding(gcc, ice, "in expand_for"), "in dce", "x"), finding(gcc, ice, "in dce"), true},
		{"other leaves, same toolchains", alsoOn(finding(gcc, wrong, "a", onLoop), "a", "x", "y"), alsoOn(finding(gcc, wrong, "b", onParallel), "b", "y", "x"), true},
		{"other leaves, other toolchains", alsoOn(finding(gcc, wrong, "a", onLoop), "a", "x", "y"), alsoOn(finding(gcc, wrong, "b", onParallel), "b", "x"), false},
		{"another clause, same toolchains", alsoOn(finding(gcc, wrong, "a", onLoop), "a", "x"), alsoOn(finding(gcc, wrong, "b", ofPrivate), "b", "x"), false},
		{"two sites, one cure, same toolchains", alsoOn(finding(gcc, ice, "in move", order), "in move", "x"), alsoOn(finding(gcc, ice, "in dce", orderTeams), "in dce", "x"), true},
		{"two sites, other cures, same toolchains", alsoOn(finding(gcc, ice, "in move", order), "in move", "x"), alsoOn(finding(gcc, ice, "in dce", collapse), "in dce", "x"), false},
		{"no site", finding(gcc, ice, "Segmentation fault", order), finding(gcc, ice, "Segmentation fault"), false},
	} {
		if Same(c.a, c.b) != c.same || Same(c.b, c.a) != c.same {
			t.Errorf("%s: want same = %v", c.name, c.same)
		}
		if !c.same && ID(c.a) == ID(c.b) {
			t.Errorf("%s: two bugs share the ID %s", c.name, ID(c.a))
		}
	}
}
