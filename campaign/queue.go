package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"offuzz/campaign/cause"
	"offuzz/corpus"
	"offuzz/oracle"
)

const (
	// maxQueue bounds a worker's queue, and so the campaign's files. The least promising failure makes way.
	maxQueue = 200
	// familiar is the familiarity at which a lead is more likely a known bug than a new one.
	familiar = 6
	// familiarShare is the part of an examiner's time that may go to failures like those already examined.
	familiarShare = 0.4
	// backlog is how many kinds of unfamiliar lead must wait for the spare examiners to start. More programs would
	// then only lengthen the queue.
	backlog = 8
)

// kind groups the leads that may well be one bug. Two of a kind are never examined at once.
type kind struct {
	cause.Symptom
	programs string
}

func (l *lead) kind() kind {
	if l.hangs() || l.symptom().Telling() {
		return kind{l.symptom(), cause.Route(l.cell.Dialect).String()}
	}
	return kind{l.symptom().Class(), fmt.Sprint(l.cell.Dialect, l.cell.Place, l.Origin.Family)}
}

// queue holds the failures that this worker will examine. Each is also a file, until it has been dealt with.
type queue struct {
	campaign *corpus.Campaign
	books    *ledger

	mu    sync.Mutex
	leads []*lead
	// examined counts the leads taken so far, by kind and by symptom, and fruitless those that gave no finding.
	examined  map[cause.Symptom]int
	fruitless map[kind]int
	// spent is the time that has gone to failures at build time (true) and at run time.
	spent   map[bool]time.Duration
	closed  bool
	changed chan struct{}
}

func newQueue(c *corpus.Campaign, books *ledger) *queue {
	return &queue{
		campaign: c, books: books, changed: make(chan struct{}),
		examined: map[cause.Symptom]int{}, fruitless: map[kind]int{}, spent: map[bool]time.Duration{},
	}
}

// familiarity is 0 for a lead that is like nothing examined so far, and grows with the chance that it is a known bug.
func (q *queue) familiarity(l *lead) int {
	misses, tried := q.fruitless[l.kind()]
	if l.hangs() && !tried {
		return 0
	}
	n := min(q.examined[l.symptom()], familiar/2) + 2*misses
	if l.foreseen {
		n += familiar / 2
	}
	if l.hangs() {
		// Each step of its reduction waits for a time limit, so after the first of its kind it gets only spare time.
		n += familiar
	}
	return n
}

// promise orders leads, best first.
func (q *queue) promise(a, b *lead) int {
	return cmp.Or(q.familiarity(a)-q.familiarity(b), len(a.Source[0].Text)-len(b.Source[0].Text))
}

// best picks the next lead. Compiler crashes come in endless variety and would crowd out wrong answers, so among
// unfamiliar leads the two stages get equal time.
func (q *queue) best(leads []*lead) *lead {
	spent := maps.Clone(q.spent)
	for _, l := range q.leads {
		if !l.taken.IsZero() {
			spent[l.Outcome.AtBuild()] += time.Since(l.taken)
		}
	}
	neglected := slices.DeleteFunc(slices.Clone(leads), func(l *lead) bool {
		return q.familiarity(l) >= familiar || spent[l.Outcome.AtBuild()] > spent[!l.Outcome.AtBuild()]
	})
	if len(neglected) > 0 {
		leads = neglected
	}
	return slices.MinFunc(leads, q.promise)
}

