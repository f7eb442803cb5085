package tree

import (
	"slices"

	"offuzz/prog"
	"offuzz/prog/directive"
	"offuzz/prog/sema"
	"offuzz/reduce"
	"offuzz/reduce/control"
)

// place describes the directive of n to the controls.
func (v *view) place(n prog.Node) control.Place[prog.Expr] {
	p := control.Place[prog.Expr]{Notation: v.notation(), TraitsOf: v.itemTraits}
	p.Directive, _ = v.directive(n)
	for c := range above[*prog.Construct](v, n) {
		p.Around = slices.Insert(p.Around, 0, c.Directive)
	}
	c, ok := n.(*prog.Construct)
	if !ok {
		return p
	}
	if inner := innerConstruct(c); inner != nil {
		p.Inner = &inner.Directive
	}
	for i, l := range v.nest(c) {
		p.Nest = append(p.Nest, v.loopTraits(l)...)
		if i > 0 && l.Type == nil && !v.fortran() && !p.Lists(c.Directive, l.Var.Name, directive.Privatises) {
			p.Indices = append(p.Indices, l.Var)
		}
	}
	if c.Directive.Offloads() {
		p.Unlisted = v.implicitlyMapped(c)
	}
	return p
}

// implicitlyMapped returns the arrays and structures from outside that a kernel uses and that its directive does not list.
func (v *view) implicitlyMapped(c *prog.Construct) []prog.Expr {
	var items []prog.Expr
	var seen []*prog.Var
	for use := range prog.Find[*prog.Ident](c.Body) {
		x := v.variable[use]
		if x == nil || v.within(x, c) || slices.Contains(seen, x) {
			continue
		}
		seen = append(seen, x)
		t := v.typeOf(use)
		listed := v.notation().Lists(c.Directive, v.notation().Item(use).Base, directive.Maps, directive.Privatises)
		if !listed && !is[*prog.Scalar](t) && !is[*prog.Pointer](t) && !is[*prog.Closure](t) && x.Attr&prog.Const == 0 {
			items = append(items, use)
		}
	}
	return items
}

// siteOf returns the site of a change at n: the directive that n belongs to or lies under, and the given traits.
func (v *view) siteOf(n prog.Node, focus ...[]control.Trait) reduce.Site {
	for ; n != nil; n = v.parent[n] {
		if _, ok := v.directive(n); ok {
			return v.place(n).Site(focus...)
		}
	}
	return control.NewSite([]control.Trait{control.Trait(v.program.Dialect.API)}, slices.Concat(focus...))
}

// sitesOf returns a site for each way in which x meets the device: each clause that lists it or, failing that,
// each kernel that uses it. A change to x cures a bug at any of them.
func (v *view) sitesOf(x *prog.Var) []reduce.Site {
	var listed, used []reduce.Site
	for _, alias := range v.passedAs(x) {
		for _, use := range v.uses[alias] {
			e, ok := use.(prog.Expr)
			if !ok {
				continue
			}
			item := v.designator(e)
			if c, ok := v.listed[item]; ok && v.leaf(item) == alias {
				p := v.place(v.parent[item])
				listed = append(listed, p.Site(p.ClauseTraits(c, item)))
			} else if v.onDevice(use) {
				used = append(used, v.siteOf(use, v.itemTraits(e)))
			}
		}
	}
	// The most specific comes first, and is the one that a control is stored with.
	slices.SortStableFunc(listed, func(a, b reduce.Site) int { return len(b) - len(a) })
	return slices.Compact(slices.Concat(listed, used))
}

// passedAs returns x and the parameters that it is passed for.
func (v *view) passedAs(x *prog.Var) []*prog.Var {
	aliases := []*prog.Var{x}
	for i := 0; i < len(aliases); i++ {
		for _, use := range v.uses[aliases[i]] {
			if e, ok := use.(prog.Expr); ok {
				if p := v.parameter(e); p != nil && !slices.Contains(aliases, p) {
					aliases = append(aliases, p)
				}
			}
		}
	}
	return aliases
}

