package cause

import (
	"testing"

	"offuzz/corpus"
	"offuzz/oracle"
	"offuzz/prog/dialect"
	"offuzz/reduce"
)

func TestRepeats(t *testing.T) {
	var (
		ompC, accC = dialect.Dialect{Language: dialect.C, API: dialect.OpenMP}, dialect.Dialect{Language: dialect.C, API: dialect.OpenACC}
		ompFortran = dialect.Dialect{Language: dialect.Fortran, API: dialect.OpenMP}

		embed      = reduce.Change{Edit: "embed-member", Site: "target map member"}
		drop       = reduce.Change{Edit: "drop-clause", Site: "parallel reduction"}
		strideFrom = reduce.Change{Edit: "contiguous", Site: "target-update from section strided"}
		strideTo   = reduce.Change{Edit: "contiguous", Site: "target-update to member section strided"}
		atomic     = reduce.Change{Edit: "atomic", Site: "simd reduction array"}
		otherLoop  = reduce.Change{Edit: "other-construct", Site: "teams loop reduction array"}
		ofReal     = reduce.Change{Edit: "atomic", Site: "teams reduction parameter dynamic allocatable real"}
		ofLogical  = reduce.Change{Edit: "atomic", Site: "teams reduction .neqv. parameter dynamic allocatable logical"}
		ofGlobal   = reduce.Change{Edit: "atomic", Site: "teams distribute reduction global array"}
		toLoop     = reduce.Change{Edit: "other-construct", Site: "teams distribute parallel for dist_schedule reduction array"}
		ofStride   = reduce.Change{Edit: "fixed-size", Site: "target-update from section strided run-time-size"}
		dropOwn    = reduce.Change{Edit: "drop-item", Site: "parallel reduction user-defined"}
		dropAll    = reduce.Change{Edit: "drop-clause", Site: dropOwn.Site}
		split      = reduce.Change{Edit: "split", Site: "target teams"}
		combine    = reduce.Change{Edit: "combine", Site: "target parallel"}
	)
	const wrong, ice = oracle.WrongAnswer, oracle.CompilerCrash
	on := func(toolchain string, d dialect.Dialect, outcome oracle.Outcome, signature oracle.Signature, cures ...reduce.Change) *corpus.Finding {
		f := alsoOn(finding(oracle.GCC, outcome, signature, cures...), signature, toolchain)
		f.ID, f.Dialect, f.Verdict = "first", d, oracle.Bug
		return f
	}
	joined := func(f *corpus.Finding) *corpus.Finding {
		f.Origin = &corpus.Origin{Company: []uint64{1, 2}}
		return f
	}
	undecided, invalid := on("x", ompC, wrong, "a", strideFrom), on("x", ompC, wrong, "a", strideFrom)
	undecided.Verdict, invalid.Mark.State = oracle.Undecided, corpus.Invalid

	for _, c := range []struct {
		name        string
		known, next *corpus.Finding
		repeats     bool
	}{
		{"one crash site in another language, with no cure", on("x", ompC, ice, "in lower", embed), on("x", ompFortran, ice, "in lower"), true},
		{"one site and edit in another API", on("x", ompC, ice, "in lower", drop), on("x", accC, ice, "in lower", drop), true},
		{"one site and edit in another front end", on("x", ompC, ice, "in convert", drop), on("x", ompFortran, ice, "in convert", drop), false},
		{"two sites that embedding cures", on("x", ompC, ice, "in lower", embed), on("x", ompFortran, ice, "in expand", embed), true},
		{"wrong answers that embedding cures", on("x", ompC, wrong, "a", embed), on("x", accC, wrong, "a", embed), false},
		{"a rare trait", on("x", ompC, wrong, "a", strideFrom), on("x", ompC, oracle.Crash, "Aborted", strideTo), true},
		{"a rare trait on another toolchain", on("x", ompC, wrong, "a", strideFrom), on("y", ompC, wrong, "a", strideTo), false},
		{"a rare trait at another stage", on("x", ompC, wrong, "a", strideFrom), on("x", ompC, ice, "in lower", strideTo), false},
		{"one kind of item", on("x", ompC, wrong, "a", atomic), on("x", ompC, wrong, "b", otherLoop), true},
		{"a common item on another toolchain", on("x", ompC, wrong, "a", atomic), on("y", ompC, ice, "in lower", atomic), false},
		{"a peculiar item on another toolchain", on("x", ompC, wrong, "a", ofReal), on("y", ompC, ice, "in lower", ofLogical), true},
		{"one edit of an item with one more trait", on("x", ompC, wrong, "a", ofGlobal), on("x", ompC, wrong, "b", atomic), true},
		{"both need company", joined(on("x", ompC, wrong, "a", split)), joined(on("x", ompC, wrong, "b")), true},
		{"one needs company", joined(on("x", ompC, wrong, "a", split)), on("x", ompC, wrong, "b"), false},
		{"opposite changes of construct", on("x", ompC, oracle.Hang, "", otherLoop), on("x", ompC, wrong, "b", toLoop), false},
		{"a rare trait with another best cure", on("x", ompC, wrong, "a", strideFrom), on("x", ompC, wrong, "b", ofStride), false},
		{"dropping a rare clause", on("x", ompC, ice, "in lower", dropAll), on("x", ompC, ice, "in expand", dropAll), false},
		{"dropping a rare item", on("x", ompC, ice, "in lower", dropOwn), on("x", ompC, ice, "in expand", dropOwn), false},
		{"a crash and a rejection that embedding cures", on("x", ompC, ice, "in lower", embed), on("x", ompC, oracle.Rejected, "no", embed), false},
		{"no item", on("x", ompC, wrong, "a", split), on("x", ompC, wrong, "b", combine), false},
		{"a bug after an undecided finding", undecided, on("x", ompC, wrong, "a", strideTo), false},
		{"a bug after an invalid finding", invalid, on("x", ompC, wrong, "a", strideTo), false},
	} {
		mark, repeats := Repeats(c.next, []*corpus.Finding{c.known})
		if repeats != c.repeats || repeats && (mark.State != corpus.Duplicate || mark.Of != "first") {
			t.Errorf("%s: got %v, %+v", c.name, repeats, mark)
		}
	}
}
