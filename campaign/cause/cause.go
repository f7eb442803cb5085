// Package cause tells whether two failures are one bug.
//
// A compiler crash or message that names its own site is known by that signature, as long as the programs are alike:
// many bugs end at the same check. Any other failure is known by its cures: the specific controls that make it pass.
// Broad controls cure many bugs, and so say nothing. Two findings that fail on just the same toolchains need less
// in common.
package cause

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"offuzz/corpus"
	"offuzz/oracle"
	"offuzz/prog"
	"offuzz/prog/dialect"
	"offuzz/reduce"
	"offuzz/reduce/control"
	"offuzz/reduce/tree"
)

// Symptom is what is seen of a failure before it is reduced.
type Symptom struct {
	Family    oracle.Family
	Outcome   oracle.Outcome
	Signature oracle.Signature
}

// Of returns a result's symptom.
func Of(r oracle.Result) Symptom { return Symptom{r.Cell.Family, r.Outcome, r.Signature} }

// siteless matches the signatures of build failures that say nothing of where the compiler was.
var siteless = regexp.MustCompile(`^(internal compiler error: )?(Segmentation fault|Aborted|Bus error|exit status \d+|)$`)

// Telling reports whether the signature alone identifies the bug. A linker says the same of many.
func (s Symptom) Telling() bool {
	return (s.Outcome == oracle.CompilerCrash || s.Outcome == oracle.Rejected) && !siteless.MatchString(string(s.Signature))
}

// Class returns the part of the symptom that all failures of one bug share. A stray access may crash one program,
// hang another and give a third a wrong answer, under any name.
func (s Symptom) Class() Symptom {
	if s.Outcome.Failed() && !s.Outcome.AtBuild() {
		return Symptom{Family: s.Family, Outcome: oracle.WrongAnswer}
	}
	return s
}

// symptoms returns a finding's own symptom and, for a compiler crash, the sites at which the same toolchain crashes on
// the reproducer at other -O levels. Code that a front end has spoilt brings down whichever pass first reads it.
func symptoms(f *corpus.Finding) []Symptom {
	all := []Symptom{Of(f.Failure)}
	for _, r := range f.Matrix {
		crashes := r.Outcome == oracle.CompilerCrash && f.Failure.Outcome == oracle.CompilerCrash
		if s := Of(r); crashes && r.Cell.Toolchain == f.Failure.Cell.Toolchain && s.Telling() && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// Covers reports whether a failure with this symptom could be an instance of f.
func Covers(f *corpus.Finding, s Symptom) bool {
	return Of(f.Failure).Class() == s.Class() || slices.Contains(symptoms(f), s)
}

// Cures returns the changes that identify a finding's cause, best first.
func Cures(f *corpus.Finding) []reduce.Change {
	var cures []reduce.Change
	for _, control := range f.Controls {
		if control.Cures() && !control.Broad {
			cures = append(cures, control.Change)
		}
	}
	return cures
}

// Route is the way that a dialect takes through a compiler. C and C++ share most of theirs.
func Route(d dialect.Dialect) dialect.Dialect {
	if d.Language == dialect.CXX {
		d.Language = dialect.C
	}
	return d
}

// Explains reports whether a failure is an instance of f, as far as that can be told without building anything.
// The program is asked for only if needed, and may be nil.
func Explains(f *corpus.Finding, failure oracle.Result, program func() *prog.Program) bool {
	s := Of(failure)
	if !s.Telling() || !slices.Contains(symptoms(f), s) {
		return false
	}
	// The frames of a stripped compiler are only the nearest names that it exports.
	cures, roughSite := Cures(f), strings.Contains(string(s.Signature), "Segmentation fault")
	if Route(f.Dialect) == Route(failure.Cell.Dialect) && (!roughSite || len(cures) == 0) {
		return true
	}
	p := program()
	return p != nil && slices.ContainsFunc(cures, func(cure reduce.Change) bool {
		return len(tree.Apply(p, cure, func(*prog.Program) bool { return true })) > 0
	})
}

// Same reports whether two findings are one bug.
func Same(a, b *corpus.Finding) bool {
	sa, sb := Of(a.Failure), Of(b.Failure)
	if sa.Family != sb.Family {
		return false
	}
	oneRoute := Route(a.Dialect) == Route(b.Dialect)
	peers := oneRoute && arePeers(a, b)
	aCures, bCures := Cures(a), Cures(b)
	switch {
	case !Covers(a, sb) && !Covers(b, sa):
		// One fault in a front end can end a build in several ways.
		return sa.Outcome.AtBuild() && sb.Outcome.AtBuild() &&
			(shows(a, b.Failure) && shows(b, a.Failure) || peers && (bestFits(aCures, bCures) || bestFits(bCures, aCures)))
	case len(aCures) == 0 || len(bCures) == 0:
		return sa.Telling() && oneRoute || peers && sa.Outcome == oracle.LinkFailure || ID(a) == ID(b)
	}
	return slices.ContainsFunc(aCures, func(cure reduce.Change) bool {
		return slices.ContainsFunc(bCures, func(other reduce.Change) bool {
			near := sa.Outcome.AtBuild() || control.Essence(cure.Site) == control.Essence(other.Site)
			return cure.Fits(other) || other.Fits(cure) || peers && cure.Edit == other.Edit && near
		})
	})
}

// shows reports whether f's reproducer also gives this failure, on that toolchain.
func shows(f *corpus.Finding, failure oracle.Result) bool {
	return slices.ContainsFunc(f.Matrix, func(r oracle.Result) bool { return r.Cell.Toolchain == failure.Cell.Toolchain && Of(r) == Of(failure) })
}

// bestFits reports whether the first of the cures is one of the others too.
func bestFits(cures, others []reduce.Change) bool {
	return len(cures) > 0 && slices.ContainsFunc(others, cures[0].Fits)
}

// arePeers reports whether two findings fail on just the same toolchains.
func arePeers(a, b *corpus.Finding) bool {
	return len(a.Matrix) > 0 && slices.Equal(failing(a), failing(b))
}

// failing returns the toolchains of a finding's family on which its reproducer fails in the finding's way.
func failing(f *corpus.Finding) []string {
	var ids []string
	for _, r := range f.Matrix {
		if Covers(f, Of(r)) {
			ids = append(ids, r.Cell.Toolchain)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ID names a finding after its cause, so that two workers that reduce one bug at once write one folder.
func ID(f *corpus.Finding) string {
	s := Of(f.Failure)
	key := fmt.Sprintln(s.Class())
	switch cures := Cures(f); {
	case len(cures) > 0:
		key += fmt.Sprintln(cures[0].Edit, cures[0].Site)
	case s.Telling():
		key += fmt.Sprintln(Route(f.Dialect))
	case f.Reduced:
		key += fmt.Sprintln(f.Dialect, shape(f))
	default:
		key += fmt.Sprintln(f.Dialect, s)
	}
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%s-%s-%x", s.Family, strings.ReplaceAll(string(s.Outcome), " ", "-"), sum[:4])
}

// shape describes a reproducer that has no cure by the changes that were open to it.
func shape(f *corpus.Finding) []string {
	var sites []string
	for _, control := range f.Controls {
		sites = append(sites, fmt.Sprint(control.Edit, control.Site))
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}
