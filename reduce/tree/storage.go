package tree

import (
	"slices"

	"offuzz/prog"
	"offuzz/prog/directive"
	"offuzz/reduce"
	"offuzz/reduce/control"
)

// allocation is what a statement allocates. Without dimensions it is one element.
type allocation struct {
	holder *prog.Var
	dims   []*prog.Dim
	zeroed bool
}

// allocationBy recognises an Allocate, and an assignment or declaration whose value is C's malloc or calloc.
func (v *view) allocationBy(n prog.Node) *allocation {
	var holder *prog.Var
	var value prog.Expr
	switch n := n.(type) {
	case *prog.Allocate:
		if n.Space != prog.Heap {
			return nil
		}
		return &allocation{holder: v.variable[n.Dst], dims: n.Dims}
	case *prog.Assign:
		holder, value = v.variable[n.Dst], n.Src
	case *prog.Var:
		holder, value = n, n.Init
	}
	if cast, ok := value.(*prog.Convert); ok {
		value = cast.X
	}
	call, ok := value.(*prog.Library)
	if !ok || call.Name != "malloc" && call.Name != "calloc" {
		return nil
	}
	bytes := call.Args[0]
	if call.Name == "calloc" {
		bytes = prog.Apply(bytes, prog.Mul, call.Args[1])
	}
	count, ok := withoutSizeOf(bytes)
	if !ok {
		return nil
	}
	a := &allocation{holder: holder, zeroed: call.Name == "calloc"}
	if count != nil && !isValue(count, 1) {
		a.dims = prog.Dims(count)
	}
	return a
}

// withoutSizeOf returns what multiplies the sizeof in a product, or nil if that is all of it.
func withoutSizeOf(bytes prog.Expr) (count prog.Expr, ok bool) {
	product, isProduct := bytes.(*prog.Binary)
	if !isProduct || product.Op != prog.Mul {
		return nil, is[*prog.SizeOf](bytes)
	}
	other := product.Y
	if count, ok = withoutSizeOf(product.X); !ok {
		other = product.X
		count, ok = withoutSizeOf(product.Y)
	}
	if count == nil {
		return other, ok
	}
	return prog.Apply(count, prog.Mul, other), ok
}

// freed returns what a statement frees, or nil.
func freed(n prog.Node) prog.Expr {
	switch n := n.(type) {
	case *prog.Free:
		return n.X
	case *prog.Eval:
		return freed(n.X)
	case *prog.Library:
		if n.Name == "free" {
			return n.Args[0]
		}
	}
	return nil
}

// embeddedType returns the type of what is allocated for x, if that is always the same and known.
func (v *view) embeddedType(x *prog.Var) (t prog.Type, zeroed bool) {
	var elem prog.Type
	switch holder := v.declared(x).(type) {
	case *prog.Pointer:
		elem = holder.Elem
	case *prog.Descriptor:
		elem = holder.Elem
	}
	if elem == nil || v.isParameter(x) || v.holds(elem, v.parent[x], 0) {
		return nil, false
	}
	for _, n := range v.nodes {
		a := v.allocationBy(n)
		if a == nil || a.holder != x {
			continue
		}
		allocated := elem
		if len(a.dims) > 0 {
			array := &prog.Array{Elem: elem}
			for _, d := range a.dims {
				lower, lowerKnown := v.lowerBound(d)
				upper, upperKnown := v.constant(d.Upper)
				if !lowerKnown || !upperKnown {
					return nil, false
				}
				fixed := &prog.Dim{Upper: lit(upper)}
				if lower != v.first() {
					fixed.Lower = lit(lower)
				}
				array.Dims = append(array.Dims, fixed)
			}
			allocated = array
		}
		if t != nil && !prog.Equal(t, allocated) {
			return nil, false
		}
		t, zeroed = allocated, a.zeroed
	}
	if d, ok := v.declared(x).(*prog.Descriptor); ok && t == nil && d.Storage == prog.Allocatable && d.Rank == 0 {
		// An assignment may allocate it.
		return elem, false
	}
	return t, zeroed
}

// maxEmbedding bounds how deep [view.holds] looks.
const maxEmbedding = 16

// holds reports whether an object of type t is or embeds the structure.
func (v *view) holds(t prog.Type, structure prog.Node, depth int) bool {
	if array, ok := v.file.Resolve(t).(*prog.Array); ok {
		return v.holds(array.Elem, structure, depth)
	}
	of := v.file.Struct(t)
	return of != nil && (of == structure || depth > maxEmbedding ||
		slices.ContainsFunc(of.Fields, func(f *prog.Var) bool { return v.holds(f.Type, structure, depth+1) }))
}

// embedding returns the ways to give x the storage that is allocated for it, or none if that cannot be done.
func (v *view) embedding(x *prog.Var) []way {
	t, zeroed := v.embeddedType(x)
	if t == nil {
		return nil
	}
	keep := func(s *script) { s.embed(x, t, zeroed) }
	if !is[*prog.Struct](v.parent[x]) {
		return []way{keep}
	}
	// The structure's own item covers the member now, but may have to be copied as the member was.
	drop := func(s *script) {
		keep(s)
		for _, use := range v.uses[x] {
			item := v.designator(use.(prog.Expr))
			if c, listed := v.listed[item]; listed && v.leaf(item) == x && c.Kind != directive.Reduction && !v.updates(v.parent[item]) {
				s.forget(item)
			}
		}
	}
	return []way{drop, func(s *script) { drop(s); s.copyHolders(x) }, keep}
}

