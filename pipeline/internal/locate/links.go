package locate

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
)

// lenders is how many of the best files pass evidence on to the files that they are tied to.
const lenders = 10

// best returns, in order, the limit highest-scoring files that keep accepts. It sorts only a few
// at a time, so that its cost grows no faster than the repository.
func best(files []*file, limit int, keep func(*file) bool) []*file {
	var top []*file
	floor := math.SmallestNonzeroFloat64
	for _, f := range files {
		if f.score < floor || !keep(f) {
			continue
		}
		if top = append(top, f); len(top)/2 > limit {
			slices.SortFunc(top, byScore)
			top, floor = top[:limit], top[limit-1].score
		}
	}
	slices.SortFunc(top, byScore)
	return top[:min(len(top), limit)]
}

func byScore(a, b *file) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Path, b.Path))
}

// shareWithSubjects credits the source that the best tests cover. A report shows how code is
// used, and so often reads more like a test than like the code at fault.
func shareWithSubjects(files []*file) {
	tests := best(files, lenders, func(f *file) bool { return f.role == roleTest })
	byName := map[string][]*file{}
	for _, test := range tests {
		subject, _ := testSubject(test.Path)
		byName[subject] = nil
	}
	for _, f := range files {
		name := strings.TrimPrefix(path.Base(modulePath(f.Path)), "_")
		if same, ok := byName[name]; ok && f.role == roleSource {
			byName[name] = append(same, f)
		}
	}
	for _, test := range tests {
		subject, _ := testSubject(test.Path)
		found := nearest(byName[subject], test)
		for _, f := range found {
			if value := math.Pow(test.score/max(tests[0].score, 1), 2) / float64(len(found)); value > f.evidence[byTest] {
				f.evidence[byTest], f.testedBy = value, test
			}
		}
	}
}

// nearest keeps the files whose folders have the most names in common with those of another.
func nearest(files []*file, to *file) (found []*file) {
	folders := strings.Split(path.Dir(to.Path), "/")
	most := math.MinInt
	for _, f := range files {
		shared := 0
		for folder := range strings.SplitSeq(path.Dir(f.Path), "/") {
			if slices.Contains(folders, folder) {
				shared += 10
			} else {
				shared--
			}
		}
		if shared > most {
			most, found = shared, nil
		}
		if shared == most {
			found = append(found, f)
		}
	}
	return found
}

// shareWithImports credits what the best files of one role import, unless most files do.
func shareWithImports(files []*file, from role, strength float64) {
	importers := best(files, lenders, func(f *file) bool { return f.role == from && len(f.imports) > 0 })
	modules, popularity := map[term][]*file{}, map[term]int{}
	for _, importer := range importers {
		for _, key := range importer.imports {
			modules[key] = nil
		}
	}
	for _, f := range files {
		for _, key := range f.imports {
			if _, ok := modules[key]; ok {
				popularity[key]++
			}
		}
		if f.role != roleSource {
			continue
		}
		for _, key := range importKeys(f.Path) {
			if same, ok := modules[key]; ok {
				modules[key] = append(same, f)
			}
		}
	}
	for _, importer := range importers {
		for _, key := range importer.imports {
			found := nearest(modules[key], importer)
			rarity := idf(min(popularity[key], len(files)), len(files)) / idf(1, len(files))
			for _, f := range found {
				value := strength * importer.score / max(importers[0].score, 1) * rarity / math.Sqrt(float64(len(found)))
				if f != importer && value > f.evidence[byImporter] {
					f.evidence[byImporter], f.importedBy = value, importer
				}
			}
		}
	}
}

// importKeys are the keys by which a file can be imported: with its folder's name and without.
func importKeys(p string) []term {
	module := modulePath(p)
	if strings.HasSuffix(p, ".go") { // Go imports whole folders
		module = p[:max(strings.LastIndexByte(p, '/'), 0)]
	}
	dir, name := path.Split(module)
	if dir == "" {
		return []term{moduleKey(name)}
	}
	lastTwo := module[strings.LastIndexByte(dir[:len(dir)-1], '/')+1:]
	return []term{moduleKey(lastTwo), moduleKey(name)}
}
