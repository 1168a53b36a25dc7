package gitops

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/tempdir"
)

// view is a temporary repository that reads another's objects and nothing else of it. No hook, filter, merge driver or
// setting of the user's has a say in what Git does there, and the objects that Git writes stay there.
type view struct {
	*tempdir.Dir
	env []string
}

// newView puts more files into the view: those of its Git directory under git/, and of its work tree under tree/.
func (r *Repo) newView(more map[string]string) (*view, error) {
	dir, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	v := &view{Dir: dir}
	files := r.emptyRepoFiles()
	files["config"], files["objects/info/alternates"] = "", filepath.Join(r.commonDir, "objects")+"\n"
	if err := errors.Join(writeFiles(v.at("git"), files), os.Mkdir(v.at("tree"), 0o700), writeFiles(dir.Path, more), r.objects.Restore()); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	v.env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	v.env = append(v.env, "GIT_DIR="+v.at("git"), "GIT_WORK_TREE="+v.at("tree"), "HOME="+dir.Path, "XDG_CONFIG_HOME="+dir.Path,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C")
	return v, nil
}

func (v *view) at(name string) string { return filepath.Join(v.Path, name) }

func (v *view) git(ctx context.Context, call localCall, args ...string) (string, error) {
	cmd := gitIn(v.at("tree"), slices.Concat(localSettings, call.settings), args...)
	cmd.Env, cmd.Stdin = v.env, []byte(call.stdin)
	return runLocal(ctx, cmd, args[0])
}
