package control

import (
	"slices"
	"strings"

	"offuzz/prog/dialect"
	"offuzz/prog/directive"
	"offuzz/reduce"
)

// Trait is one word of a [reduce.Site]. Besides those below, the names of leaves, clauses and modifiers are traits.
type Trait string

// Traits of a list item or variable.
const (
	Member      Trait = "member"
	Nested      Trait = "nested"
	Section     Trait = "section"
	Offset      Trait = "offset"
	Strided     Trait = "strided"
	RunTimeSize Trait = "run-time-size"
	Array       Trait = "array"
	Structure   Trait = "structure"
	// Dynamic is storage behind a pointer or descriptor.
	Dynamic Trait = "dynamic"
	Global  Trait = "global"
	Dummy   Trait = "parameter"
	// Allocatable, Pointer and AssumedShape are Fortran's.
	Allocatable  Trait = "allocatable"
	Pointer      Trait = "pointer"
	AssumedShape Trait = "assumed-shape"
)

// Traits of a type. A 4-byte integer has none.
const (
	Narrow    Trait = "narrow"
	Wide      Trait = "wide"
	Unsigned  Trait = "unsigned"
	Real      Trait = "real"
	Complex   Trait = "complex"
	Logical   Trait = "logical"
	Character Trait = "character"
)

// Traits of a loop nest.
const (
	RunTimeBounds  Trait = "run-time-bounds"
	Stepped        Trait = "stepped"
	Downward       Trait = "downward"
	NonRectangular Trait = "non-rectangular"
	PointerIndex   Trait = "pointer-index"
)

// Traits of what is called.
const (
	Procedure Trait = "procedure"
	Method    Trait = "method"
	Template  Trait = "template"
	Lambda    Trait = "lambda"
)

// UserDefined is the trait of a reduction whose operator the program declares.
const UserDefined Trait = "user-defined"

