package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"offuzz/campaign/cause"
	"offuzz/campaign/triage"
	"offuzz/corpus"
	"offuzz/corpus/report"
	"offuzz/oracle/toolchain"
	"offuzz/prog"
	"offuzz/reduce"
)

// reductionBudget keeps one stubborn failure, such as a hang, from holding an examiner for hours.
const reductionBudget = 15 * time.Minute

// startExaminers gives half the cores to examiners, and the rest too while there is a backlog or the queue is closed.
func (s *session) startExaminers(ctx context.Context, group *errgroup.Group) {
	// Testing candidates in parallel wastes some of them, so only a large machine does it.
	width := 1 + min(1, s.runner.Jobs()/8)
	examiners := s.runner.Jobs() / width
	for i := range examiners {
		group.Go(func() error { return s.examineAll(ctx, width, i >= max(1, examiners/2)) })
	}
}

// examineAll examines leads on width cores until none is left.
func (s *session) examineAll(ctx context.Context, width int, spare bool) error {
	var familiarAt time.Time
	for {
		l, familiar, err := s.queue.take(ctx, spare, familiarAt)
		if l == nil {
			return err
		}
		if err := s.cores.Acquire(ctx, int64(width)); err != nil {
			return err
		}
		start := time.Now()
		found, err := s.examine(ctx, l, width)
		s.cores.Release(int64(width))
		if err != nil {
			return err
		}
		if familiar && !found {
			familiarAt = start.Add(time.Duration(float64(time.Since(start)) / familiarShare))
		}
		if f := s.bySignature(l); f != nil && l.twins > 0 {
			s.books.update(func(e *corpus.Entry) { e.CountInstances(f.ID, l.twins) })
		}
		if err := s.queue.finish(l, found); err != nil {
			return err
		}
	}
}

// admit queues a lead, unless its signature shows that it is a known bug.
func (s *session) admit(l *lead) error {
	if f := s.bySignature(l); f != nil {
		if l.sampled = s.countInstance(f); !l.sampled {
			return nil
		}
	}
	return s.queue.add(l)
}

// bySignature returns the finding that a lead is an instance of, if that can be told without building anything.
func (s *session) bySignature(l *lead) *corpus.Finding {
	program := sync.OnceValue(l.regenerate)
	for _, f := range s.known.like(l.symptom()) {
		sameProgram := f.Origin != nil && f.Origin.Seed == l.Origin.Seed && f.Dialect == l.cell.Dialect
		if sameProgram || cause.Explains(f, l.result(), program) || s.NoReduce && !f.Reduced && f.ID == cause.ID(l.unreduced()) {
			return f
		}
	}
	return nil
}

// unreduced returns as much of a finding as a lead is.
func (l *lead) unreduced() *corpus.Finding {
	return &corpus.Finding{Dialect: l.cell.Dialect, Failure: l.result()}
}

// countInstance counts one more failure with the cause of f, and says whether to reduce it all the same,
// in case it is another bug that only looks alike.
func (s *session) countInstance(f *corpus.Finding) (sample bool) {
	id := cmp.Or(f.Mark.Of, f.ID)
	s.books.update(func(e *corpus.Entry) {
		e.CountInstances(id, 1)
		sample = slices.Contains([]int64{16, 256, 4096}, e.Instances[id])
	})
	return sample && f.Mark.State == corpus.Unmarked && !s.NoReduce
}

