// Command bench measures how many tasks Pullwright and other agents solve with one model, and at what cost.
// See docs/benchmark.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/judge"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/table"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", text.Clean(err.Error()))
		os.Exit(1)
	}
}

func bench(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parse(args, stderr)
	if err != nil {
		return err
	}
	if o.table {
		return printTable(stdout, o)
	}
	tasks, err := choose(o)
	if err != nil {
		return err
	}
	j, err := judge.New(o.testLimit)
	if err != nil {
		return err
	}
	defer j.Close()
	if o.check {
		return check(ctx, j, tasks, stdout)
	}
	r, err := prepare(ctx, o, j, tasks, stderr)
	if err != nil {
		return err
	}
	return errors.Join(r.run(ctx, tasks), printTable(stdout, o))
}

func choose(o options) ([]task.Task, error) {
	tasks, err := task.Load(o.tasks, o.mode, o.part)
	if err != nil {
		return nil, err
	}
	if len(tasks) > 0 && tasks[0].Mode == task.Project && (o.mode != task.Write || o.part != task.All) {
		return nil, errors.New("--mode and --part are for HumanEvalPack: project tasks have neither")
	}
	for _, id := range o.only {
		if !slices.ContainsFunc(tasks, func(t task.Task) bool { return t.ID == id }) {
			return nil, fmt.Errorf("%s has no task %q in the part %q", o.tasks, id, o.part)
		}
	}
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return len(o.only) > 0 && !slices.Contains(o.only, t.ID) })
	if len(tasks) == 0 {
		return nil, fmt.Errorf("%s has no tasks in the part %q", o.tasks, o.part)
	}
	if o.count > 0 {
		tasks = tasks[:min(o.count, len(tasks))]
	}
	return tasks, nil
}

func check(ctx context.Context, j *judge.Judge, tasks []task.Task, stdout io.Writer) error {
	unsound := 0
	for _, t := range tasks {
		faults, err := j.Check(ctx, t)
		if err != nil {
			return err
		}
		for _, fault := range faults {
			fmt.Fprintf(stdout, "%s: %s\n", t, fault)
		}
		unsound += min(len(faults), 1)
	}
	if unsound > 0 {
		return fmt.Errorf("%d of %s failed the check", unsound, text.Count(len(tasks), "task"))
	}
	fmt.Fprintf(stdout, "%s checked\n", text.Count(len(tasks), "task"))
	return nil
}

func printTable(stdout io.Writer, o options) error {
	setup, rows, err := result.Folder(o.results).Read()
	if err == nil {
		table.Write(stdout, setup, rows, o.budgetFrom)
	}
	return err
}