// NewSite returns the site with the traits, in their order and each once.
func NewSite(traits ...[]Trait) reduce.Site {
	var words []string
	for _, t := range slices.Concat(traits...) {
		if word := strings.ReplaceAll(string(t), " ", "-"); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return reduce.Site(strings.Join(words, " "))
}

// sharers are the leaves that only say how a loop's work is shared out.
var sharers = []directive.Leaf{
	directive.Teams, directive.Distribute, directive.Parallel, directive.For, directive.Simd, directive.Loop, directive.Taskloop, directive.Single,
}

// Essence returns a site without what reduction often cannot make ordinary, because the program's loop needs it: the
// leaves that share out the work, and a reduction's operator.
func Essence(site reduce.Site) reduce.Site {
	words := slices.DeleteFunc(strings.Fields(string(site)), func(word string) bool {
		return slices.Contains(sharers, directive.Leaf(word)) || slices.Contains(directive.Operators, directive.Word(word))
	})
	slices.Sort(words)
	return reduce.Site(strings.Join(words, " "))
}

var (
	typeTraits    = []Trait{Narrow, Wide, Unsigned, Real, Complex, Logical, Character}
	storageTraits = []Trait{Member, Nested, RunTimeSize, Array, Structure, Dynamic, Global, Dummy, Allocatable, Pointer}
)

// Subject returns the [Essence] of a site without its item's type and the form of its section, and how many
// traits are left that say how the item is stored.
func Subject(site reduce.Site) (subject reduce.Site, detail int) {
	words := slices.DeleteFunc(strings.Fields(string(Essence(site))), func(word string) bool {
		return slices.Contains(typeTraits, Trait(word)) || Trait(word) == Section || Trait(word) == Offset
	})
	for _, word := range words {
		if slices.Contains(storageTraits, Trait(word)) {
			detail++
		}
	}
	return reduce.Site(strings.Join(words, " ")), detail
}

// rarities are the traits of what few programs do. A compiler has a small piece of code for each, which one fault can spoil
// in many ways.
var rarities = []Trait{Strided, NonRectangular, PointerIndex, UserDefined, Trait(directive.Mapper), Trait(directive.Link)}

// Rarity returns a trait that both sites have and few others do, if there is one.
func Rarity(a, b reduce.Site) (Trait, bool) {
	for _, trait := range rarities {
		if one := reduce.Site(trait); one.Within(a) && one.Within(b) {
			return trait, true
		}
	}
	return "", false
}

// Place is a directive in a program, with what its controls need to know of the program.
// All but Notation and Directive may be left out.
type Place[E any] struct {
	directive.Notation[E]
	Directive directive.Directive[E]
	// Around holds the constructs that enclose it, outermost first.
	Around []directive.Directive[E]
	// Inner is the construct that is all of its body, if there is one.
	Inner *directive.Directive[E]
	// Unlisted holds the variables that its code uses and that are mapped implicitly.
	Unlisted []E
	// Indices holds the variables of its collapsed inner loops that are private only because they are collapsed.
	Indices []E
	// Nest holds the traits of the loops that it governs.
	Nest []Trait
	// TraitsOf returns what an item's declaration says of it.
	TraitsOf func(E) []Trait
}

// Site returns the site of a change at this place: the constructs in force, then the given traits.
func (p Place[E]) Site(focus ...[]Trait) reduce.Site {
	traits := []Trait{Trait(p.Directive.API)}
	for _, d := range p.Around {
		// A data region that outlives reduction is as likely to keep the program legal as to be part of the bug.
		if !d.Is(directive.TargetData) && !d.Is(directive.Data) {
			traits = append(traits, constructTraits(d)...)
		}
	}
	return NewSite(traits, constructTraits(p.Directive), p.Nest, slices.Concat(focus...))
}

// constructTraits names d's leaves and the clauses that no program needs to be legal.
func constructTraits[E any](d directive.Directive[E]) []Trait {
	var traits []Trait
	for _, l := range d.Leaves {
		// "parallel" is OpenACC's ordinary compute construct, so a site without one fits all three.
		if d.API != dialect.OpenACC || l != directive.Parallel {
			traits = append(traits, Trait(l))
		}
	}
	for _, c := range d.Clauses {
		if class := d.Info(c.Kind).Class; class != directive.Maps && class != directive.Privatises {
			traits = append(traits, Trait(c.Kind))
		}
	}
	return traits
}

// ClauseTraits returns the traits of a clause and of the given items of it.
func (p Place[E]) ClauseTraits(c directive.Clause[E], items ...E) []Trait {
	traits := []Trait{Trait(c.Kind)}
	for i, m := range c.Modifiers {
		switch {
		case m.Word == directive.MapToFrom || m.Word == directive.Sum || m.Word == directive.Postfix || c.Kind == "allocate":
		case c.Kind.Reduces() && i == len(c.Modifiers)-1 && !slices.Contains(directive.Operators, m.Word):
			traits = append(traits, UserDefined)
		default:
			traits = append(traits, Trait(m.Word))
		}
	}
	if p.Directive.Info(c.Kind).Items {
		for _, item := range items {
			traits = append(traits, p.ItemTraits(item)...)
		}
	}
	return traits
}

// ItemTraits returns the traits of a list item.
func (p Place[E]) ItemTraits(e E) []Trait {
	item := p.Item(e)
	traits := []Trait{Member, Nested}[:min(len(item.Members()), 2)]
	for _, step := range item.Steps {
		for _, s := range step.Subscripts {
			traits = append(traits, sectionTraits(s, p.Language)...)
		}
	}
	if p.TraitsOf != nil {
		traits = append(traits, p.TraitsOf(e)...)
	}
	return traits
}

func sectionTraits(s directive.Subscript, lang dialect.Language) []Trait {
	if len(s) < 2 {
		return nil
	}
	traits := []Trait{Section}
	first := "0"
	if lang == dialect.Fortran {
		first = "1"
	}
	if s[0] != "" && s[0] != first {
		traits = append(traits, Offset)
	}
	if len(s) > 2 {
		traits = append(traits, Strided)
	}
	if strings.Trim(strings.Join(s, ""), "0123456789+-*") != "" {
		traits = append(traits, RunTimeSize)
	}
	return traits
}
