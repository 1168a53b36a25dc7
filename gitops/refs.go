package gitops

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

const branchPrefix = "refs/heads/"

// badRef matches what `git check-ref-format` rejects. A name is checked with it before it becomes an argument or a path.
var badRef = lazy.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^/|[/.]$|^$`)

// readRef returns the object that a ref is at, or "" if there is no such ref.
func (r *Repo) readRef(name string) (string, error) {
	out, err := r.localGit(context.Background(), localCall{}, "show-ref", "--verify", "--hash", name)
	if failure, ok := errors.AsType[*localGitError](err); ok && strings.HasSuffix(failure.said, "not a valid ref") {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// listRefs maps the refs that have one of these names, or lie below one, to their objects. Symbolic refs are left out.
func (r *Repo) listRefs(ctx context.Context, names ...string) (map[string]string, error) {
	out, err := r.localGit(ctx, localCall{}, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, names...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		if fields := strings.Split(line, " "); len(fields) == 3 && fields[2] == "\n" {
			refs[fields[0]] = fields[1]
		}
	}
	return refs, err
}

// swapRef moves a ref from one object to another; from is "" for a new ref. A ref that is at `to` already is left
// alone. One that is anywhere else gives the error that moved makes of its value.
func (r *Repo) swapRef(name, from, to string, moved func(current string) error) error {
	err := r.updateRef(name, from, to)
	if err == nil {
		return nil
	}
	switch current, readErr := r.readRef(name); {
	case readErr != nil:
		return readErr
	case current == to:
		return nil
	case !strings.EqualFold(current, from):
		return moved(current)
	case r.clearStaleLocks(filepath.Join(r.commonDir, name+".lock")):
		return r.updateRef(name, from, to)
	}
	return err
}

// updateRef is not cancelled with a run, as the record of a run that is stopped must still be saved.
func (r *Repo) updateRef(name, from, to string) error {
	defer r.announceUpdate()()
	if err := r.objects.Restore(); err != nil {
		return fmt.Errorf("cannot write to %s; check its permissions and free space: %w", r.commonDir, err)
	}
	call := localCall{settings: []string{"core.filesRefLockTimeout=500"}}
	_, err := r.localGit(context.Background(), call, "update-ref", "--no-deref", "-m", "pullwright", name, to, from)
	return err
}

// deleteRefs deletes every ref below a prefix.
func (r *Repo) deleteRefs(ctx context.Context, prefix string) error {
	refs, err := r.listRefs(ctx, prefix)
	if err != nil || len(refs) == 0 {
		return err
	}
	var orders strings.Builder
	for name := range refs {
		fmt.Fprintln(&orders, "delete", name)
	}
	defer r.announceUpdate()()
	_, err = r.localGit(ctx, localCall{stdin: orders.String()}, "update-ref", "--no-deref", "--stdin")
	return err
}
