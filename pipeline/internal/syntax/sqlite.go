package syntax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// SQLite tries the SQL of paths on an empty in-memory database: it runs the DDL and only compiles
// the rest. It covers .sql files, and constant queries in Python and Go. isSQLite says that the task
// is about SQLite; without it, the file and the repository must show so. Errors that before has too
// are left out.
func SQLite(ctx context.Context, before, after repofs.Tree, paths []string, isSQLite bool) (Report, error) {
	var report Report
	for _, file := range paths {
		src, ok := read(after, file)
		if !ok || !sqlHost.MatchString(file) {
			continue
		}
		if !usesSQLite(after, file, src, isSQLite) {
			if path.Ext(file) == ".sql" {
				report.unchecked(file, "not known to be SQLite, the only dialect that is checked")
			}
			continue
		}
		result, err := compareDryRuns(ctx, before, after, file, paths)
		var reason source.Unable
		switch {
		case ctx.Err() != nil:
			return Report{}, ctx.Err()
		case errors.As(err, &reason):
			report.unchecked(file, string(reason))
		case err != nil:
			return Report{}, fmt.Errorf("try the SQL of %s: %w", file, err)
		case result.tried > 0:
			report.checked("SQLite dry run")
			report.fail(file, src, result.findings)
			for _, doubt := range result.doubts[:min(len(result.doubts), maxFindings)] {
				report.unchecked(file, doubt)
			}
		}
	}
	return report, nil
}

var testFile = lazy.MustCompile(`_test\.(go|py)$|(^|/)test_[^/]*\.py$`)

func compareDryRuns(ctx context.Context, before, after repofs.Tree, file string, changed []string) (outcome, error) {
	result, err := dryRun(ctx, after, file, changed)
	if err != nil || len(result.findings) == 0 {
		return result, err
	}
	if _, existed := read(before, file); existed {
		old, _ := dryRun(ctx, before, file, changed) // a base that cannot be tried excuses nothing
		result.findings = slices.DeleteFunc(result.findings, func(f Finding) bool {
			known := slices.ContainsFunc(old.findings, func(o Finding) bool { return o.Message == f.Message })
			if known {
				result.doubts = append(result.doubts, "before the change too: "+f.Message)
			}
			return known
		})
	}
	if len(result.findings) > 0 && (testFile.MatchString(file) || fixturePath.MatchString(file)) {
		return outcome{}, source.Unable("a test's SQL fails, perhaps on purpose: " + result.findings[0].Message)
	}
	return result, nil
}

var (
	sqlHost       = lazy.MustCompile(`\.(sql|py|go)$`)
	sqliteImport  = lazy.MustCompile(`(?m)^\s*(import|from)\s.*\b(sqlite3|aiosqlite)\b|"[\w./-]*sqlite[\w./-]*"`)
	sqliteDialect = lazy.MustCompile(`(?i)sqlite|\bautoincrement\b|\bwithout\s+rowid\b|(^|\n)\s*pragma\s`)
	otherDatabase = lazy.MustCompile(`(?i)postgres|psycopg|asyncpg|\bpgx?\b|lib/pq|mysql|mariadb|mssql|sqlserver|oracle|duckdb|clickhouse|snowflake|bigquery`)
	otherImport   = lazy.MustCompile(`(?m)^\s*(import\s|from\s|(\w+\s+)?"[\w./-]+"\s*$).*`)
	queryBuilder  = lazy.MustCompile(`django|sqlalchemy|gorm`)
	manifestName  = lazy.MustCompile(`^(go\.mod|package\.json|pyproject\.toml|requirements.*\.txt|Cargo\.toml|pom\.xml|Gemfile|sqlc\.ya?ml)$`)
)

func usesSQLite(tree repofs.Tree, file string, src []byte, isSQLite bool) bool {
	if otherDatabase.MatchString(file) {
		return false
	}
	if path.Ext(file) == ".sql" {
		return isSQLite || sqliteDialect.MatchString(file) || sqliteDialect.Match(src) || onlySQLite(tree, file)
	}
	viaDriver := false
	for _, line := range otherImport.FindAllString(string(src), -1) {
		if otherDatabase.MatchString(line) || queryBuilder.MatchString(line) {
			return false
		}
		viaDriver = viaDriver || goSQLImport.MatchString(line)
	}
	return sqliteImport.Match(src) || viaDriver && (isSQLite || onlySQLite(tree, file))
}

var goSQLImport = lazy.MustCompile(`"database/sql"`)

// onlySQLite reports whether the manifests above file, and the Python beside them, name SQLite and
// no other database.
func onlySQLite(tree repofs.Tree, file string) bool {
	var above []string
	for dir := path.Dir(file); !slices.Contains(above, dir); dir = path.Dir(dir) {
		above = append(above, dir)
	}
	found := false
	for _, near := range list(tree, func(f string) bool { return slices.Contains(above, path.Dir(f)) }) {
		isManifest := manifestName.MatchString(path.Base(near))
		if !isManifest && path.Ext(near) != ".py" {
			continue
		}
		src, _ := read(tree, near)
		if otherDatabase.Match(src) {
			return false
		}
		found = found || sqliteImport.Match(src) || isManifest && sqliteDialect.Match(src)
	}
	return found
}

var (
	migrationNumber = lazy.MustCompile(`^[Vv]?(\d+)`)
	downMigration   = lazy.MustCompile(`(^|[/._-])(down|rollback|undo)\.sql$`)
)

func migration(file string) (uint64, bool) {
	m := migrationNumber.FindStringSubmatch(path.Base(file))
	if m == nil {
		return 0, false
	}
	n, err := strconv.ParseUint(m[1], 10, 64)
	return n, err == nil
}

// schemaSources lists the files whose tables file may rely on, in the order in which they apply:
// for a migration the earlier ones, else its siblings, the other changed files and any schema.sql.
func schemaSources(tree repofs.Tree, file string, changed []string) []string {
	own, isMigration := migration(file)
	sources := list(tree, func(other string) bool {
		sibling := path.Dir(other) == path.Dir(file)
		if other == file || !sqlHost.MatchString(other) || downMigration.MatchString(other) || testFile.MatchString(other) {
			return false
		}
		if isMigration {
			n, ok := migration(other)
			return sibling && ok && n <= own
		}
		return sibling || slices.Contains(changed, other) || path.Base(other) == "schema.sql"
	})
	slices.SortStableFunc(sources, func(a, b string) int {
		m, _ := migration(a)
		n, _ := migration(b)
		return cmp.Compare(m, n)
	})
	return sources
}
