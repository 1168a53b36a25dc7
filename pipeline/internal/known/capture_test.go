package known

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var capture = flag.Bool("capture", false, "run the tools of the cases in testdata, and keep what they print")

// prelude defines `offline`, which runs a program in a network of its own that has no interface.
const prelude = `offline() { unshare -rnm sh -c 'echo nameserver 127.0.0.1 >resolv.conf && mount --bind resolv.conf /etc/resolv.conf && exec "$@"' sh "$@"; }
`

// TestCapture rewrites each case's output. Where a case has a fix, the tool must accept the fixed files.
func TestCapture(t *testing.T) {
	if !*capture {
		t.Skip("pass -capture; it needs Linux, Go, Python with pytest and ruff, Node, tsc, Rust, sqlite3, Git and make")
	}
	for _, c := range cases(t) {
		t.Run(c.name, func(t *testing.T) {
			output, err := runTool(t, c, c.files)
			if err == nil {
				t.Fatalf("the tool did not fail:\n%s", output)
			}
			if len(c.fixed) > 0 {
				if output, err := runTool(t, c, c.files, c.fixed); err != nil {
					t.Errorf("the fixed files fail:\n%s", output)
				}
			}
			c.Files = slices.DeleteFunc(c.Files, func(f txtar.File) bool { return f.Name == "output" })
			c.Files = append(c.Files, txtar.File{Name: "output", Data: []byte(output)})
			if err := os.WriteFile(filepath.Join("testdata", c.name+".txtar"), txtar.Format(c.Archive), 0o644); err != nil {
				t.Fatal(err)
			}
		})
	}
}

var toolchainFolder = regexp.MustCompile(`(/[\w.-]+)+/(lib/python3|lib/rustlib|go/src)`)

func runTool(t *testing.T, c toolCase, layers ...map[string]string) (string, error) {
	dir := t.TempDir()
	for _, files := range layers {
		for name, content := range files {
			if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	cmd := exec.Command("sh", "-c", prelude+string(c.Comment))
	cmd.Dir, cmd.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + filepath.Join(dir, "gitconfig"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
	}
	output, err := cmd.CombinedOutput()
	anonymous := strings.NewReplacer("file://"+dir, "file:///project", dir+"/", "", dir, ".").Replace(string(output))
	return toolchainFolder.ReplaceAllString(anonymous, "/usr/$2"), err
}
