package implement

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/toolchain"
	"github.com/pullwright/pullwright/pipeline/internal/check"
)

// Finish runs the whole suite on the branch, unless the last attempt did, and says why the run failed, if it did.
func (b *Builder) Finish(ctx context.Context) (failure string, err error) {
	record := b.run.Record
	var reasons []string
	for _, result := range record.CurrentResults() {
		if result.Status == audit.StatusFailed {
			reasons = append(reasons, fmt.Sprintf("Task %s did not pass: %s.", result.TaskID, strings.TrimRight(result.Reason, ".")))
		}
	}
	if record.Head != "" && record.Final == nil {
		if err := b.verify(ctx); err != nil {
			return "", err
		}
	}
	if len(reasons) == 0 && (record.Final == nil || !record.Final.Holds()) {
		reasons = append(reasons, "The tasks passed, but the whole suite does not.")
	}
	return strings.Join(reasons, " "), b.squash(ctx, len(reasons) == 0)
}

func (b *Builder) verify(ctx context.Context) error {
	record := b.run.Record
	head, err := b.head()
	if err != nil {
		return err
	}
	var final *audit.TestRun
	if last := record.Results[len(record.Results)-1].Last(); last != nil && b.noneFailed() {
		final = last.Tests
	}
	if final == nil || !final.Whole || final.Tree != head.Hash() {
		if final, _, err = b.bench.Tests(ctx, head, check.Demand{Whole: true, Finished: true}); err != nil {
			return err
		}
	}
	record.Final, record.Tests = final, final.Result
	for _, tool := range toolchain.All {
		if slices.ContainsFunc(record.Files, func(f audit.File) bool { return slices.Contains(tool.Extensions, path.Ext(f.Path)) }) {
			if version, found := tool.Version(ctx); found {
				record.Tools[tool.Program] = version
			}
		}
	}
	return b.run.Save("Verify")
}
