// Package data describes the formats of settings and documents.
package data

import (
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

func init() {
	words := strings.Fields
	for _, l := range []*source.Language{
		{Name: "json", Title: "JSON", Use: source.Data, Check: parseJSON, Extensions: words(".json .jsonc .ipynb .geojson .webmanifest .avsc .har .arb")},
		{Name: "yaml", Title: "YAML", Use: source.Data, Check: parseYAML, Extensions: words(".yaml .yml")},
		{Name: "toml", Title: "TOML", Use: source.Data, Check: parseTOML, Extensions: words(".toml"), FileNames: words("pipfile")},
		{Name: "xml", Title: "XML", Use: source.Data, Check: parseXML, Extensions: words(".xml .xsd .csproj .props .targets .resx .xaml .svg")},
		{Name: "ini", Use: source.Data, Extensions: words(".ini .cfg .conf")},
		{Name: "csv", Use: source.Data, Extensions: words(".csv .tsv")},
		{Name: "html", Extensions: words(".html .htm")},
		{Name: "css", Extensions: words(".css")},
		{Name: "diff", Extensions: words(".diff .patch"), Tags: words("udiff")},
		{Name: "make", Extensions: words(".mk"), FileNames: words("makefile gnumakefile"), Tags: words("makefile")},
		{Name: "dockerfile", FileNames: words("dockerfile"), Tags: words("docker")},
		{Name: "gitignore", Use: source.List, Extensions: words(".gitignore .dockerignore .npmignore .eslintignore .prettierignore .gitattributes")},
		{Name: "markdown", Use: source.Prose, Extensions: words(".md .mdx .markdown")},
		{Name: "rst", Use: source.Prose, Extensions: words(".rst")},
		{Name: "adoc", Use: source.Prose, Extensions: words(".adoc .asciidoc")},
		{Name: "tex", Use: source.Prose, Extensions: words(".tex")},
		{Name: "org", Use: source.Prose, Extensions: words(".org .rdoc .pod")},
		{Name: "text", Extensions: words(".txt"), Tags: words("plaintext plain")},
	} {
		source.Register(l)
	}
}
