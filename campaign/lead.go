package campaign

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"offuzz/campaign/cause"
	"offuzz/campaign/triage"
	"offuzz/corpus"
	"offuzz/gen"
	"offuzz/oracle"
	"offuzz/oracle/batch"
	"offuzz/prog"
	"offuzz/prog/emit"
	"offuzz/prog/interp"
)

// lead is a failure that has yet to be examined, with the cell that showed it.
type lead struct {
	corpus.Failure
	lane *lane
	cell oracle.Cell
	// foreseen is true if the program has a feature combination that is known to fail.
	foreseen bool
	// sampled is true for an instance of a known finding that is to be reduced all the same.
	sampled bool
	// twins counts the failures with its telling signature that were not queued, and taken is when an examiner
	// took it. Until then both belong to the queue.
	twins int64
	taken time.Time
}

func newFailure(draw gen.Options, p *gen.Program, result oracle.Result) corpus.Failure {
	f := corpus.Failure{
		Draw: draw, Origin: corpus.Origin{Seed: p.Seed, Family: string(p.Family)},
		Source: emit.Program(p.Tree, emit.Options{}), Expected: p.Expected,
		Toolchain: result.Cell.Toolchain, Flags: result.Cell.Flags, Mode: result.Cell.Mode,
		Outcome: result.Outcome, Signature: result.Signature,
	}
	for _, feature := range p.Features {
		f.Origin.Features = append(f.Origin.Features, string(feature))
	}
	// One program that fails alike on several toolchains of a family is one lead.
	sum := sha256.Sum256(fmt.Appendln(nil, f.Source, cause.Of(result).Class()))
	f.ID = fmt.Sprintf("%x", sum[:8])
	return f
}

func (l *lead) result() oracle.Result {
	return oracle.Result{Cell: l.cell, Outcome: l.Outcome, Signature: l.Signature}
}

func (l *lead) symptom() cause.Symptom { return cause.Of(l.result()) }

func (l *lead) hangs() bool { return l.Outcome == oracle.Hang || l.Outcome == oracle.CompileHang }

// regenerate returns the lead's tree, or nil if an upgrade has given its seed another meaning.
func (l *lead) regenerate() *prog.Program {
	p, err := gen.Generate(l.Origin.Seed, l.Draw)
	if err != nil || !slices.Equal(emit.Program(p.Tree, emit.Options{}), l.Source) {
		return nil
	}
	return p.Tree
}

// reduceText reduces a lead's stored source as if a user had brought it.
func (s *session) reduceText(ctx context.Context, l *lead, width int) (*corpus.Finding, error) {
	dir, err := s.runner.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	request := triage.Request{Flags: l.Flags, Toolchains: []string{l.Toolchain}, Jobs: width}
	for _, file := range l.Source {
		path := filepath.Join(dir, filepath.Base(file.Name))
		if err := os.WriteFile(path, []byte(file.Text), 0o666); err != nil {
			return nil, err
		}
		request.Paths = append(request.Paths, path)
	}
	reduced, err := triage.Reduce(ctx, triage.Reduction{Request: request, Out: filepath.Join(dir, "finding"), Time: reductionBudget})
	if reduced == nil {
		return nil, err
	}
	return reduced.Finding, nil
}

// inCompany examines a failure that does not show alone, as one program made of all its company. That counts only
// if the whole is legal and each member passes alone.
func (s *session) inCompany(ctx context.Context, env triage.Env, l *lead) (*corpus.Finding, error) {
	var members []batch.Member
	var trees []*prog.Program
	for _, seed := range l.Company {
		p, err := gen.Generate(seed, l.Draw)
		if err != nil {
			return nil, err
		}
		members, trees = append(members, batch.Member{Tree: p.Tree, Expected: p.Expected}), append(trees, p.Tree)
	}
	whole := emit.Compose(trees)
	answer := interp.Check(whole, 0)
	if answer.Status != interp.Defined {
		return nil, triage.ErrNotReproduced
	}
	together, err := batch.Alone(ctx, s.runner, l.cell, batch.Member{Tree: whole, Expected: answer.Output})
	if err != nil || !together.Outcome.Failed() || together.Outcome == oracle.Hang && l.Outcome != oracle.Hang {
		return nil, cmp.Or(err, triage.ErrNotReproduced)
	}
	for _, member := range members {
		if alone, err := batch.Alone(ctx, s.runner, l.cell, member); err != nil || alone.Outcome != oracle.Pass {
			return nil, cmp.Or(err, triage.ErrNotReproduced)
		}
	}
	f, err := triage.Generated(ctx, env, whole, together, !s.NoReduce)
	if f != nil {
		origin := l.Origin
		origin.Company = l.Company
		f.Origin = &origin
	}
	return f, err
}
