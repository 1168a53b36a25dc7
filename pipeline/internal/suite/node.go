package suite

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/suite/results"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

var (
	// A root script that only hands over to the workspace's packages, which are tested one by one.
	delegating  = lazy.MustCompile(`--workspaces\b|\s-ws\b|\bpnpm .*(-r\b|--recursive|--filter)|\byarn workspaces|\b(turbo|lerna|nx) `)
	placeholder = lazy.MustCompile(`^\s*(echo ("[^"]*"|'[^']*'|[^&;|]*)(\s*&&\s*exit \d)?|true|exit 0)?\s*$`)
	scriptCall  = lazy.MustCompile(`^(npm|pnpm|yarn|bun run) (?:run )?([\w:.-]+)$`)
	bunTest     = lazy.MustCompile(`[._](test|spec)\.[cm]?[jt]sx?$`)
	builtEntry  = lazy.MustCompile(`"(\./[^"*]+\.[cm]?[jt]s)"`)
)

// packageManager goes by the nearest packageManager field or lockfile.
func packageManager(repo *workspace.Repo, dir string) string {
	for _, d := range workspace.Up(dir) {
		if p := repo.Owner(workspace.Node, path.Join(d, "package.json")); p != nil && p.Dir == d {
			if name, _, _ := strings.Cut(p.Node.PackageManager, "@"); name == "pnpm" || name == "yarn" || name == "npm" || name == "bun" && installed(name) {
				return name
			}
		}
		switch {
		case repo.Has(d, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case repo.Has(d, "yarn.lock"):
			return "yarn"
		case repo.Has(d, "bun.lock", "bun.lockb") && installed("bun"):
			return "bun"
		case repo.Has(d, "package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}

func hasTestScript(p *workspace.Project) bool {
	return !placeholder.MatchString(p.Node.Scripts["test"])
}

func (pl planner) nodeTests(p *workspace.Project) []check {
	if !hasTestScript(p) && !p.Node.Invalid {
		if pl.repo.FindUp(p.Dir, "bun.lock", "bun.lockb", "bunfig.toml") != "" && slices.ContainsFunc(p.Files, bunTest.MatchString) {
			return shellChecks(test, p.Dir, "bun test")
		}
		return nil
	}
	if delegating.MatchString(p.Node.Scripts["test"]) && slices.ContainsFunc(pl.repo.Nested(p), hasTestScript) {
		return nil
	}
	return shellChecks(test, p.Dir, strings.Replace(packageManager(pl.repo, p.Dir), "bun", "bun run", 1)+" test") // `bun test` is its own runner
}

// nodeBuilds builds the packages that are imported through files that only a build makes.
func (pl planner) nodeBuilds(projects []*workspace.Project) []check {
	var checks []check
	for _, p := range workspace.Closure(projects...) {
		if p.Kind == workspace.Node && p.Node.Scripts["build"] != "" && pl.entryIsBuilt(p) &&
			slices.ContainsFunc(pl.repo.Projects, func(q *workspace.Project) bool { return slices.Contains(q.Needs, p) }) {
			checks = append(checks, shellChecks(build, p.Dir, packageManager(pl.repo, p.Dir)+" run build")...)
		}
	}
	return checks
}

func (pl planner) entryIsBuilt(p *workspace.Project) bool {
	entries := []string{p.Node.Main, p.Node.Types}
	for _, m := range builtEntry.FindAllSubmatch(p.Node.Exports, -1) {
		entries = append(entries, string(m[1]))
	}
	return slices.ContainsFunc(entries, func(e string) bool {
		return e != "" && !pl.repo.Has(p.Dir, e, e+".js", e+"/index.js")
	})
}

func (pl planner) nodeLinters(p *workspace.Project) []check {
	var checks []check
	add := func(args ...string) {
		checks = append(checks, check{kind: lint, dir: p.Dir, command: strings.Join(args, " "), project: p,
			run: func(ctx context.Context, j *job) (results.Report, error) {
				j.useNode()
				return results.Report{}, j.exec(ctx, args...)
			}})
	}
	if len(p.Files) > 0 && pl.repo.Has(p.Dir, "tsconfig.json") {
		add("tsc", "--noEmit", "--pretty", "false")
	}
	if p.Node.EslintConfig != nil || pl.repo.Has(p.Dir, "eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts",
		".eslintrc", ".eslintrc.js", ".eslintrc.cjs", ".eslintrc.json", ".eslintrc.yml", ".eslintrc.yaml") {
		add("eslint", "--quiet", ".")
	}
	return checks
}

func (j *job) useNode() {
	for _, dir := range workspace.Up(j.dir) {
		if bin := j.abs(dir, "node_modules", ".bin"); exists(bin) {
			j.path = append(j.path, bin)
		}
	}
	// Package managers must neither install nor look for updates.
	j.env = append(j.env, "NO_UPDATE_NOTIFIER=1", "npm_config_update_notifier=false",
		"pnpm_config_verify_deps_before_run=false", "COREPACK_ENABLE_NETWORK=0")
}

// expandScript follows `npm test` to the script's text, and tells what must precede arguments for it.
func (j *job) expandScript(command string) (script, separator string) {
	p := j.repo.Owner(workspace.Node, path.Join(j.dir, "package.json"))
	for depth := 0; p != nil && depth < 4; depth++ {
		m := scriptCall.FindStringSubmatch(strings.TrimSpace(command))
		if m == nil || p.Node.Scripts[m[2]] == "" {
			break
		}
		command = p.Node.Scripts[m[2]]
		if m[1] == "npm" {
			separator += " --"
		}
	}
	return command, separator
}
