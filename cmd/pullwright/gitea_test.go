package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
	"github.com/pullwright/pullwright/internal/testing/realgitea"
)

const (
	giteaBranch  = "pullwright/issue-1"
	giteaTitle   = "Add the function double to calc.py"
	giteaRequest = "Add a function `double(n)` to `calc.py`. It returns `n * 2`. The test in `test_calc.py` must pass."
	giteaReview  = "Also add a function `triple(n)` that returns `n * 3`."
	calcBefore   = "def negate(n):\n    return -n\n"
	calcDouble   = calcBefore + "\n\ndef double(n):\n    return n * 2\n"
	calcTest     = "import unittest\n\nimport calc\n\n\nclass CalcTest(unittest.TestCase):\n    def test_double(self):\n        self.assertEqual(calc.double(4), 8)\n"
	giteaReplies = "=== planner\nt1 | Add double | calc.py\n=== coder\ncalc.py\n```\n" + calcDouble + "```\n" +
		"=== coder\ncalc.py\n```\n" + calcDouble + "\n\ndef triple(n):\n    return n * 3\n```\n"
)

// TestGitea runs the program against a real Gitea. The model is scripted, unless REAL_MODEL names one
// on the Ollama at REAL_OLLAMA_HOST. PULLWRIGHT_ variables then reach the runs too.
func TestGitea(t *testing.T) {
	server := realgitea.Start(t)
	t.Run("webhook", func(t *testing.T) { newGiteaScene(t, server).labelAndReview(false) })
	t.Run("poll", func(t *testing.T) { newGiteaScene(t, server).labelAndReview(true) })
	t.Run("review", func(t *testing.T) {
		newGiteaScene(t, server).colleague((*giteaScene).questions, (*giteaScene).threads, (*giteaScene).peoplesCommits)
	})
	t.Run("teamwork", func(t *testing.T) {
		newGiteaScene(t, server).colleague((*giteaScene).stopAndConflict, (*giteaScene).dependentIssue)
	})
	t.Run("laptop", func(t *testing.T) { newGiteaScene(t, server).laptop() })
}

// giteaScene is a private repository with issue 1, which a reader has written.
type giteaScene struct {
	*realgitea.Repo
	t        *testing.T
	dir      string
	env      []string
	model    *fakeollama.Server // nil with a real model
	patience time.Duration
}

func newGiteaScene(t *testing.T, server *realgitea.Server) *giteaScene {
	s := &giteaScene{t: t, dir: t.TempDir(), patience: realgitea.Patience}
	s.Repo = server.NewRepo(t, realgitea.Options{Files: map[string]string{"calc.py": calcBefore, "test_calc.py": calcTest}})
	s.OpenIssue(realgitea.Reader, giteaTitle, giteaRequest)
	s.env = []string{
		"PATH=" + strings.Replace(os.Getenv("PATH"), string(os.PathListSeparator), string(os.PathListSeparator)+filepath.Dir(realPython())+string(os.PathListSeparator), 1),
		"HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "PULLWRIGHT_WRITE_TESTS=never",
		"PULLWRIGHT_FORGE_KIND=gitea", "PULLWRIGHT_FORGE_URL=" + server.URL, "GITEA_TOKEN=" + server.Token(realgitea.Bot),
	}
	if model := os.Getenv("REAL_MODEL"); model != "" {
		s.env = append(s.env, "PULLWRIGHT_MODEL="+model, "OLLAMA_HOST="+os.Getenv("REAL_OLLAMA_HOST"))
		s.env = append(s.env, slices.DeleteFunc(os.Environ(), func(pair string) bool { return !strings.HasPrefix(pair, "PULLWRIGHT_") })...)
		s.patience = 2 * time.Hour
		return s
	}
	s.model = fakeollama.Start(giteaReplies, filepath.Join(s.dir, "calls"))
	t.Cleanup(s.model.Stop)
	s.env = append(s.env, "OLLAMA_HOST="+s.model.URL)
	return s
}

