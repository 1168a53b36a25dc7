package locate

import (
	"math"
	"path"
	"strings"
)

// signal is one kind of evidence. At 1 it is strong.
type signal uint8

const (
	byPathMention signal = iota
	byModuleMention
	byTrace
	byText
	byDefNames
	byDefinition
	byMessage
	byFileName
	byFolder
	byTest
	byImporter
	bySize
	signalCount
)

// weights are round numbers on purpose: on the cases they were chosen with, halving one changes little.
var weights = [signalCount]float64{
	byPathMention:   0.8,
	byModuleMention: 0.3,
	byTrace:         0.45,
	byText:          1,
	byDefNames:      0.2,
	byDefinition:    0.2,
	byMessage:       0.35,
	byFileName:      0.3,
	byFolder:        0.1,
	byTest:          0.2,
	byImporter:      0.1,
	bySize:          0.1,
}

// rolePriors scale the score of a file whose role the request is not about.
var rolePriors = [roleCount]float64{
	roleSource: 1, roleTest: 0.4, roleDoc: 0.35, roleExample: 0.5, roleOther: 0.6, roleSkipped: 1,
}

const (
	// saturation and lengthPenalty are k1 and b of BM25.
	saturation    = 1.2
	lengthPenalty = 0.65
	// plainName discounts a defined name that the request may only use as an English word.
	plainName = 0.2
)

func (f *file) raise(s signal, value float64) {
	f.evidence[s] = max(f.evidence[s], value)
}

func score(files []*file, q *query) {
	rarity := weighContent(files, q)
	weighPaths(files, q, rarity)
	normalise(files, q, byText, 2*idf(1, len(files)))
	normalise(files, q, byDefNames, 2*idf(1, len(files)))
	normalise(files, q, byDefinition, 2)
	normalise(files, q, byMessage, 4)
	normalise(files, q, byFileName, 2*idf(1, len(files)))
	normalise(files, q, byFolder, 2*idf(1, len(files)))
	for _, f := range files {
		f.score = f.sum()
	}
	shareWithSubjects(files)
	shareWithImports(files, roleTest, 1)
	shareWithImports(files, roleSource, 0.5)
	for _, f := range files {
		if f.sum() > 0 { // size alone is no evidence
			f.evidence[bySize] = min(math.Log1p(float64(f.words))/10, 1)
		}
		f.score = f.sum() * q.prior(f)
	}
}

func (f *file) sum() (total float64) {
	for s, value := range f.evidence {
		total += weights[s] * value
	}
	return total
}

func (q *query) prior(f *file) float64 {
	switch {
	case q.about[f.role]:
		return 1.2
	case f.named:
		return max(rolePriors[f.role], 0.7)
	}
	return rolePriors[f.role]
}

// idf is the rarity of a term that n of total files hold. It stays positive when all do.
func idf(n, total int) float64 {
	return math.Log(1 + (float64(total-n)+0.5)/(float64(n)+0.5))
}

// weighContent scores the files' digests, with BM25 for words. It returns each term's rarity.
func weighContent(files []*file, q *query) []float64 {
	holders, sourceHolders := make([]int, len(q.terms)), make([]int, len(q.terms))
	words, sources := 1, 0
	for _, f := range files {
		main := f.role == roleSource || q.about[f.role]
		if main {
			words += f.words
			sources++
		}
		for _, h := range f.hits {
			holders[h.index]++
			if main {
				sourceHolders[h.index]++
			}
		}
	}
	rarity, worth := make([]float64, len(q.terms)), make([]float64, len(q.terms))
	for i, t := range q.terms {
		rarity[i] = idf(holders[i], len(files))
		switch t.field {
		case defined:
			worth[i] = t.weight() / float64(max(sourceHolders[i], 1))
			if !t.code {
				worth[i] *= plainName
			}
		case inMessage:
			worth[i] = 1 / float64(max(sourceHolders[i], 1))
		default:
			rarity[i] = (rarity[i] + idf(sourceHolders[i], sources)) / 2
			worth[i] = t.weight() * rarity[i]
		}
	}
	average := max(float64(words)/float64(max(sources, 1)), 50)
	for _, f := range files {
		damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(f.words)/average)
		for _, h := range f.hits {
			switch count := float64(h.count); q.terms[h.index].field {
			case inText:
				f.evidence[byText] += worth[h.index] * count / (count + damping)
			case inDefName:
				f.evidence[byDefNames] += worth[h.index] * count / (count + damping)
			case defined:
				f.evidence[byDefinition] += worth[h.index]
			default:
				f.evidence[byMessage] += worth[h.index]
			}
		}
	}
	return rarity
}

// weighPaths scores the words of each file's name and of its folders.
func weighPaths(files []*file, q *query, rarity []float64) {
	type known struct{ sum, cover float64 }
	names := map[string]known{}
	weigh := func(name string) known {
		k, ok := names[name]
		if !ok {
			k.sum, k.cover = weighName(name, q, rarity)
			names[name] = k
		}
		return k
	}
	folders := map[string]float64{}
	for _, f := range files {
		dir, name := path.Split(modulePath(f.Path))
		k := weigh(name)
		f.evidence[byFileName] = k.sum * k.cover
		sum, ok := folders[dir]
		if !ok {
			for folder := range strings.SplitSeq(dir, "/") {
				k = weigh(folder)
				sum += k.sum * k.cover
			}
			folders[dir] = sum
		}
		f.evidence[byFolder] = sum
	}
}

// weighName returns the worth of the request's words in a name, and what part of the name they make up.
func weighName(name string, q *query, rarity []float64) (sum, cover float64) {
	var stems []string
	for _, id := range identifiers(name) {
		stems = appendStems(stems, id)
	}
	for _, s := range stems {
		if i, ok := q.find(termOf(inText, s)); ok {
			sum += q.terms[i].weight() * rarity[i]
			cover += 1 / float64(len(stems))
		}
	}
	if i, ok := q.find(termOf(inText, stems...)); ok {
		return max(sum, q.terms[i].weight()*rarity[i]), 1
	}
	return sum, cover
}

// normalise scales a signal so that the best likely file has 1. floor keeps a signal weak when even the best is.
func normalise(files []*file, q *query, s signal, floor float64) {
	best := floor
	for _, f := range files {
		best = max(best, f.evidence[s]*min(q.prior(f), 1))
	}
	if best == 0 {
		return
	}
	for _, f := range files {
		f.evidence[s] = min(f.evidence[s]/best, 1.5)
	}
}
