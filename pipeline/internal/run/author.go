package run

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/convention"
	"github.com/pullwright/pullwright/internal/settings"
)

// Author is who a run commits as. Its key's path is absolute.
func Author(s settings.Settings) gitops.Author {
	author := gitops.Author{SigningKey: s.Commit.SigningKey}
	author.Name, author.Email = convention.Author(s.Commit.Author)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(author.SigningKey, "~/") {
		author.SigningKey = filepath.Join(home, author.SigningKey[2:])
	}
	if path, err := filepath.Abs(author.SigningKey); err == nil && author.SigningKey != "" {
		author.SigningKey = path
	}
	return author
}
