package changelog

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

var fix = record.Entry{Kind: record.EntryFixed, Text: "Count the discount in `total`"}

// In each file, what stands between « and » is what the entry adds.
func TestAnEntryIsInTheFilesStyle(t *testing.T) {
	for name, marked := range map[string]string{
		"under its group.md":  "# Changelog\n\n## [Unreleased]\n\n### Added\n\n- A cart (#1)\n\n### Fixed\n\n- A crash (#2)\n«- Count the discount in `total` (#7)\n»\n## [1.0.0] - 2024-01-01\n",
		"an empty release.md": "## Unreleased\n«\n### Fixed\n\n* count the discount in `total`\n»\n## 1.0.0 - 2024-01-01\n\n### Fixed\n\n* a crash ([#2])\n",
		"just released.md":    "# Log\n\n«## [Unreleased]\n\n- Count the discount in `total`. [#7](https://example.com/a2/issues/7)\n\n»## [1.0.0] - 2024-01-01\n\n- A crash. [#2](https://example.com/a2/issues/2)\n",
		"no date yet.md":      "## 1.1.0\n- One.\n«- Count the discount in `total`.\n»\n## 1.0.0 (2024-01-01)\n- Two.\n",
		"wrapped.rst": "Version 1.1\n-----------\n\nUnreleased\n\n-   An entry that goes on\n    below. :issue:`2` :pr:`3`\n«-   Count the discount in ``total``. :issue:`7`\n»\n\n" +
			"Version 1.0\n-----------\n\nReleased 2024-01-01\n",
		"a new group.rst": "1.1 (unreleased)\n****************\n\n«Bug fixes:\n\n- Count the discount in ``total`` (:issue:`7`).\n\n»Other changes:\n\n- One (:pr:`3`).\n\n" +
			"1.0 (2024-01-01)\n****************\n\nBug fixes:\n\n- Two (:issue:`2`). Thanks :user:`a`.\n",
		"just released.rst":   "«Unreleased\n==========\n\n- Count the discount in ``total``.\n\n»1.0 / 2024-01-01\n================\n\n- One.\n",
		"saved on Windows.md": "\uFEFF## Unreleased\r\n\r\n- One.\r\n\r\n- Two.«\r\n\r\n- Count the discount in `total`.\r\n»",
		"only a list":         "Changes\n\n«- Count the discount in `total`\n»- One\n",
	} {
		before, rest, _ := strings.Cut(marked, "«")
		added, after, _ := strings.Cut(rest, "»")
		change, ok := Write(record.Changelog{File: name}, memtree.Of(map[string]string{name: before + after}), fix, 7)
		if got := string(change.Data); !ok || got != before+added+after {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestALongEntryIsWrappedAsItsNeighboursAre(t *testing.T) {
	lines := learn([]string{"-   One that\n    is wrapped."}, false).write(strings.Repeat("word ", 20), 0)
	if len(lines) != 2 || len(lines[0]) > 72 || !strings.HasPrefix(lines[1], "    word") {
		t.Errorf("%q", lines)
	}
}

func TestALabelIsNotASmallFirstLetter(t *testing.T) {
	if lines := learn([]string{"* Fix a crash", "* deps: a@1", "* deps: b@2"}, false).write("add a key", 0); lines[0] != "* Add a key" {
		t.Errorf("%q", lines)
	}
}

func TestFragments(t *testing.T) {
	for want, c := range map[string]struct {
		earlier record.Fragment
		issue   int
	}{
		"changelog.d/7.bugfix.rst: Count the discount in ``total``.\n":                                          {record.Fragment{Path: "changelog.d/3.feature.rst", Text: "A cart.\n"}, 7},
		"news/+count-the-discount-in-total.fix.md: Count the discount in `total`\n":                             {record.Fragment{Path: "news/3.fix.md", Text: "A crash\n"}, 0},
		".changeset/count-the-discount-in-total.md: ---\n'shop': patch\n---\n\nCount the discount in `total`\n": {record.Fragment{Path: ".changeset/red-fox.md", Text: "---\n'shop': minor\n---\n\nA cart\n"}, 7},
	} {
		change, _ := Write(record.Changelog{File: c.earlier.Path, Fragments: []record.Fragment{c.earlier}}, memtree.Of(nil), fix, c.issue)
		if got := change.Path + ": " + string(change.Data); got != want || !isFragment(change.Path) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBare(t *testing.T) {
	if got := Bare("- fix: Count it (#12). :pr:`3`"); got != "Count it." {
		t.Errorf("%q", got)
	}
}
