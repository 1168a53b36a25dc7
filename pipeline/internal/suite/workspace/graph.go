package workspace

import (
	"path"
	"slices"
	"strings"
)

func (r *Repo) link() {
	byName := map[[2]string][]*Project{}
	for _, p := range r.Projects {
		r.read(p)
		key := [2]string{string(p.Kind), p.Name}
		byName[key] = append(byName[key], p)
	}
	for _, p := range r.Projects {
		for _, name := range p.names {
			p.need(byName[[2]string{string(p.Kind), name}]...)
		}
		for _, dir := range p.dirs {
			p.need(r.at(p.Kind, dir))
		}
	}
}

func (p *Project) need(others ...*Project) {
	for _, q := range others {
		if q != nil && q != p && !slices.Contains(p.Needs, q) {
			p.Needs = append(p.Needs, q)
		}
	}
}

// Closure lists projects and all that they need, each after its own needs.
func Closure(projects ...*Project) []*Project {
	var order []*Project
	seen := map[*Project]bool{}
	var visit func(p *Project)
	visit = func(p *Project) {
		if seen[p] {
			return
		}
		seen[p] = true
		for _, q := range p.Needs {
			visit(q)
		}
		order = append(order, p)
	}
	for _, p := range projects {
		visit(p)
	}
	return order
}

// Touched lists the projects that a changed file is part of. Where that is in doubt, it lists more.
func (r *Repo) Touched(file string) []*Project {
	var found []*Project
	kind := KindOf(file)
	if owner := r.Owner(kind, file); owner != nil {
		found = append(found, owner)
	}
	for _, dir := range Up(path.Dir(file)) {
		if len(r.byDir[dir]) > 0 {
			if len(found) == 0 || found[0].Dir != dir {
				found = append(found, r.byDir[dir]...)
			}
			break
		}
	}
	if ext := path.Ext(file); ext == ".md" || ext == ".rst" {
		return found
	}
	if len(found) == 0 {
		return r.Projects
	}
	// A lockfile, a shared config or a conftest.py also rules the projects in the folders below it.
	for _, p := range r.Projects {
		if p.Dir != path.Dir(file) && Within(p.Dir, path.Dir(file)) && (kind == "" || kind == p.Kind && kind != Go) {
			found = append(found, p)
		}
	}
	return found
}

// Affected lists the projects that the changed files touch, those that depend on them, and the
// projects around them whose own test command may reach inside.
func (r *Repo) Affected(changed []string) []*Project {
	hit := map[*Project]bool{}
	for _, file := range changed {
		for _, p := range r.Touched(file) {
			hit[p] = true
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range r.Projects {
			if !hit[p] && slices.ContainsFunc(p.Needs, func(q *Project) bool { return hit[q] }) {
				hit[p], grew = true, true
			}
		}
	}
	var affected []*Project
	for _, p := range r.Projects {
		if hit[p] || slices.ContainsFunc(r.Projects, func(q *Project) bool { return hit[q] && p.encloses(q) }) {
			affected = append(affected, p)
		}
	}
	return affected
}

func (p *Project) encloses(q *Project) bool {
	switch p.Kind {
	case Make, Custom:
		return Within(q.Dir, p.Dir)
	case Node, Python:
		return p.Kind == q.Kind && Within(q.Dir, p.Dir)
	}
	return false
}

// Nested lists the projects of p's kind in the folders below it.
func (r *Repo) Nested(p *Project) []*Project {
	var nested []*Project
	for _, q := range r.Projects {
		if q != p && q.Kind == p.Kind && Within(q.Dir, p.Dir) {
			nested = append(nested, q)
		}
	}
	return nested
}

// Module splits a dotted name such as tests.test_a.Case into the file that it starts with and the
// names after that. Without such a file, it returns "" and every name.
func (r *Repo) Module(dir, dotted, ext string) (file string, rest []string) {
	parts := strings.Split(dotted, ".")
	for n := len(parts); n > 0; n-- {
		if file := r.Locate(dir, strings.Join(parts[:n], "/")+ext); file != "" {
			return file, parts[n:]
		}
	}
	return "", parts
}