// serve starts the service, and returns the way to end it.
func (s *giteaScene) serve(poll bool, flags ...string) (stop func()) {
	address := fmt.Sprint("127.0.0.1:", realgitea.FreePort(s.t))
	command := proc.Cmd{Args: []string{"pullwright", "serve", "--allow", s.Name, "--listen", address, "--data", filepath.Join(s.dir, "data")}, Env: s.env, Dir: s.dir}
	if command.Args = append(command.Args, flags...); poll {
		command.Args = append(command.Args, "--poll", "--interval", "2s")
	} else {
		command.Env = append(slices.Clone(s.env), "PULLWRIGHT_WEBHOOK_SECRET=a-secret")
		s.Hook("http://"+address+"/webhook", "a-secret")
	}
	stop, err := proc.Start(command, s.t.Output())
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(stop)
	realgitea.Await(s.t, realgitea.Patience, "the service to start", func() bool { return realgitea.Answers("http://" + address + "/healthz") })
	return stop
}

// botWrote lists the bot's comments, or those of its reviews, at a path of the API.
func (s *giteaScene) botWrote(path string) (bodies []string) {
	var all []struct {
		ID   int
		Body string
		User struct{ Login string }
	}
	s.API(realgitea.Maintainer, "GET "+path, nil, &all)
	for _, item := range all {
		if item.User.Login == realgitea.Bot && strings.HasSuffix(path, "/reviews") {
			bodies = append(bodies, s.botWrote(fmt.Sprintf("%s/%d/comments", path, item.ID))...)
		} else if item.User.Login == realgitea.Bot {
			bodies = append(bodies, item.Body)
		}
	}
	return bodies
}

// status waits until the issue's status comment says this. It does not wait for a run that has ended otherwise.
func (s *giteaScene) status(issue int, words string) {
	s.t.Helper()
	realgitea.Await(s.t, s.patience, "the status "+words, func() bool {
		said := strings.Join(s.botWrote(fmt.Sprintf("/issues/%d/comments", issue)), "\n")
		found := strings.Contains(said, words)
		if strings.Contains(said, "/pullwright retry") || strings.Contains(said, "continues the run") || !found && strings.Contains(said, "Not started") {
			s.t.Fatalf("issue %d has stopped:\n%s", issue, said)
		}
		return found
	})
}

type giteaPull struct {
	Title, Body string
	Head, Base  struct{ Ref string }
}

// onlyPull is the one pull request that there may be.
func (s *giteaScene) onlyPull() giteaPull {
	s.t.Helper()
	var pulls []giteaPull
	if s.API(realgitea.Maintainer, "GET /pulls?state=all", nil, &pulls); len(pulls) != 1 {
		s.t.Fatalf("there are %d pull requests", len(pulls))
	}
	pull := pulls[0]
	if pull.Title != giteaTitle || pull.Head.Ref != giteaBranch || !strings.Contains(pull.Body, "Closes #1") || strings.Contains(pull.Body, s.Server.Token(realgitea.Bot)) {
		s.t.Fatalf("the pull request is not that of a run which passed: %+v", pull)
	}
	return pull
}

// commits lists the branch's own commits, newest first.
func (s *giteaScene) commits() (ids []string) {
	var commits []struct{ SHA string }
	s.API(realgitea.Maintainer, "GET /commits?stat=false&not=main&sha="+giteaBranch, nil, &commits)
	for _, commit := range commits {
		ids = append(ids, commit.SHA)
	}
	return ids
}