// add stores a lead, unless enough with its telling signature are queued. If the queue is then too long, the least
// promising lead of the commonest kind is passed over.
func (q *queue) add(l *lead) error {
	const enough = 2
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.ContainsFunc(q.leads, func(other *lead) bool { return other.ID == l.ID }) {
		return nil
	}
	kinds := map[kind][]*lead{}
	for _, other := range q.waiting() {
		kinds[other.kind()] = append(kinds[other.kind()], other)
	}
	if alike := kinds[l.kind()]; l.symptom().Telling() && len(alike) >= enough {
		alike[0].twins++
		// An adopted lead has a file already.
		return q.campaign.Dequeue(l.ID)
	}
	defer q.announce()
	q.leads, kinds[l.kind()] = append(q.leads, l), append(kinds[l.kind()], l)
	if len(q.leads) > maxQueue {
		commonest := slices.MaxFunc(slices.Collect(maps.Values(kinds)), func(a, b []*lead) int { return len(a) - len(b) })
		worst := slices.MaxFunc(commonest, q.promise)
		q.books.update(func(e *corpus.Entry) { e.PassedOver++ })
		if err := q.remove(worst); err != nil || worst == l {
			return err
		}
	}
	l.Worker = q.books.worker.Number
	return q.campaign.Enqueue(l.Failure)
}

func (q *queue) waiting() []*lead {
	return slices.DeleteFunc(slices.Clone(q.leads), func(l *lead) bool { return !l.taken.IsZero() })
}

func (q *queue) remove(l *lead) error {
	q.leads = slices.DeleteFunc(q.leads, func(other *lead) bool { return other == l })
	return q.campaign.Dequeue(l.ID)
}

// take waits for the most promising lead that is of no kind being examined, and says whether it is a familiar one.
// Until the queue is closed a spare examiner gets one only from a backlog, and no examiner gets a familiar one before
// familiarAt. It returns nil once the queue is closed and empty.
func (q *queue) take(ctx context.Context, spare bool, familiarAt time.Time) (l *lead, wasFamiliar bool, err error) {
	for ctx.Err() == nil {
		q.mu.Lock()
		changed, waiting := q.changed, q.waiting()
		finished := q.closed && len(waiting) == 0
		free := slices.DeleteFunc(waiting, func(l *lead) bool {
			return slices.ContainsFunc(q.leads, func(other *lead) bool { return !other.taken.IsZero() && other.kind() == l.kind() })
		})
		if len(free) > 0 {
			best := q.best(free)
			wasFamiliar = q.familiarity(best) >= familiar
			if q.closed || (!spare || q.backlogged(free)) && (!wasFamiliar || time.Now().After(familiarAt)) {
				l, best.taken = best, time.Now()
			}
		}
		q.mu.Unlock()
		if l != nil || finished {
			return l, wasFamiliar, nil
		}
		select {
		case <-changed:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
	return nil, false, ctx.Err()
}

func (q *queue) backlogged(leads []*lead) bool {
	kinds := map[kind]bool{}
	for _, l := range leads {
		if q.familiarity(l) < familiar/2 {
			kinds[l.kind()] = true
		}
	}
	return len(kinds) >= backlog
}

// finish removes a lead that has been examined.
func (q *queue) finish(l *lead, found bool) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.announce()
	q.examined[l.symptom()]++
	q.spent[l.Outcome.AtBuild()] += time.Since(l.taken)
	if q.fruitless[l.kind()]++; found {
		q.fruitless[l.kind()] = 0
	}
	return q.remove(l)
}

// close says that no more leads will come, so that all cores may go to those that are left.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.announce()
}

func (q *queue) announce() {
	close(q.changed)
	q.changed = make(chan struct{})
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.leads)
}

// adopt takes over the stored failures of this worker's number and of dead workers, if find knows their cells.
func (q *queue) adopt(find func(corpus.Failure) (*lane, oracle.Cell)) error {
	ids, err := q.campaign.QueuedIDs()
	if err != nil {
		return err
	}
	running, err := q.campaign.Running()
	if err != nil {
		return err
	}
	for _, id := range ids {
		f, err := q.campaign.Queued(id)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		lane, cell := find(f)
		if lane == nil || f.Worker != q.books.worker.Number && (running[f.Worker] || q.length() >= maxQueue) {
			continue
		}
		if err := q.add(&lead{Failure: f, lane: lane, cell: cell}); err != nil {
			return err
		}
	}
	return nil
}
