package lang

import "strings"

// Outline is a file's package, imports and signatures, one a line. It is empty for other languages.
func Outline(path string, src []byte) string {
	var b strings.Builder
	outline(&b, Split(path, src), "")
	return b.String()
}

func outline(b *strings.Builder, nodes []Node, indent string) {
	for _, n := range nodes {
		switch {
		case n.Kind == Group || n.Kind == Import && n.Body > 0:
			outline(b, n.Members, indent)
		case n.Name != "" || n.Kind == Package || n.Kind == Import:
			b.WriteString(indent + n.Signature + "\n")
			outline(b, n.Members, indent+"    ")
		}
	}
}
