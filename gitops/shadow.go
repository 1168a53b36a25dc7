package gitops

import (
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/gitops/internal/objects"
)

// Shadow returns a repository that reads this one's objects, tags and settings and has none of its other refs. The objects
// and refs that it writes go to dir, which the caller removes after Close. Root and GitDir are this one's.
func (r *Repo) Shadow(dir string) (_ *Repo, err error) {
	files := r.emptyRepoFiles()
	files["objects/info/alternates"] = filepath.Join(r.commonDir, "objects") + "\n"
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	shadow := &Repo{root: r.root, gitDir: dir, commonDir: dir, shadowed: r, config: r.config}
	shadow.objects, err = objects.Open(filepath.Join(dir, "objects"), shadow.workDir)
	return shadow, err
}

// KeepStateIn gives a shadow a StateDir of its own. Call it before any other method.
func (r *Repo) KeepStateIn(dir string) { r.stateDir = dir }

// original is the user's repository: the one that a shadow stands in for, or else r.
func (r *Repo) original() *Repo {
	if r.shadowed != nil {
		return r.shadowed
	}
	return r
}

// emptyRepoFiles make a bare repository with no ref, in which this one's history ends where it does here.
func (r *Repo) emptyRepoFiles() map[string]string {
	files := map[string]string{"HEAD": "ref: refs/heads/main\n", "config": "[core]\nbare = true\n", "refs/.keep": ""}
	if shallow, err := os.ReadFile(filepath.Join(r.commonDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	return files
}
