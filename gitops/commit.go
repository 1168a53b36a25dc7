package gitops

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// The identity of commits when the user has set none.
const (
	defaultName  = "Pullwright"
	defaultEmail = "pullwright@localhost"
)

// Commit stores a commit of tree and returns its id; the parent "" makes a root commit. No ref
// moves and no hook runs. Author and committer are the user's Git identity, and the time is
// stored as UTC, so equal inputs give equal ids in any time zone.
func (r *Repo) Commit(tree *Snapshot, parent, message string, when time.Time) (string, error) {
	return r.commit(tree, []string{parent}, message, when)
}

// Author is who commits. Without a Name it is the user's Git identity. SigningKey is the path of an SSH key, or "".
type Author struct{ Name, Email, SigningKey string }

// CommitAs is Commit for now, by an author who is also the committer, with any number of parents.
func (r *Repo) CommitAs(ctx context.Context, by Author, tree *Snapshot, message string, parents ...string) (string, error) {
	commit, err := r.newCommit(tree, parents, message, time.Now())
	if err != nil {
		return "", err
	}
	if by.Name != "" {
		commit.Author.Name, commit.Author.Email = cleanIdentity(by.Name), cleanIdentity(by.Email)
		commit.Committer = commit.Author
	}
	if by.SigningKey != "" {
		if err := signCommit(ctx, commit, by.SigningKey); err != nil {
			return "", err
		}
	}
	return r.storeCommit(commit)
}

// Identity is "Name <email>", as CommitAs records the author.
func (r *Repo) Identity(by Author) string {
	if by.Name == "" {
		user := r.signature("author", time.Time{})
		by.Name, by.Email = user.Name, user.Email
	}
	return cleanIdentity(by.Name) + " <" + cleanIdentity(by.Email) + ">"
}

func (r *Repo) commit(tree *Snapshot, parents []string, message string, when time.Time) (string, error) {
	commit, err := r.newCommit(tree, parents, message, when)
	if err != nil {
		return "", err
	}
	return r.storeCommit(commit)
}

// newCommit leaves out parents that are "" or repeated.
func (r *Repo) newCommit(tree *Snapshot, parents []string, message string, when time.Time) (*object.Commit, error) {
	if err := r.requireTree(tree.id); err != nil {
		return nil, err
	}
	commit := &object.Commit{
		TreeHash:  tree.id,
		Author:    r.signature("author", when),
		Committer: r.signature("committer", when),
		Message:   strings.TrimRight(strings.ToValidUTF8(strings.ReplaceAll(message, "\x00", ""), "\uFFFD"), "\n") + "\n",
	}
	for _, hex := range parents {
		if hex == "" {
			continue
		}
		parent, err := r.readCommit(hex)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(commit.ParentHashes, parent.Hash) {
			commit.ParentHashes = append(commit.ParentHashes, parent.Hash)
		}
	}
	return commit, nil
}

func (r *Repo) storeCommit(commit *object.Commit) (string, error) {
	id, err := r.encode(commit)
	if err != nil {
		return "", err
	}
	return id.String(), nil
}

// requireTree makes sure that the tree is stored here, and not only in another repository.
func (r *Repo) requireTree(id plumbing.Hash) (err error) {
	if id == emptyTree {
		_, err = r.write(plumbing.TreeObject, nil)
	} else {
		_, err = r.readTree(id)
	}
	return err
}

// signature is the identity of the "author" or the "committer", in Git's order of precedence.
func (r *Repo) signature(role string, when time.Time) object.Signature {
	setting := func(field string) string {
		return cmp.Or(os.Getenv(strings.ToUpper("GIT_"+role+"_"+field)), r.config()[role+"."+field], r.config()["user."+field])
	}
	return object.Signature{
		Name:  cmp.Or(cleanIdentity(setting("name")), defaultName),
		Email: cmp.Or(cleanIdentity(setting("email")), cleanIdentity(os.Getenv("EMAIL")), defaultEmail),
		When:  when.UTC(),
	}
}

// cleanIdentity drops what would break a commit's header.
func cleanIdentity(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '<' || r == '>' || unicode.IsControl(r) {
			return -1
		}
		return r
	}, s))
}
