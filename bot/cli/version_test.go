package cli

import "testing"

func TestVersionTellsTheCommit(t *testing.T) {
	const commit, at = "0123456789abcdef0123456789abcdef01234567", "2026-03-04T05:06:07Z"
	for want, build := range map[string]map[string]string{
		"commit unknown":                    {"GOOS": "linux"},
		"commit 0123456789ab of 2026-03-04": {"vcs.revision": commit, "vcs.time": at, "vcs.modified": "false"},
		"commit 0123456789ab of 2026-03-04, with uncommitted changes": {"vcs.revision": commit, "vcs.time": at, "vcs.modified": "true"},
	} {
		if got := builtFrom(build); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