// atSites returns the same edit once for each site.
func atSites(sites []reduce.Site, change func(reduce.Site) reduce.Change, ways ...way) []edit {
	edits := make([]edit, len(sites))
	for i, site := range sites {
		edits[i] = controlEdit(change(site), ways...)
	}
	return edits
}

// itemTraits returns what the declarations say of a designator.
func (v *view) itemTraits(item prog.Expr) []control.Trait {
	x := v.leaf(item)
	if x == nil {
		return nil
	}
	var traits []control.Trait
	switch root := v.variable[rootOf(item)]; {
	case root == nil || is[*prog.Struct](v.parent[root]):
		traits = append(traits, control.Member)
	case is[*prog.Program](v.parent[root]):
		traits = append(traits, control.Global)
	case v.isParameter(root):
		traits = append(traits, control.Dummy)
	}
	return append(traits, v.typeTraits(x.Type, v.scopeOf(x))...)
}

func (v *view) typeTraits(t prog.Type, s *sema.Scope) []control.Trait {
	var traits []control.Trait
	switch t := s.Resolve(t).(type) {
	case *prog.Scalar:
		return kindTraits(t.Kind)
	case *prog.Character:
		return []control.Trait{control.Character}
	case *prog.Named:
		return []control.Trait{control.Structure}
	case *prog.Closure:
		return []control.Trait{"lambda"}
	case *prog.Array:
		traits = []control.Trait{control.Array}
		if slices.ContainsFunc(t.Dims, func(d *prog.Dim) bool { return d.Upper == nil || !s.IsConstant(d.Upper) }) {
			traits = append(traits, control.RunTimeSize)
		}
	case *prog.Descriptor:
		traits = []control.Trait{control.Dynamic, storageTraits[t.Storage]}
	case *prog.Pointer:
		traits = []control.Trait{control.Dynamic}
	case *prog.Reference:
		traits = []control.Trait{"reference"}
	}
	return append(traits, v.typeTraits(s.Elem(t), s)...)
}

var storageTraits = map[prog.Storage]control.Trait{
	prog.Allocatable: control.Allocatable, prog.FortranPointer: control.Pointer, prog.AssumedShape: control.AssumedShape,
}

func kindTraits(k prog.Kind) []control.Trait {
	var traits []control.Trait
	switch {
	case k == prog.Void:
		return nil
	case k == prog.Bool:
		return []control.Trait{control.Logical}
	case sema.IsComplex(k):
		return []control.Trait{control.Complex}
	case sema.IsReal(k):
		return []control.Trait{control.Real}
	case sema.IsUnsigned(k):
		traits = []control.Trait{control.Unsigned}
	}
	if size := sema.SizeOf(k); size < 4 {
		traits = append(traits, control.Narrow)
	} else if size > 4 {
		traits = append(traits, control.Wide)
	}
	return traits
}

func (v *view) loopTraits(l *prog.Loop) []control.Trait {
	var traits []control.Trait
	if is[*prog.Pointer](v.typeOf(l.Var)) {
		return []control.Trait{control.PointerIndex}
	}
	for _, t := range kindTraits(v.kindOf(l.Var)) {
		traits = append(traits, t+"-index")
	}
	if v.descends(l.Step) {
		traits = append(traits, control.Downward)
	}
	if step, _ := v.constant(l.Step); l.Step != nil && step != 1 && step != -1 {
		traits = append(traits, control.Stepped)
	}
	for _, bound := range []prog.Expr{l.From, l.To, l.Step} {
		if bound == nil {
			continue
		}
		for use := range prog.Find[*prog.Ident](bound) {
			if x := v.variable[use]; x != nil && v.isCounter(x) {
				traits = append(traits, control.NonRectangular)
			} else if !v.scope[use].IsConstant(use) {
				traits = append(traits, control.RunTimeBounds)
			}
		}
	}
	if count, ok := v.span(l.From, l.To, l.Step, l.Cmp); ok && count <= 0 {
		traits = append(traits, "zero-trip")
	}
	return traits
}
