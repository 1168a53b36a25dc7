package bot_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pullwright/pullwright/bot"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

func ExampleRun() {
	repo, cleanUp := greetingRepo()
	defer cleanUp()

	result, err := bot.Run(context.Background(), bot.Request{
		Repo: repo,
		Text: "Change hello to goodbye in greeting.txt",
		Set:  map[string][]string{"test": {"grep goodbye greeting.txt"}, "write_tests": {"never"}},
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Outcome, result.Branch)
	// Output: passed pullwright/change-hello-to-goodbye-in-greeting-txt
}

// greetingRepo makes a repository with one file, and starts a scripted model in the place of Ollama.
func greetingRepo() (dir string, cleanUp func()) {
	home, err := os.MkdirTemp("", "example-")
	must(err)
	model := fakeollama.Start("=== planner\nt1 | Say goodbye | greeting.txt\n=== coder\ngreeting.txt\n```\ngoodbye\n```\n", "")
	for name, value := range map[string]string{"OLLAMA_HOST": model.URL, "HOME": home, "XDG_CONFIG_HOME": home, "PULLWRIGHT_SANDBOX_MODE": "off"} {
		must(os.Setenv(name, value))
	}
	dir = filepath.Join(home, "repo")
	must(exec.Command("git", "init", dir).Run())
	must(os.WriteFile(filepath.Join(dir, "greeting.txt"), []byte("hello\n"), 0o644))
	must(exec.Command("git", "-C", dir, "add", ".").Run())
	must(exec.Command("git", "-C", dir, "-c", "user.name=Example", "-c", "user.email=example@example.com", "commit", "-m", "Greet").Run())
	return dir, func() {
		model.Stop()
		must(os.RemoveAll(home))
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
