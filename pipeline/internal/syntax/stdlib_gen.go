//go:build ignore

// This program writes stdlib.txt from the API lists of the installed Go.
package main

import (
	"go/build"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The second group skips symbols of one platform only, except Linux's functions, types and signals.
var symbol = regexp.MustCompile(`(?m)^pkg ([\w/]+)(?:, (?:const|var|func|type) (\w+)| \(linux-amd64\), (?:func (\w+)|type (\w+)|const (SIG\w+)))`)

func main() {
	lists, err := filepath.Glob(filepath.Join(build.Default.GOROOT, "api", "go1*.txt"))
	if err != nil || len(lists) == 0 {
		log.Fatal("this Go installation has no api folder")
	}
	exports := map[string][]string{"unsafe": strings.Fields("Add Alignof Offsetof Pointer Sizeof Slice SliceData String StringData")}
	for _, list := range lists {
		data, err := os.ReadFile(list)
		if err != nil {
			log.Fatal(err)
		}
		for _, m := range symbol.FindAllStringSubmatch(string(data), -1) {
			exports[m[1]] = append(exports[m[1]], strings.Join(m[2:], ""))
		}
	}
	var index strings.Builder
	for _, name := range slices.Sorted(maps.Keys(exports)) {
		slices.Sort(exports[name])
		index.WriteString(name + " " + strings.Join(slices.Compact(exports[name]), " ") + "\n")
	}
	if err := os.WriteFile("stdlib.txt", []byte(index.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}
