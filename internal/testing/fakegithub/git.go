package fakegithub

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/proc"
)

const heads = "refs/heads/"

// preReceive applies GitHub's rules. An installation token may not bring a change of a workflow, nor
// start a branch whose workflows are not those of the default branch.
const preReceive = `#!/bin/sh
[ ! -f refusal ] || { cat refusal; rm refusal; exit 1; }
while read -r old new ref; do
  case " $PROTECTED " in *" ${ref#refs/heads/} "*)
    echo "error: GH006: Protected branch update failed for $ref."; exit 1;;
  esac
  case $new in *[!0]*) ;; *) continue;; esac
  [ -n "$INSTALLATION" ] || continue
  file=$(git log --format= --name-only "$new" --not --all -- .github/workflows | head -n 1)
  case $old:$ref in *[!0]*:*) ;; *:refs/heads/*) file=${file:-$(git diff --name-only HEAD "$new" -- .github/workflows 2>/dev/null | head -n 1)};; esac
  if [ -n "$file" ]; then
    printf 'refusing to allow a GitHub App to create or update workflow \140%s\140 without \140workflows\140 permission\n' "$file"; exit 1
  fi
done
`

// RefusePush makes the server refuse the next push, with a message.
func (s *Server) RefusePush(message string) {
	s.check(os.WriteFile(filepath.Join(s.GitDir, "refusal"), []byte(message+"\n"), 0o644))
}

// gitEnv hides the developer's settings.
func (s *Server) gitEnv(more ...string) []string {
	return append([]string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
	}, more...)
}

func (s *Server) tryGit(env []string, stdin string, args ...string) (string, error) {
	result, err := proc.Run(context.Background(), proc.Cmd{Args: append([]string{"git"}, args...), Dir: s.GitDir, Env: s.gitEnv(env...), Stdin: []byte(stdin)})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("git %q: %s%s", args, result.Stdout, result.Stderr)
	}
	return result.Stdout, err
}

func (s *Server) git(stdin string, args ...string) string {
	out, err := s.tryGit(nil, stdin, args...)
	s.check(err)
	return strings.TrimSuffix(out, "\n")
}

// Git runs git in the bare repository, and returns its output without the last newline.
func (s *Server) Git(args ...string) string { return s.git("", args...) }

// File returns a file as of a branch or a commit, and whether it exists.
func (s *Server) File(rev, path string) (string, bool) {
	content, err := s.tryGit(nil, "", "cat-file", "blob", rev+":"+path)
	return content, err == nil
}

// Checkout makes dir what actions/checkout leaves: a clone of depth 1 of the default branch,
// whose origin is the fake, without credentials.
func (s *Server) Checkout(dir string) {
	dir, err := filepath.Abs(dir)
	s.check(err)
	s.git("", "clone", "--quiet", "--template=", "--no-local", "--depth=1", "--no-tags", "--", s.GitDir, dir)
	s.git("", "-C", dir, "remote", "set-url", "origin", strings.TrimSuffix(s.CloneURL, ".git"))
}

func (s *Server) createRepository(o Options) {
	if _, ok := proc.Find("git"); !ok {
		s.t.Fatalf("fakegithub: git is not installed")
	}
	s.check(os.MkdirAll(s.GitDir, 0o755))
	s.DefaultBranch = cmp.Or(o.DefaultBranch, "main")
	if o.Source != "" {
		source, err := filepath.Abs(o.Source)
		s.check(err)
		s.git("", "clone", "--quiet", "--bare", "--template=", "--", source, ".")
		s.DefaultBranch = cmp.Or(o.DefaultBranch, s.git("", "symbolic-ref", "--short", "HEAD"))
		s.git("", "symbolic-ref", "HEAD", heads+s.DefaultBranch)
	} else {
		if o.Files == nil {
			o.Files = map[string]string{"README.md": "# Demo\n"}
		}
		s.git("", "init", "--quiet", "--bare", "--template=", "--initial-branch="+s.DefaultBranch)
		s.git("", "update-ref", "HEAD", s.commit(Maintainer, "", "Start", o.Files))
	}
	s.check(os.Mkdir(filepath.Join(s.GitDir, "hooks"), 0o755))
	s.check(os.WriteFile(filepath.Join(s.GitDir, "hooks", "pre-receive"), []byte(preReceive), 0o755))
	s.check(os.WriteFile(filepath.Join(s.dir, ".gitconfig"), []byte(
		"[receive]\nhideRefs = refs/pull\nautogc = false\nfsckObjects = true\n[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n"), 0o644))
}

