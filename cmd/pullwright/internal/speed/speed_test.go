//go:build linux

// Package speed measures whole runs of the real program against a fake server. It is a package of its own because
// Linux counts the size of the process that starts a program into that program's peak memory.
package speed

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

var program = flag.String("program", "", "the absolute path of a program to use in place of a new build")

// rig is the built program, and where it runs.
type rig struct {
	testing.TB
	program string
	env     []string
}

func newRig(tb testing.TB) rig {
	r := rig{TB: tb, program: filepath.Join(tb.TempDir(), "pullwright"), env: append(os.Environ(), "CGO_ENABLED=0")}
	built := *program
	if built == "" {
		built = r.program + ".built"
		r.run("../..", "go", "build", "-o", built, ".")
	}
	// A copy is what a package installs. Of a file that the linker has just written, Linux maps several MB more.
	r.run("", "cp", built, r.program)
	python, _ := r.run("", "python3", "-c", "import sys; print(sys.executable)") // a version manager's shim is slow
	r.env = []string{"HOME=" + tb.TempDir(), "PATH=" + filepath.Dir(strings.TrimSpace(python)) + ":/usr/bin:/bin"}
	return r
}

func (r rig) run(dir string, args ...string) (string, *syscall.Rusage) {
	r.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, r.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out), cmd.ProcessState.SysUsage().(*syscall.Rusage)
}

// cost is what one run took. cpu and peakBytes cover every process of the run: their sum, and the largest.
type cost struct {
	wall, cpu         time.Duration
	peakBytes, unseen int64
}

// trial is a run that mends some of four small Python modules, each with a failing test, in a new repository.
type trial struct {
	tasks, slots int
	test, effort string
	// code and data are how long the model takes for a call of each kind.
	code, data time.Duration
}

func (r rig) measure(t trial) cost {
	dir := r.TempDir()
	files := map[string]string{"README.md": "# Scale\n\nFunctions that multiply.\n", ".gitignore": "__pycache__/\n"}
	var plan, replies string
	var request []string
	for i, name := range []string{"double", "triple", "quadruple", "quintuple"} {
		source := fmt.Sprintf("def %s(x):\n    return x * %d\n", name, i+2)
		files["test_"+name+".py"] = fmt.Sprintf("import unittest\n\nfrom %[1]s import %[1]s\n\n\nclass Test(unittest.TestCase):\n"+
			"    def test_%[1]s(self):\n        self.assertEqual(%[1]s(5), %[2]d)\n", name, 5*(i+2))
		if files[name+".py"] = source; i < t.tasks {
			files[name+".py"] = strings.Replace(source, "*", "+", 1)
			request = append(request, fmt.Sprintf("Make %[1]s in %[1]s.py multiply instead of adding.", name))
			plan += fmt.Sprintf("t%d | Mend-%[2]s | %[2]s.py\n", i+1, name)
			when := "Mend-" + name
			if t.tasks == 1 { // its title may not be in the prompt
				when = ""
			}
			replies += fmt.Sprintf("=== coder when=%[4]s delay=%[2]s\n%[1]s.py\n```python\n%[3]s```\n", name, t.code, source, when)
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			r.Fatal(err)
		}
	}
	for _, command := range []string{"init -q", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm base"} {
		r.run(dir, strings.Fields("git "+command)...)
	}
	for role, reply := range map[string]string{"refiner": "Make the functions multiply as asked", "critic": "9", "planner": plan, "reviewer": `{"findings":[],"follow_ups":[]}`} {
		replies += fmt.Sprintf("=== %s delay=%s\n%s\n", role, t.data, reply)
	}
	server := fakeollama.Start(replies, "")
	defer server.Stop()
	server.Slots(t.slots)
	start := time.Now()
	_, usage := r.run(dir, r.program, "run", "-m", strings.Join(request, " "), "--test", t.test,
		"--set", "ollama.host="+server.URL, "--set", fmt.Sprint("parallel=", t.slots), "--effort", t.effort, "--write-tests", "never")
	return cost{time.Since(start), time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), usage.Maxrss << 10, int64(server.Unseen())}
}

const (
	trivialTest = "grep -q 'x [*] 2' double.py"
	pythonTest  = "python3 -m unittest"
)

// BenchmarkOneTask is a whole run, with the sandbox on and a model that answers at once.
func BenchmarkOneTask(b *testing.B) {
	r := newRig(b)
	for _, c := range []struct{ name, test, effort string }{
		{"grep", trivialTest, "standard"}, {"unittest", pythonTest, "standard"}, {"grep", trivialTest, "quick"}, {"unittest", pythonTest, "quick"},
	} {
		b.Run(c.effort+"/"+c.name, func(b *testing.B) {
			r.TB = b
			var sum cost
			for b.Loop() {
				one := r.measure(trial{tasks: 1, slots: 1, test: c.test, effort: c.effort})
				sum = cost{sum.wall + one.wall, sum.cpu + one.cpu, max(sum.peakBytes, one.peakBytes), max(sum.unseen, one.unseen)}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(sum.wall.Seconds()/float64(b.N), "s/run")
			b.ReportMetric(sum.cpu.Seconds()/float64(b.N), "cpu-s/run")
			b.ReportMetric(float64(sum.peakBytes)/1e6, "peak-MB")
			b.ReportMetric(float64(sum.unseen), "unseen-chars")
		})
	}
}

// BenchmarkFourTasks compares whole runs of four independent tasks on four slots and on one. Stage 1 and the review
// are four calls in a row on any server, so the result depends on how long those take beside the code.
func BenchmarkFourTasks(b *testing.B) {
	r := newRig(b)
	for _, data := range []time.Duration{0, 5 * time.Second} {
		b.Run(fmt.Sprint("code=5s,others=", data), func(b *testing.B) {
			r.TB = b
			var one, four, cpu time.Duration
			for b.Loop() {
				t := trial{tasks: 4, slots: 1, test: pythonTest, effort: "standard", code: 5 * time.Second, data: data}
				one += r.measure(t).wall
				t.slots = 4
				c := r.measure(t)
				four, cpu = four+c.wall, cpu+c.cpu
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(one.Seconds()/float64(b.N), "s/one-slot")
			b.ReportMetric(four.Seconds()/float64(b.N), "s/four-slots")
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/four-slots")
			b.ReportMetric(100*four.Seconds()/one.Seconds(), "percent")
		})
	}
}
