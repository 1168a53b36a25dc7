package gitops

import (
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/gitops/internal/objects"
)

// Shadow returns a repository that reads this one's objects and settings and has none of its refs. The objects and
// refs that it writes go to dir, which the caller removes after Close. Root and GitDir are this one's.
func (r *Repo) Shadow(dir string) (*Repo, error) {
	exclude, _ := os.ReadFile(filepath.Join(r.commonDir, "info", "exclude")) // the file is optional
	for name, data := range map[string][]byte{"info/exclude": exclude, "objects/info/alternates": []byte(filepath.Join(r.commonDir, "objects") + "\n")} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return nil, err
		}
	}
	store, err := objects.Open(filepath.Join(dir, "objects"))
	if err != nil {
		return nil, err
	}
	return &Repo{root: r.root, gitDir: dir, commonDir: dir, shadowed: r.GitDir(), config: r.config, objects: store}, nil
}