// examine deals with a lead, and reports whether it gave a new finding. Whatever was concluded while the toolchain
// was unwell is concluded again.
func (s *session) examine(ctx context.Context, l *lead, width int) (found bool, err error) {
	for {
		// A lead stays queued until it is dealt with, so a panic on it would otherwise end every later run too.
		var f *corpus.Finding
		trouble := reduce.Contain(func() (err error) {
			f, err = s.investigate(ctx, l, width)
			return err
		})
		if ctx.Err() != nil || f == nil && trouble == nil {
			return false, ctx.Err()
		}
		if _, recovered, err := l.lane.awaitHealth(ctx, s.runner, l.cell); err != nil {
			return false, err
		} else if recovered {
			continue
		}
		if trouble == nil {
			if trouble = s.failsAgain(ctx, f); trouble == nil {
				return s.store(l, f)
			}
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		s.books.update(func(e *corpus.Entry) { e.Unconfirmed++ })
		if !errors.Is(trouble, triage.ErrNotReproduced) {
			s.Progress.Event(fmt.Sprintf("could not examine seed %d (%s) on %s: %v", l.Origin.Seed, l.cell.Dialect, l.cell.Label(), trouble))
		}
		return false, nil
	}
}

// investigate returns a finding for the lead, or none if it is an instance of a known one.
func (s *session) investigate(ctx context.Context, l *lead, width int) (f *corpus.Finding, err error) {
	if known := s.bySignature(l); known != nil && !l.sampled && !s.countInstance(known) {
		return nil, nil
	}
	tree := l.regenerate()
	if tree == nil {
		return s.reduceText(ctx, l, width)
	}
	env, err := s.triageEnv(ctx, l, width)
	if err != nil {
		return nil, err
	}
	if known, err := s.byCure(ctx, env, l, tree); err != nil || known != nil && !s.countInstance(known) {
		return nil, err
	}
	f, err = triage.Generated(ctx, env, tree, l.result(), !s.NoReduce)
	if errors.Is(err, triage.ErrNotReproduced) && len(l.Company) > 0 {
		return s.inCompany(ctx, env, l)
	}
	return f, err
}

// byCure returns the known finding whose control makes this program pass, if there is one. It tries the best
// control of each finding before any second best.
func (s *session) byCure(ctx context.Context, env triage.Env, l *lead, tree *prog.Program) (*corpus.Finding, error) {
	const curesTried = 2
	if l.symptom().Telling() {
		return nil, nil
	}
	like := s.known.like(l.symptom())
	seen := s.books.tally().Instances
	slices.SortStableFunc(like, func(a, b *corpus.Finding) int { return cmp.Compare(seen[b.ID], seen[a.ID]) })
	for rank := range curesTried {
		for _, f := range like {
			if cures := cause.Cures(f); rank < len(cures) {
				if cured, err := triage.Cures(ctx, env, cures[rank], tree, l.result()); cured || err != nil {
					return f, err
				}
			}
		}
	}
	return nil, nil
}

func (s *session) triageEnv(ctx context.Context, l *lead, width int) (triage.Env, error) {
	env := triage.Env{Runner: s.runner, Workers: width, Budget: reductionBudget}
	for _, lane := range s.lanes[l.cell.Dialect] {
		env.Cells = append(env.Cells, lane.cells...)
	}
	var err error
	env.Serial, err = toolchain.SerialCells(ctx, s.Config, l.cell.Dialect, s.runner)
	return env, err
}

// store writes a finding, unless its reduction has shown it to be a known one. One that probably is gets marked as a duplicate.
func (s *session) store(l *lead, f *corpus.Finding) (found bool, err error) {
	s.storing.Lock()
	defer s.storing.Unlock()
	if err := s.known.refresh(); err != nil {
		return false, err
	}
	f.ID, f.Origin = cause.ID(f), cmp.Or(f.Origin, &l.Origin)
	for _, known := range s.known.all() {
		if known.ID == f.ID || cause.Same(known, f) {
			s.countInstance(known)
			return false, nil
		}
	}
	err = report.Create(s.campaign.FindingDir(f.ID), f)
	if errors.Is(err, fs.ErrExist) {
		s.countInstance(f)
		return false, nil
	}
	if err != nil {
		return false, err
	}
	mark, repeats := cause.Repeats(f, s.known.all())
	if repeats {
		if err := corpus.SetMark(s.campaign.FindingDir(f.ID), mark); err != nil {
			return false, err
		}
	} else {
		s.Progress.Event(fmt.Sprintf("%s %s: %s", f.Verdict, f.ID, f.Title))
	}
	return !repeats, s.known.refresh()
}
