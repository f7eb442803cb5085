// Package corpus stores campaigns and findings as plain files.
package corpus

import (
	"slices"
	"time"

	"offuzz/oracle"
	"offuzz/prog/dialect"
	"offuzz/prog/source"
	"offuzz/reduce"
)

// FindingFormat is the version of the finding folder that this release writes. It opens every version up to it.
const FindingFormat = 1

// Finding is one failure with its evidence. finding.json holds all of it but the sources, which lie beside it.
type Finding struct {
	Format  int             `json:"format"`
	ID      string          `json:"id"`
	Title   string          `json:"title"`
	Found   time.Time       `json:"found"`
	Dialect dialect.Dialect `json:"dialect"`
	// Origin is nil unless the program was generated.
	Origin *Origin `json:"origin,omitempty"`

	Verdict oracle.Verdict `json:"verdict"`
	// Reason says in a sentence how the evidence leads to the verdict.
	Reason string `json:"reason"`
	// Failure is the failing cell's result on the reproducer.
	Failure oracle.Result `json:"failure"`
	// Expected is the reproducer's right output, and ExpectedFrom who says so: the interpreter, or a cell.
	Expected     string `json:"expected,omitempty"`
	ExpectedFrom string `json:"expected_from,omitempty"`
	ExpectedExit int    `json:"expected_exit,omitempty"`
	Rate         Rate   `json:"rate"`
	// Matrix holds every cell that was tried on the reproducer.
	Matrix []oracle.Result `json:"matrix"`
	// NotRun holds the cells that exist but were not tried, so that a report can tell them from those that pass.
	NotRun   []oracle.Cell `json:"not_run,omitempty"`
	Controls []Control     `json:"controls"`
	Legality Legality      `json:"legality"`
	// Reduced is false if reduction was turned off, or stopped before it was done.
	Reduced bool `json:"reduced"`

	// Trial says how the reproducer is run and judged.
	Trial Trial `json:"trial,omitzero"`
	// System describes the machine that showed the failure.
	System System `json:"system,omitzero"`
	// Notes are sentences for the reader that no other field holds, such as why a reduction stopped.
	Notes []string `json:"notes,omitempty"`
	// Rechecks has the latest word of each cell that has since shown the failure, another in its place, or a fix.
	Rechecks []Recheck `json:"rechecks,omitempty"`
	// Redacted names the variables that stand, as ${NAME}, for the private values that were taken out of the finding.
	Redacted []string `json:"redacted,omitempty"`

	Original source.Set `json:"-"`
	Repro    source.Set `json:"-"`
	// Mark is the user's word on the finding. It lies in a file of its own, which only [SetMark] writes.
	Mark Mark `json:"-"`
}

// HasExpected reports whether the reproducer's right output is known. It may be known to be empty.
func (f *Finding) HasExpected() bool { return f.Expected != "" || f.ExpectedFrom != "" }

// AtCompile reports whether the failure comes before the program is linked, so that a build which only compiles
// can show it.
func (f *Finding) AtCompile() bool {
	return f.Failure.Outcome.AtBuild() && f.Failure.Outcome != oracle.LinkFailure
}

// FixedIn lists the releases in which a recheck found the failure fixed.
func (f *Finding) FixedIn() (versions []string) {
	for _, r := range f.Rechecks {
		if r.Status == Fixed && !slices.Contains(versions, r.Version) {
			versions = append(versions, r.Version)
		}
	}
	return versions
}

// Trial holds what the cell does not say about running a program and judging the result.
type Trial struct {
	Comparison oracle.Comparison `json:"comparison,omitzero"`
	// Run is the user's command that starts {exe}. It replaces the cell's.
	Run string `json:"run,omitempty"`
	// Compare names the file that is judged in place of standard output.
	Compare string `json:"compare,omitempty"`
	// Match is text that the failure's output must hold.
	Match      string        `json:"match,omitempty"`
	BuildLimit time.Duration `json:"build_limit_ns,omitempty"`
	RunLimit   time.Duration `json:"run_limit_ns,omitempty"`
	// Data holds the files that each run finds in its directory. They may be binary.
	Data source.Set `json:"-"`
	// Test is the user's interestingness test, if it stands in for the cell: it exits with 0 while the bug shows.
	// It looks for the reproducer in its directory, under the names in [Finding.Repro].
	Test string `json:"-"`
}

