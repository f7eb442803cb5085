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
		if other.Mark.Dismissed() || other.Verdict != f.Verdict || other.Failure.Cell.Family != f.Failure.Cell.Family {
			continue
		}
		if reason := kinship(other, f); reason != "" {
			return corpus.Mark{State: corpus.Duplicate, Of: other.ID, Note: "marked by the campaign: " + reason, When: time.Now().UTC()}, true
		}
	}
	return corpus.Mark{}, false
}

// peculiar is how many traits of storage make an item so unusual that two faults are unlikely to need just that one.
const peculiar = 3

// kinship says what two findings of one family have in common, or nothing if that is too little.
func kinship(a, b *corpus.Finding) string {
	sa, sb := Of(a.Failure), Of(b.Failure)
	atBuild, oneRoute := sa.Outcome.AtBuild(), Route(a.Dialect) == Route(b.Dialect)
	peers := atBuild == sb.Outcome.AtBuild() && arePeers(a, b)
	// The cures of such findings mostly move the second program's data out of the way, and so differ.
	if peers && oneRoute && needsCompany(a) && needsCompany(b) {
		return "the same toolchains fail, and only when one program runs after another"
	}
	aCures, bCures := Cures(a), Cures(b)
	if len(aCures) == 0 || len(bCures) == 0 {
		if peers && sa == sb && sa.Telling() {
			return "the same toolchains fail at the same place"
		}
		return ""
	}

	if oneRoute && onOneItem(aCures[0], bCures[0], peers && !atBuild) {
		return "the best cures concern the same clause and kind of item"
	}
	if !peers {
		return ""
	}
	if best := aCures[0]; best.Edit == bCures[0].Edit {
		// At run time, embedding cures every fault of deep copies.
		if atBuild && sa.Outcome == sb.Outcome && best.Edit == control.EmbedMember {
			return "the same toolchains fail, and embedding a member is the best cure of both"
		}
		// Dropping a clause or its item cures every fault in it.
		drops := best.Edit == control.DropClause || best.Edit == control.DropItem
		if trait, ok := control.Rarity(best.Site, bCures[0].Site); ok && oneRoute && !drops {
			return "the same toolchains fail, and the best cure of both concerns the trait " + string(trait)
		}
	}
	if atBuild && sa == sb && Route(a.Dialect).Language == Route(b.Dialect).Language {
		for _, cure := range aCures {
			if slices.ContainsFunc(bCures, func(other reduce.Change) bool { return other.Edit == cure.Edit }) {
				return "the same toolchains fail at the same place, and the edit " + string(cure.Edit) + " cures both"
			}
		}
	}
	return ""
}

func needsCompany(f *corpus.Finding) bool { return f.Origin != nil && len(f.Origin.Company) > 0 }

// onOneItem reports whether two cures concern the same clause and kind of item. Less will do if their findings
// fail at run time on the same toolchains.
func onOneItem(a, b reduce.Change, runAlike bool) bool {
	x, detail := control.Subject(a.Site)
	y, _ := control.Subject(b.Site)
	// A subject leaves out the leaves, so two edits of those may have nothing in common.
	if a.Edit != b.Edit || slices.Contains([]reduce.Edit{control.OtherLeaves, control.DropLeaves, control.Split, control.Combine}, a.Edit) {
		return runAlike && x == y && detail > 0
	}
	return x == y && detail >= peculiar || runAlike && (x.Within(y) || y.Within(x))
}