// commit stores a commit that changes files, and moves no ref.
func (s *Server) commit(who, parent, message string, files map[string]string) string {
	const scratch = "refs/fakegithub/scratch"
	var script strings.Builder
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter %s <%[2]s@example.com> %d +0000\ndata %d\n%s\n", scratch, who, s.now().Unix(), len(message)+1, message)
	if parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if content := files[path]; content == "" && parent != "" {
			fmt.Fprintf(&script, "D \"%s\"\n", quote.Replace(path))
		} else {
			fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", quote.Replace(path), len(content), content)
		}
	}
	// The reset keeps the ref from being written.
	return s.git(script.String()+"\nget-mark :1\nreset "+scratch+"\n\n", "fast-import", "--quiet")
}

func (s *Server) commitTree(who, tree, message string, parents ...string) string {
	args := []string{"-c", "user.name=" + who, "-c", "user.email=" + who + "@example.com", "commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return s.git(message+"\n", args...)
}

// sync lets the open pull requests follow their branches, and returns all refs.
func (s *Server) sync() map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(s.git("", "for-each-ref", "--format=%(objectname) %(refname)")) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	for _, issue := range s.issues {
		if issue.Pull == nil || !issue.Open {
			continue
		}
		tip := refs[heads+issue.Head]
		if issue.Fork {
			tip = issue.HeadCommit
		}
		if tip == "" {
			s.close(issue, issue.Author)
			continue
		}
		issue.HeadCommit, issue.BaseCommit = tip, refs[heads+issue.Base]
		if ref := fmt.Sprintf("refs/pull/%d/head", issue.Number); refs[ref] != tip {
			s.git("", "update-ref", ref, tip)
			refs[ref] = tip
			for _, c := range issue.Inline {
				c.Outdated = s.lines(c, c.Commit) != s.lines(c, tip)
			}
		}
	}
	return refs
}

// lines is what a comment's line numbers point at in a commit.
func (s *Server) lines(c *InlineComment, commit string) string {
	content, _ := s.File(commit, c.Path)
	lines := strings.Split(content, "\n")
	if c.Line < 1 || c.Line > len(lines) {
		return ""
	}
	return strings.Join(lines[min(cmp.Or(c.StartLine, c.Line), c.Line)-1:c.Line], "\n")
}

// gitAccess returns a refusal in GitHub's words, or else the variables for the backend's hook.
func (s *Server) gitAccess(r *http.Request) (status int, message string, env []string) {
	defer s.lock()()
	_, token, given := r.BasicAuth()
	login, valid := s.account(token)
	pushing := strings.HasSuffix(r.URL.Path, "/git-receive-pack") || r.URL.Query().Get("service") == "git-receive-pack"
	switch {
	case !valid && (given || pushing || !s.settings.Public):
		return http.StatusUnauthorized, "Invalid username or token.", nil
	case !s.allowed(login, "contents: read") || s.permission(login) == "none" && !s.settings.Public:
		return http.StatusNotFound, "Repository not found.", nil
	case pushing && !s.allowed(login, "contents: write"):
		return http.StatusForbidden, fmt.Sprintf("Permission to %s.git denied to %s.", s.Repo, login), nil
	}
	env = []string{"REMOTE_USER=" + login, "PROTECTED=" + strings.Join(s.settings.Protected, " ")}
	if login == Bot {
		env = append(env, "INSTALLATION=1")
	}
	return http.StatusOK, "", env
}

// serveGit speaks CGI to git http-backend, since net/http/cgi refuses the chunked body of a large push.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request, path string) {
	status, message, env := s.gitAccess(r)
	if status != http.StatusOK {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, message, status)
		return
	}
	body, _ := io.ReadAll(r.Body) // it is in memory
	result, err := proc.Run(context.Background(), proc.Cmd{Args: []string{"git", "http-backend"}, Dir: s.GitDir, Stdin: body, Env: s.gitEnv(append(env,
		"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT="+s.GitDir, "PATH_INFO="+path, "REQUEST_METHOD="+r.Method, "QUERY_STRING="+r.URL.RawQuery,
		"CONTENT_TYPE="+r.Header.Get("Content-Type"), "CONTENT_LENGTH="+strconv.Itoa(len(body)),
		"HTTP_CONTENT_ENCODING="+r.Header.Get("Content-Encoding"), "GIT_PROTOCOL="+r.Header.Get("Git-Protocol"),
	)...)})
	s.check(err)
	out := bufio.NewReader(bytes.NewBufferString(result.Stdout))
	header, err := textproto.NewReader(out).ReadMIMEHeader()
	if err != nil {
		http.Error(w, result.Stderr, http.StatusInternalServerError)
		return
	}
	if path == "/git-receive-pack" {
		defer s.lock()()
		s.sync()
	}
	_, _ = fmt.Sscan(header.Get("Status"), &status) // without one, it stays 200
	maps.Copy(w.Header(), header)
	w.WriteHeader(status)
	_, _ = io.Copy(w, out)
}