// System describes a machine without identifying it.
type System struct {
	OS  string `json:"os,omitempty"`
	CPU string `json:"cpu,omitempty"`
	// Details is the failing compiler's long account of itself, as from "gcc -v".
	Details string `json:"details,omitempty"`
}

// Recheck is what one cell made of the reproducer after the finding was written. The result is in the matrix.
type Recheck struct {
	When time.Time `json:"when"`
	// Cell is the cell's label, and Version its compiler's.
	Cell    string `json:"cell"`
	Version string `json:"version,omitempty"`
	Status  Status `json:"status"`
}

// Status is what a recheck concluded.
type Status string

// The statuses. Only a cell that could have shown the failure can call it Fixed.
const (
	StillFailing Status = "still failing"
	Changed      Status = "changed"
	Fixed        Status = "fixed"
	// Unaffected is a pass that says nothing of a fix, such as one on another vendor's compiler.
	Unaffected Status = "passes"
	// Unrelated is a failure that is not the finding's, on a cell that could not have shown that.
	Unrelated  Status = "fails another way"
	CannotTell Status = "cannot tell"
)

// Origin says how a program was generated. A seed means another program after an upgrade.
type Origin struct {
	Seed     uint64   `json:"seed"`
	Family   string   `json:"family"`
	Features []string `json:"features"`
	// Company has the seeds of the programs that were joined into the original, if none of them fails alone.
	Company []uint64 `json:"company,omitempty"`
}

// Rate counts how often a program failed.
type Rate struct {
	Failed int `json:"failed"`
	Runs   int `json:"runs"`
}

// Flaky reports whether the program failed in some runs and not in others.
func (r Rate) Flaky() bool { return 0 < r.Failed && r.Failed < r.Runs }

const (
	// chancePass is the accepted risk of taking a flaky program for cured.
	chancePass = 0.001
	maxRepeats = 1000
)

// Repeats returns how many runs in a row must pass before a program with this rate counts as cured.
// The true rate may be lower than the measured one, so each pass is weighed as it comes, by the rule of succession.
func (r Rate) Repeats() int {
	if !r.Flaky() {
		return 1
	}
	n := 0
	for chance := 1.0; chance >= chancePass && n < maxRepeats; n++ {
		chance *= float64(r.Runs-r.Failed+n+1) / float64(r.Runs+n+2)
	}
	return n
}

// Control is the measured result of one change to the reproducer or its cell, on the failing toolchain.
// Changes that still fail are kept too.
type Control struct {
	reduce.Change
	// Result has the cell that it ran on, which differs from the failing one if the change is to a flag.
	Result oracle.Result `json:"result"`
	Rate   Rate          `json:"rate"`
	// Expected is the changed program's right output.
	Expected     string     `json:"expected,omitempty"`
	ExpectedExit int        `json:"expected_exit,omitempty"`
	Program      source.Set `json:"-"`
}

// Cures reports whether the change made the failure go away in every run.
func (c Control) Cures() bool { return c.Result.Outcome == oracle.Pass && c.Rate.Failed == 0 }

// Legality is the evidence that the reproducer is a legal program.
type Legality struct {
	// Checked is true if the interpreter ran the reproducer.
	Checked bool `json:"checked"`
	// Contested is true if it needs a newer rule than the version that the failing cell compiles for.
	Contested bool `json:"contested,omitempty"`
	// Probe is true if the failure rests on an address probe.
	Probe  bool          `json:"probe,omitempty"`
	Specs  []SpecVerdict `json:"specs,omitempty"`
	Rules  []Rule        `json:"rules,omitempty"`
	Guards []Guard       `json:"guards,omitempty"`
}

// SpecVerdict is the interpreter's word on the reproducer under one version of the specification.
type SpecVerdict struct {
	Spec    dialect.Spec `json:"spec"`
	Defined bool         `json:"defined"`
	Why     string       `json:"why,omitempty"`
}

// Rule is a rule of the specification that the reproducer relies on.
type Rule struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Source string `json:"source"`
}

// Guard is a check that each step of the reduction had to pass.
type Guard struct {
	Name string `json:"name"`
	// Suspended gives the reason if the guard was not in force at the end.
	Suspended string `json:"suspended,omitempty"`
}
