package campaign

import (
	"slices"
	"testing"

	"offuzz/corpus"
	"offuzz/oracle"
)

// A worker that is killed while it examines one of a kind leaves more of that kind on disk than may wait.
func TestAStoredTwinLeavesNoFile(t *testing.T) {
	c, err := corpus.Start(t.TempDir(), 1)
	if err != nil {
		t.Fatal(err)
	}
	q := newQueue(c, &ledger{worker: &corpus.Worker{}})
	for _, id := range []string{"a", "b", "c"} {
		f := corpus.Failure{ID: id, Outcome: oracle.CompilerCrash, Signature: "in expand"}
		if err := c.Enqueue(f); err != nil {
			t.Fatal(err)
		}
		if err := q.add(&lead{Failure: f}); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := c.QueuedIDs(); err != nil || !slices.Equal(stored, []string{"a", "b"}) || q.leads[0].twins != 1 {
		t.Errorf("got the files %v and %d twins, %v", stored, q.leads[0].twins, err)
	}
}