// updates reports whether n is an update directive.
func (v *view) updates(n prog.Node) bool {
	d, _ := v.directive(n)
	return d.Is(directive.TargetUpdate) || d.Is(directive.Update)
}

func (s *script) embed(x *prog.Var, t prog.Type, zeroed bool) {
	set(s, x, func(now *prog.Var) {
		now.Type, now.Init = t, nil
		if s.isTargeted(x) {
			now.Attr |= prog.Target
		}
		if zeroed && !is[*prog.Struct](s.parent[x]) {
			now.Init = s.startingWith(t, s.scopeOf(x), 0)
		}
	})
	if !s.isParameter(x) {
		for _, value := range s.given(x) {
			s.replace(value, s.startingWith(t, s.scopeOf(x), 0))
		}
	}
	for _, use := range s.uses[x] {
		e := use.(prog.Expr)
		outer := s.parent[e]
		if dummy := s.parameter(e); dummy != nil && s.steps[dummy] == nil && s.isHolder(dummy) {
			s.embed(dummy, t, false)
		}
		c, listed := s.listed[e]
		call, _ := outer.(*prog.Library)
		switch {
		case listed && (c.Kind == directive.Attach || c.Kind == directive.Detach):
			s.forget(e)
		case s.allocationBy(outer) != nil && target(outer) == e, freed(outer) == e, target(outer) == e && setsNull(outer):
			s.drop(e)
		case call != nil && (call.Name == prog.Allocated || call.Name == prog.Associated):
			s.replace(call, s.literal(prog.Bool, 1))
		case !s.fortran() && !listed && !is[*prog.Array](t):
			s.wrap(e, func(e prog.Expr) prog.Expr { return &prog.AddressOf{X: e} })
		}
	}
}

// isTargeted reports whether a Fortran pointer is set to point into the variable x.
func (v *view) isTargeted(x *prog.Var) bool {
	for a := range all[*prog.Associate](v) {
		if v.variable[rootOf(a.Src)] == x {
			return true
		}
	}
	return false
}

// isHolder reports whether x is a Fortran allocatable or pointer.
func (v *view) isHolder(x *prog.Var) bool {
	d, ok := v.declared(x).(*prog.Descriptor)
	return ok && d.Storage != prog.AssumedShape
}

func setsNull(n prog.Node) bool {
	switch n := n.(type) {
	case *prog.Assign:
		return is[*prog.Null](n.Src)
	case *prog.Associate:
		return is[*prog.Null](n.Src)
	}
	return false
}

// copyHolders makes the clauses that map a structure with the member x copy it both ways.
func (s *script) copyHolders(x *prog.Var) {
	isHolder := func(item prog.Expr) bool {
		t := s.typeOf(item)
		if section, ok := t.(*prog.Descriptor); ok {
			t = section.Elem
		}
		return t != nil && s.holds(t, s.parent[x], 0)
	}
	for n, d := range s.directives {
		var holders []prog.Expr
		for _, c := range d.Clauses {
			if d.Info(c.Kind).Class == directive.Maps && !s.updates(n) && c.Kind != directive.Present {
				holders = append(holders, slices.DeleteFunc(slices.Clone(c.Args), func(e prog.Expr) bool { return !isHolder(e) })...)
			}
		}
		if len(holders) == 0 {
			continue
		}
		s.changeDirective(n, func(d prog.Directive) (prog.Directive, bool) {
			d, _ = directive.Forget(d, func(e prog.Expr) bool { return slices.Contains(holders, e) })
			d.Clauses = slices.Insert(d.Clauses, 0, fullCopy(d, holders))
			return d, true
		})
	}
}

// fullCopy returns the clause with which d copies as much of the items as it can.
func fullCopy(d prog.Directive, items []prog.Expr) prog.Clause {
	switch {
	case d.Is(directive.TargetEnterData):
		return directive.NewClause(directive.Map, []directive.Word{directive.MapTo}, items...)
	case d.Is(directive.TargetExitData):
		return directive.NewClause(directive.Map, []directive.Word{directive.MapFrom}, items...)
	case d.Is(directive.EnterData):
		return directive.NewClause(directive.Copyin, nil, items...)
	case d.Is(directive.ExitData):
		return directive.NewClause(directive.Copyout, nil, items...)
	}
	return directive.CopyBothWays(d.API, items...)
}

// embeddings offers to declare with a fixed size what is allocated.
func embeddings(v *view) []edit {
	var edits []edit
	for x := range all[*prog.Var](v) {
		if ways := v.embedding(x); ways != nil {
			edits = append(edits, cut(v.label(x), ways...))
		}
	}
	return edits
}

// embeddingControls is [embeddings] for what meets the device.
func embeddingControls(v *view) []edit {
	var edits []edit
	for x := range all[*prog.Var](v) {
		ways := v.embedding(x)
		if ways == nil {
			continue
		}
		edits = append(edits, atSites(v.sitesOf(x), func(site reduce.Site) reduce.Change {
			if is[*prog.Struct](v.parent[x]) {
				return control.Embedding(site, x.Name)
			}
			storage := "on the heap"
			if d, ok := v.declared(x).(*prog.Descriptor); ok {
				storage = map[prog.Storage]string{prog.Allocatable: "allocatable", prog.FortranPointer: "a pointer"}[d.Storage]
			}
			return control.FixingStorage(site, x.Name, storage)
		}, ways...)...)
	}
	return edits
}
