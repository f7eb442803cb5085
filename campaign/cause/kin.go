package cause

import (
	"slices"
	"time"

	"offuzz/corpus"
	"offuzz/reduce"
	"offuzz/reduce/control"
)

// Repeats returns the mark for a new finding that is probably one of the known bugs in another guise. The evidence is
// too weak for [Same], whose verdict discards the finding, but a vendor would not want the two filed apart.
func Repeats(f *corpus.Finding, known []*corpus.Finding) (corpus.Mark, bool) {
	for _, other := range known {
		if other.Mark.Dismissed() || other.Verdict != f.Verdict {
			continue
		}
		if reason := kinship(other, f); reason != "" {
			note := "marked by the campaign: both fail on the same toolchains, and " + reason
			return corpus.Mark{State: corpus.Duplicate, Of: other.ID, Note: note, When: time.Now().UTC()}, true
		}
	}
	return corpus.Mark{}, false
}

// kinship says what two findings have in common besides the toolchains that fail and the stage at which they do,
// or nothing if that is too little.
func kinship(a, b *corpus.Finding) string {
	sa, sb := Of(a.Failure), Of(b.Failure)
	atBuild := sa.Outcome.AtBuild()
	if atBuild != sb.Outcome.AtBuild() || !arePeers(a, b) {
		return ""
	}
	aCures, bCures := Cures(a), Cures(b)
	uncured := len(aCures) == 0 || len(bCures) == 0
	if sa == sb && sa.Telling() && uncured {
		return "at the same place in the compiler"
	}
	oneRoute := Route(a.Dialect) == Route(b.Dialect)
	onePlace := sa == sb && Route(a.Dialect).Language == Route(b.Dialect).Language
	for _, cure := range aCures {
		for _, other := range bCures {
			// At run time, embedding cures every fault of deep copies.
			if atBuild && cure.Edit == other.Edit && (onePlace || cure.Edit == control.EmbedMember) {
				return "the edit " + string(cure.Edit) + " cures both"
			}
			if trait, ok := control.Rarity(cure.Site, other.Site); ok && oneRoute {
				return "the cures of both concern the trait " + string(trait)
			}
		}
	}
	if !atBuild && oneRoute && !uncured && onOneItem(aCures[0], bCures[0]) {
		return "the best cures of both concern the same kind of item"
	}
	return ""
}

// onOneItem reports whether two changes concern the same clause and the same kind of item in it.
func onOneItem(a, b reduce.Change) bool {
	site := control.Essence(a.Site)
	return site == control.Essence(b.Site) && slices.ContainsFunc([]control.Trait{control.Array, control.Structure, control.Member}, func(t control.Trait) bool {
		return reduce.Site(t).Within(site)
	})
}
