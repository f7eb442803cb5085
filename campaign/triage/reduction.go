package triage

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"offuzz/campaign/triage/criterion"
	"offuzz/campaign/triage/lab"
	"offuzz/oracle"
	"offuzz/prog"
	"offuzz/prog/source"
	"offuzz/reduce"
	"offuzz/reduce/text"
	"offuzz/reduce/tree"
)

// setting is what surrounds a failing program: how it is run, and the cells that build it.
type setting struct {
	lab     lab.Lab
	failing oracle.Cell
	// references guard the reduction, and the matrix is for the vote on its result.
	references, matrix []oracle.Cell
}

func (s setting) withCells(change func(oracle.Cell) oracle.Cell) setting {
	all := func(cells []oracle.Cell) []oracle.Cell {
		changed := make([]oracle.Cell, len(cells))
		for i, cell := range cells {
			changed[i] = change(cell)
		}
		return changed
	}
	s.failing, s.references, s.matrix = change(s.failing), all(s.references), all(s.matrix)
	return s
}

// reduction is one confirmed failure on its way to a finding.
type reduction struct {
	session *session
	setting
	symptom lab.Symptom
	// exit is the original's right exit status; ruling and fault are what was said of the original.
	exit   int
	ruling oracle.Ruling
	fault  *Fault

	// best is the latest program to have passed every guard, and baseline what it does.
	best     *lab.Program
	baseline criterion.Baseline
	// ancestors are the latest steps on the way to best, oldest first.
	ancestors []*lab.Program
	// criterion is replaced at checkpoints, while tests are under way.
	criterion atomic.Pointer[criterion.Criterion]
	// tightenedAt is the program's size when the criterion was last tightened. It is largest once it has left a
	// project, and taken along the files that it needs.
	tightenedAt, largest int
	// onCheckpoint, if not nil, is called whenever best has changed.
	onCheckpoint func() error
	// mishaps are the faults of offuzz's own that the work has gone round, one for each place.
	mishaps map[string]error
}

// noteMishap tells the user of a panic, once. It is for the goroutine that leads the work.
func (r *reduction) noteMishap(err error) {
	if fault, ok := errors.AsType[*reduce.PanicError](err); ok && r.mishaps[fault.Place] == nil {
		r.mishaps[fault.Place] = err
		r.session.progress.Event(err.Error() + "; going on, but please report it")
	}
}

func (r *reduction) criterionFor(ctx context.Context, s setting, p *lab.Program) (*criterion.Criterion, error) {
	symptom := r.symptom
	symptom.Cell = s.failing
	return criterion.New(ctx, s.lab, symptom, p, slices.Concat(s.references, r.session.serialFor(s.lab, s.failing)), r.exit)
}

// begin puts in force the guards that the original passes.
func (r *reduction) begin(ctx context.Context) error {
	r.session.progress.Status("trying the guards")
	c, err := r.criterionFor(ctx, r.setting, r.best)
	if err != nil {
		return err
	}
	r.criterion.Store(c)
	r.tightenedAt = r.best.Tokens()
	r.largest = r.tightenedAt
	return nil
}

// adopt moves to another setting and program, if the failure shows there and no guard is lost.
func (r *reduction) adopt(ctx context.Context, s setting, p *lab.Program) (bool, error) {
	// Most attempts that fail do so plainly, and are not worth the guards' builds.
	if !r.symptom.Static() && r.symptom.Outcome != oracle.Hang {
		first, err := s.lab.Try(ctx, s.failing, p)
		broken := !lab.Ran(first) || r.symptom.Outcome == oracle.WrongAnswer && !r.symptom.Rate.Flaky() && first.Exit != r.baseline.Failure.Exit
		if err != nil || broken {
			return false, err
		}
	}
	c, err := r.criterionFor(ctx, s, p)
	if err != nil || !c.Keeps(r.criterion.Load()) {
		return false, err
	}
	if seen, err := c.Show(ctx, p); err != nil || !seen.Shows() {
		return false, err
	}
	r.setting, r.tightenedAt = s, p.Tokens()
	r.largest, r.ancestors = max(r.largest, r.tightenedAt), nil
	r.criterion.Store(c)
	return true, r.accept(ctx, p)
}

// accept makes p, which has passed every guard, the best program.
func (r *reduction) accept(ctx context.Context, p *lab.Program) error {
	baseline, err := r.criterion.Load().Baseline(ctx, p)
	if err != nil {
		return err
	}
	if r.best = p; baseline.Failure.Outcome == r.symptom.Outcome {
		r.baseline = baseline
	}
	if r.onCheckpoint == nil {
		return nil
	}
	return r.onCheckpoint()
}

// tighten gives suspended guards another try on the best program.
func (r *reduction) tighten(ctx context.Context) error {
	c, err := r.criterion.Load().Tighten(ctx, r.best)
	if err == nil {
		r.criterion.Store(c)
		r.tightenedAt = r.best.Tokens()
	}
	return err
}

// shrink reduces the program as far as it goes. If ctx ends, best is as good as could be verified.
func (r *reduction) shrink(ctx context.Context) error {
	var err error
	if r.best.Generated {
		if err = r.searchTree(ctx, r.best); err == nil {
			// The witness stays in the text if the original needed it, as a flaky failure may seem to by chance.
			err = r.tryInstead(ctx, lab.Tree(r.best.Tree(), false))
		}
	} else {
		err = r.shrinkText(ctx)
	}
	if err == nil {
		err = r.backUpToAControl(ctx)
	}
	switch {
	case err != nil || r.keepsFiles():
		return err
	case r.best.Generated:
		return r.tryInstead(ctx, r.best.WithTree(tree.Relabel(r.best.Tree())))
	}
	return r.tryInstead(ctx, r.best.WithFiles(asRepro(text.Tidy(r.best.Files))))
}

