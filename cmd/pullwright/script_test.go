package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

var update = flag.Bool("update", false, "rewrite golden files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pullwright": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/script"))
}

type ollamaKey struct{}

// scriptParams gives each script a fake Ollama that answers from the script's file "replies" and logs to
// the folder "calls". No test is written first unless a script asks for it.
func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true, UpdateScripts: *update, Setup: setUp,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": cmdRepo, "exits": cmdExits, "replies": cmdReplies, "record": cmdRecord, "await": cmdAwait,
			"unescape": cmdUnescape, "repeat": cmdRepeat, "sharegocache": cmdShareGoCache, "stopollama": cmdStopOllama,
		},
		Condition: func(name string) (bool, error) {
			if name != "pytest" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return exec.Command("python3", "-c", "import pytest").Run() == nil, nil
		},
	}
}

func setUp(env *testscript.Env) error {
	script, _ := os.ReadFile(filepath.Join(env.WorkDir, "replies"))
	server := fakeollama.Start(string(script), filepath.Join(env.WorkDir, "calls"))
	env.Defer(server.Stop)
	env.Values[ollamaKey{}] = server
	home := filepath.Join(env.WorkDir, "home")
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		return err
	}
	env.Vars = append(env.Vars, "TESTDATA="+testdata, "HOME="+home, "OLLAMA_HOST="+server.URL, "PULLWRIGHT_WRITE_TESTS=never", "GIT_CONFIG_NOSYSTEM=1", "GOTOOLCHAIN=local",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
	// A version manager's shim is slow, and needs the real home folder.
	if python := realPython(); python != "" {
		env.Setenv("PATH", strings.Replace(env.Getenv("PATH"), string(os.PathListSeparator), string(os.PathListSeparator)+filepath.Dir(python)+string(os.PathListSeparator), 1))
	}
	return os.MkdirAll(home, 0o755)
}

var realPython = onceOutput("python3", "-c", "import sys; print(sys.executable)")
var goCache = onceOutput("go", "env", "GOCACHE")

// repo [DIR] commits the files of DIR (default "repo") on main, and changes into it.
func cmdRepo(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(append(args, "repo")[0])
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(ts.Chdir(dir))
	for _, command := range []string{"init -q -b main", "add .", "commit -q --allow-empty -m base"} {
		ts.Check(ts.Exec("git", strings.Fields(command)...))
	}
}

// exits CODE PROGRAM ARGS... is exec, for an exact exit code.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int }) //nolint:errorlint // Exec returns it unwrapped
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// replies FILE gives the fake Ollama a new script.
func cmdReplies(ts *testscript.TestScript, _ bool, args []string) {
	ts.Value(ollamaKey{}).(*fakeollama.Server).Load(ts.ReadFile(args[0]))
}

// stopollama ends the fake Ollama.
func cmdStopOllama(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Value(ollamaKey{}).(*fakeollama.Server).Stop()
}

// record PATH=REGEXP... checks fields of the latest run's record, and leaves it in $WORK/record.json.
// PATH is dotted; "len" is a list's length.
func cmdRecord(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `pullwright report --json >"$WORK/record.json"`))
	var record any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), "record.json"))), &record))
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := record
		for key := range strings.SplitSeq(path, ".") {
			object, _ := value.(map[string]any)
			list, _ := value.([]any)
			if i, err := strconv.Atoi(key); err == nil && i < len(list) {
				value = list[i]
			} else if value = object[key]; key == "len" {
				value = len(list)
			}
		}
		if got := fmt.Sprint(value); !regexp.MustCompile(`(?s)^(` + want + `)$`).MatchString(got) {
			ts.Fatalf("%s is %q, want %q", path, got, want)
		}
	}
}

// await FILE waits for a file to appear.
func cmdAwait(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	ts.Fatalf("%s never appeared", args[0])
}

// unescape FILE TEXT writes TEXT with its Go escapes decoded.
func cmdUnescape(ts *testscript.TestScript, _ bool, args []string) {
	data, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(data), 0o644))
}

// repeat FILE N LINE writes LINE N times.
func cmdRepeat(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(args[2]+"\n", n)), 0o644))
}

// sharegocache spares a script from compiling Go's standard library into a private cache. That needs the sandbox off.
func cmdShareGoCache(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("GOCACHE", goCache())
	ts.Setenv("PULLWRIGHT_SANDBOX_MODE", "off")
}

func onceOutput(name string, args ...string) func() string {
	return sync.OnceValue(func() string {
		out, _ := exec.Command(name, args...).Output()
		return strings.TrimSpace(string(out))
	})
}