func (s *giteaScene) labelAndReview(poll bool) {
	t := s.t
	stop := s.serve(poll)
	s.Label(realgitea.Writer, 1, "pullwright")
	s.status(1, "Pull request: #2")
	s.onlyPull()
	built, calc := s.commits(), s.File(giteaBranch, "calc.py")
	if !strings.Contains(calc, "def double(") || strings.Contains(calc, "triple") {
		t.Fatalf("calc.py is:\n%s", calc)
	}

	s.Review(realgitea.Reader, 2, "REQUEST_CHANGES", "UNWANTED", realgitea.Inline{Path: "calc.py", Line: 1, Body: "UNWANTED"})
	s.Review(realgitea.Maintainer, 2, "REQUEST_CHANGES", "See my comment.", realgitea.Inline{Path: "calc.py", Line: strings.Count(calc, "\n"), Body: giteaReview})
	realgitea.Await(t, s.patience, "a reply to the review", func() bool {
		s.status(1, "Pull request: #2")
		return len(s.botWrote("/pulls/2/reviews")) > 0
	})
	fixed, calc := s.commits(), s.File(giteaBranch, "calc.py")
	t.Logf("commits: %v\nreplies: %q\ncalc.py:\n%s\n%s", fixed, s.botWrote("/pulls/2/reviews"), calc, s.onlyPull().Body[:500])
	if len(fixed) <= len(built) || !slices.Equal(fixed[len(fixed)-len(built):], built) || !strings.Contains(calc, "def triple(") {
		t.Fatalf("the review did not add a fix to %v", built)
	}

	// A service that has lost its data finds the label and the review again, and repeats nothing. It also finds
	// a later label, whose issue has been edited since.
	stop()
	edited := s.OpenIssue(realgitea.Reader, giteaTitle, "As labelled.")
	s.Label(realgitea.Maintainer, edited, "pullwright")
	realgitea.Tick()
	s.EditIssue(realgitea.Reader, edited, "", "UNWANTED")
	if err := os.Rename(filepath.Join(s.dir, "data"), filepath.Join(s.dir, "lost")); err != nil {
		t.Fatal(err)
	}
	s.serve(poll)
	s.status(edited, "remove the label and add it again")
	s.onlyPull()
	replies, statuses := s.botWrote("/pulls/2/reviews"), s.botWrote("/issues/1/comments")
	if !slices.Equal(s.commits(), fixed) || len(replies) != 1 || !strings.Contains(replies[0], "Changed in") || len(statuses) != 1 {
		t.Errorf("commits: %v\nreplies: %q\nstatus comments: %q", s.commits(), replies, statuses)
	}
	if s.model != nil {
		prompts, _ := filepath.Glob(filepath.Join(s.dir, "calls", "coder-*.txt"))
		last, _ := os.ReadFile(filepath.Join(s.dir, "calls", "coder-2.txt"))
		if len(prompts) != 2 || !strings.Contains(string(last), giteaReview) || strings.Contains(string(last), "UNWANTED") {
			t.Errorf("the coder had %d prompts, and the second was:\n%s", len(prompts), last)
		}
	}
}

// run runs a command line in the scene's clone, and checks its exit code and what it prints.
func (s *giteaScene) run(code int, words, line string, env ...string) {
	s.t.Helper()
	result, err := proc.Run(s.t.Context(), proc.Cmd{Args: strings.Fields(line), Dir: filepath.Join(s.dir, "clone"), Env: slices.Concat(s.env, env)})
	if err != nil || result.ExitCode != code || !strings.Contains(result.Stdout+result.Stderr, words) {
		s.t.Fatalf("%s: %v, exit code %d; want %d and %q\n%s%s", line, err, result.ExitCode, code, words, result.Stderr, result.Stdout)
	}
}

func (s *giteaScene) laptop() {
	if s.model == nil {
		s.t.Skip("it needs the scripted model")
	}
	if err := os.Mkdir(filepath.Join(s.dir, "clone"), 0o755); err != nil {
		s.t.Fatal(err)
	}
	remote := s.Server.URL + "/" + s.Name + ".git"
	s.run(0, "", "git clone "+strings.Replace(remote, "//", "//me:"+s.Server.Token(realgitea.Writer)+"@", 1)+" .")
	s.run(0, "", "git remote set-url origin "+remote)
	issue := "pullwright run --pr --issue " + s.Name + "#1"
	s.run(1, "set GITEA_TOKEN", issue, "GITEA_TOKEN=", "GITHUB_TOKEN=not-for-gitea")
	s.run(1, "give a valid access token", issue, "GITEA_TOKEN=wrong")
	s.run(1, "give a valid access token", "pullwright doctor", "GITEA_TOKEN=wrong")
	s.run(1, "give a valid access token", "pullwright serve --poll --listen 127.0.0.1:0 --allow "+s.Name, "GITEA_TOKEN=wrong")
	s.run(1, "set forge.url", issue, "PULLWRIGHT_FORGE_URL=")
	s.run(1, "set forge.kind to gitea", issue, "PULLWRIGHT_FORGE_KIND=")

	s.run(3, "--pr", issue+" --approve")
	s.run(0, "Pull request: "+s.Server.URL+"/"+s.Name+"/pulls/2", "pullwright resume --pr")
	s.Push(realgitea.Maintainer, "main", map[string]string{"later.txt": "later\n"})
	s.run(0, "/pulls/2", "pullwright update --pr")
	s.onlyPull()
	if got := s.File(giteaBranch, "later.txt") + s.File(giteaBranch, "calc.py"); got != "later\n"+calcDouble || len(s.commits()) != 1 {
		s.t.Errorf("the branch has the commits %v, and:\n%s", s.commits(), got)
	}
}
