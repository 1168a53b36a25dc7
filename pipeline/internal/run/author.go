package run

import (
	"path/filepath"

	"github.com/pullwright/pullwright/internal/home"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/settings"
)

// Author is who a run commits as. Its key's path is absolute.
func Author(s settings.Settings) gitops.Author {
	author := gitops.Author{SigningKey: s.Commit.SigningKey}
	author.Name, author.Email = convention.Author(s.Commit.Author)
	author.SigningKey, _ = home.Expand(author.SigningKey) // without a home folder, signing says that the key is missing
	if path, err := filepath.Abs(author.SigningKey); err == nil && author.SigningKey != "" {
		author.SigningKey = path
	}
	return author
}