func (r *reduction) shrinkText(ctx context.Context) error {
	if _, err := r.loosen(ctx); err != nil {
		return err
	}
	for again := true; again; {
		mayUnmap := r.criterion.Load().MayUnmap()
		if err := r.searchText(ctx); err != nil {
			return err
		}
		loosened, err := r.loosen(ctx)
		if err != nil {
			return err
		}
		again = loosened || r.criterion.Load().MayUnmap() != mayUnmap
	}
	return r.tryReprinting(ctx)
}

// keepsFiles reports whether something of the user's depends on the names of the files.
func (r *reduction) keepsFiles() bool { return r.lab.Project != nil || r.lab.Script != "" }

func (r *reduction) tryInstead(ctx context.Context, p *lab.Program) error {
	if slices.Equal(p.Files, r.best.Files) {
		return nil
	}
	if admitted, err := r.criterion.Load().Admits(ctx, p); err != nil || !admitted {
		return err
	}
	return r.accept(ctx, p)
}

func (r *reduction) searchText(ctx context.Context) error {
	failure := r.baseline.Failure
	options := text.Options{
		Label: r.wrongLine(), Message: failure.Message, Static: r.symptom.Static(),
		MayUnmap: r.criterion.Load().MayUnmap(), Flags: portableFlags(r.failing), KeepFiles: r.keepsFiles(),
	}
	options.File, options.Line = failingLine(r.best.Files, failure)
	parent := r.bounded(r.best)
	return runSearch(ctx, r, r.best.Files, text.Space(options), parent.WithFiles, r.accept)
}

func (r *reduction) searchTree(ctx context.Context, start *lab.Program) error {
	parent, c := r.bounded(start), r.criterion.Load()
	// As in the text's passes, a user's offload bug is not traded for one of the host's.
	keepsKernel := !start.Generated && offloads(start.Tree())
	legal := func(p *prog.Program) bool { return (!keepsKernel || offloads(p)) && c.Allows(parent.Interpret(p)) }
	var hint tree.Hint
	if r.symptom.Outcome == oracle.WrongAnswer {
		hint.Label = string(r.baseline.Failure.Signature)
	}
	// A reprinted program replaces the user's text only once it is smaller.
	accept := func(ctx context.Context, p *lab.Program) error {
		if !p.Generated && p.Tokens() >= r.best.Tokens() {
			return nil
		}
		return r.accept(ctx, p)
	}
	return runSearch(ctx, r, start.Tree(), tree.Space(legal, hint), parent.WithTree, accept)
}

func offloads(p *prog.Program) (found bool) {
	prog.Walk(p, func(n prog.Node) bool {
		if c, ok := n.(*prog.Construct); ok && c.Directive.Offloads() {
			found = true
		}
		return !found
	})
	return found
}

func (r *reduction) bounded(p *lab.Program) *lab.Program {
	if r.criterion.Load().Interpreted() {
		return p.Bounded()
	}
	return p
}

// tryReprinting lets the tree's passes, which know more, have a go at a program that imports.
func (r *reduction) tryReprinting(ctx context.Context) error {
	c := r.criterion.Load()
	if !c.Interpreted() || r.keepsFiles() {
		return nil
	}
	before, reprinted := r.best, r.best.WithTree(r.best.Tree())
	if likely, err := c.Screen(ctx, reprinted); err != nil || !likely {
		return err
	}
	if err := r.searchTree(ctx, reprinted); err != nil || r.best == before {
		return err
	}
	return r.searchText(ctx)
}

// wrongLine returns the line of the right output whose value the failing cell gets wrong.
func (r *reduction) wrongLine() string {
	if r.symptom.Outcome != oracle.WrongAnswer || r.baseline.Want == nil {
		return ""
	}
	return lab.LabelledLine(r.baseline.Want.Output, r.baseline.Failure.Signature)
}

// failingLine returns the place in the program that the failure's messages name first.
func failingLine(files source.Set, failure oracle.Result) (name string, line int) {
	messages := failure.Log
	if !failure.Outcome.AtBuild() {
		messages = failure.Stderr
	} else if before, _, found := strings.Cut(messages, failure.Message); found && !mentionsFile(failure.Message, files) {
		// gfortran gives the place a few lines above the message, and earlier places are those of warnings.
		lines := strings.SplitAfter(before, "\n")
		messages = strings.Join(lines[max(0, len(lines)-6):], "")
	}
	for _, text := range []string{failure.Message, messages} {
		for _, file := range files {
			if m := regexp.MustCompile(`\b` + regexp.QuoteMeta(file.Name) + `[:(](\d+)`).FindStringSubmatch(text); m != nil {
				line, _ = strconv.Atoi(m[1])
				return file.Name, line
			}
		}
	}
	return "", 0
}

func mentionsFile(message string, files source.Set) bool {
	return slices.ContainsFunc(files, func(f source.File) bool { return strings.Contains(message, f.Name) })
}

func mentions(files source.Set, name string) bool {
	return slices.ContainsFunc(files, func(f source.File) bool { return strings.Contains(f.Text, name) })
}

// stopped reports whether err only says that the user or the clock ended the work.
func stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func (r *reduction) status(p *lab.Program) {
	builds, _ := r.lab.Runner.Calls()
	r.session.progress.Status(fmt.Sprintf("reducing: %d tokens left, %d builds so far", p.Tokens(), builds))
}
