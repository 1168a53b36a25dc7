package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestUI(t *testing.T) {
	params := scriptParams("testdata/ui")
	params.Cmds["ui"], params.Cmds["view"] = cmdUI, cmdView
	testscript.Run(t, params)
}

// ui starts `pullwright ui` on a free port, and sets UI, UI_TOKEN and UI_ADDRESS from its link.
// When the script ends, an interrupt must end it with exit code 0.
func cmdUI(ts *testscript.TestScript, _ bool, _ []string) {
	command := exec.Command("pullwright", "ui", "--listen", "127.0.0.1:0", "--repo", ts.MkAbs("."))
	command.Env = []string{"HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH")}
	out, err := command.StdoutPipe()
	ts.Check(err)
	ts.Check(command.Start())
	ts.Defer(func() {
		ts.Check(command.Process.Signal(os.Interrupt))
		ts.Check(command.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	ts.Check(err)
	link, token, _ := strings.Cut(strings.TrimSpace(line), "#token=")
	ts.Setenv("UI", link)
	ts.Setenv("UI_TOKEN", token)
	ts.Setenv("UI_ADDRESS", strings.TrimSuffix(strings.TrimPrefix(link, "http://"), "/"))
}

// view NAME REGEXP waits until a view of the page matches, and sets MATCH to the last group.
func cmdView(ts *testscript.TestScript, _ bool, args []string) {
	var body []byte
	for range 2400 {
		request, err := http.NewRequest(http.MethodGet, ts.Getenv("UI")+"view/"+args[0], nil)
		ts.Check(err)
		request.Header.Set("Authorization", "Bearer "+ts.Getenv("UI_TOKEN"))
		response, err := http.DefaultClient.Do(request)
		ts.Check(err)
		body, err = io.ReadAll(response.Body)
		response.Body.Close()
		ts.Check(err)
		if match := regexp.MustCompile(args[1]).FindStringSubmatch(string(body)); match != nil {
			ts.Setenv("MATCH", match[len(match)-1])
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("no match for %q in:\n%s", args[1], body)
}
