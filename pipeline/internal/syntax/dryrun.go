package syntax

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

const dryRunTimeout = 20 * time.Second

type outcome struct {
	tried    int
	findings []Finding
	doubts   []string // errors that something unseen could explain
}

// database is an in-memory SQLite that holds no rows and can open no file.
type database struct {
	conn    *sql.Conn
	tree    repofs.Tree
	views   map[string]int    // the expansion of each view
	applied map[[2]string]int // definitions that took effect, by file and table
}

func dryRun(ctx context.Context, tree repofs.Tree, file string, changed []string) (outcome, error) {
	src, _ := read(tree, file)
	own, findings, err := statementsOf(ctx, file, src)
	if err != nil || len(own) == 0 {
		return outcome{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return outcome{}, err
	}
	defer pool.Close()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return outcome{}, err
	}
	defer conn.Close()
	if err := confine(ctx, conn); err != nil {
		return outcome{}, err
	}
	db := database{conn, tree, map[string]int{}, map[[2]string]int{}}
	result := outcome{findings: findings}
	for _, s := range append(background(ctx, tree, file, changed, own), own...) {
		err := db.try(ctx, s)
		if ctx.Err() != nil {
			return outcome{}, source.Unable("the SQLite dry run took too long")
		}
		if !s.quiet {
			result.tried++
			db.judge(&result, s, err)
		}
	}
	return result, nil
}

// confine is a second line of defence, since nothing but DDL is ever run.
func confine(ctx context.Context, conn *sql.Conn) error {
	if _, err := conn.ExecContext(ctx, "PRAGMA temp_store = MEMORY; PRAGMA max_page_count = 16384"); err != nil {
		return err
	}
	for limit, value := range map[int]int{
		sqlite3.SQLITE_LIMIT_ATTACHED:   0,
		sqlite3.SQLITE_LIMIT_LENGTH:     1 << 20,
		sqlite3.SQLITE_LIMIT_SQL_LENGTH: 1 << 20,
		sqlite3.SQLITE_LIMIT_VDBE_OP:    250_000,
	} {
		if _, err := sqlite.Limit(conn, limit, value); err != nil {
			return err
		}
	}
	return conn.Raw(func(driverConn any) error {
		registerer, ok := driverConn.(sqlite.AuthorizerRegisterer)
		if !ok {
			return errors.New("the SQLite driver has no authorizer")
		}
		return registerer.RegisterAuthorizer(authorize)
	})
}

func authorize(action sqlite.AuthorizerActionCode, first, second, _, _ string) sqlite.AuthorizerReturnCode {
	switch {
	case action == sqlite.AuthAttach, action == sqlite.AuthFunction && second == "load_extension":
		return sqlite.AuthorizerDeny
	case action == sqlite.AuthPragma && (second != "" || first != "page_size" && first != "data_version"):
		return sqlite.AuthorizerIgnore // pragmas act while they are compiled; full-text tables read these two
	}
	return sqlite.AuthorizerOK
}

// background is the DDL of other files, without the tables that own creates itself.
func background(ctx context.Context, tree repofs.Tree, file string, changed []string, own []statement) []statement {
	created := map[string]bool{}
	for _, s := range own {
		if s.creates("table") {
			created[s.defines()] = true
		}
	}
	delete(created, "")
	var all []statement
	for _, source := range schemaSources(tree, file, changed) {
		src, _ := read(tree, source)
		if path.Ext(source) != ".sql" && !looksLikeDDL.Match(src) {
			continue
		}
		statements, _, _ := statementsOf(ctx, source, src) // its tables then count as unseen
		for _, s := range statements {
			if s.shapesSchema() && !created[s.defines()] {
				s.quiet = true
				all = append(all, s)
			}
		}
	}
	return all
}

func (db database) try(ctx context.Context, s statement) error {
	size := s.expansion(db.views)
	if size > maxExpansion {
		return errors.New("too large to compile safely")
	}
	// A script's statements run in order. A program may never reach its DROP or RENAME.
	if !s.shapesSchema() || path.Ext(s.file) != ".sql" && s.stage() == useSchema {
		prepared, err := db.conn.PrepareContext(ctx, s.sql)
		if err != nil {
			return err
		}
		return prepared.Close()
	}
	key := [2]string{s.file, s.defines()}
	var existing int
	if err := db.conn.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE lower(name) = ?", key[1]).Scan(&existing); err != nil {
		return err
	}
	if _, err := db.conn.ExecContext(ctx, s.sql); err != nil {
		return err
	}
	if s.creates("view") {
		db.views[key[1]] = size
	}
	if existing == 0 || !s.creates("table") { // else IF NOT EXISTS skipped it
		db.applied[key]++
	}
	return nil
}

var (
	driverNoise = lazy.MustCompile(`^SQL logic error: | \(\d+\)$`)
	// needsMore matches errors that say more about this empty, confined database than about the SQL.
	needsMore   = lazy.MustCompile(`no such (table|index|view|trigger|module|collation|tokenizer|database)|unknown database|not authorized|authorization denied|already exists|already another|^error in |too (big|large|many)|out of memory|is full|missing (named )?argument`)
	aboutColumn = lazy.MustCompile(`no such column: "?(?:\w+\.)*(\w+)|no column named (\w+)|columns but \d+ values|ON CONFLICT clause does not match|same number of result columns|cannot join using`)
	addsToSQL   = lazy.MustCompile(`(?i)create_?(window_|scalar_?)?(function|aggregate)|Register\w*(Func|Aggregator)|load_?extension`)
)

func (db database) judge(result *outcome, s statement, err error) {
	if err == nil {
		return
	}
	message := driverNoise.ReplaceAllString(err.Error(), "")
	doubtful := needsMore.MatchString(message) || s.tokens[0] == "alter" && strings.HasPrefix(message, "duplicate column")
	if m := aboutColumn.FindStringSubmatch(message); m != nil && !doubtful {
		doubtful = db.anyFile(func(file, src string) bool { return db.hasUnseenDefinition(s, m[1]+m[2], file, src) })
	}
	if strings.HasPrefix(message, "no such function") {
		doubtful = db.anyFile(func(_, src string) bool { return addsToSQL.MatchString(src) })
	}
	if doubtful {
		result.doubts = append(result.doubts, fmt.Sprintf("the SQL on line %d could not be tried (%s)", s.line, text.Line(message, 100)))
		return
	}
	result.findings = append(result.findings, Finding{Line: s.line, Message: fmt.Sprintf("SQLite: %s, in: %s", message, text.Line(s.sql, 120))})
}

func mayHoldSQL(file string) bool { return lang.Of(file).Use == source.Program }

func (db database) anyFile(matches func(file, src string) bool) bool {
	return slices.ContainsFunc(list(db.tree, mayHoldSQL), func(file string) bool {
		src, _ := read(db.tree, file)
		return matches(file, strings.ToLower(string(src)))
	})
}

// hasUnseenDefinition reports whether src, in lower case, may give a table of s the column in a way
// that the dry run did not apply.
func (db database) hasUnseenDefinition(s statement, column, file, src string) bool {
	if !strings.Contains(src, "create") && !strings.Contains(src, "alter") {
		return false
	}
	definitions := map[string]int{}
	for _, m := range tableDefinition.FindAllStringSubmatch(src, -1) {
		table, alters := m[1], strings.HasPrefix(m[0], "alter")
		if table == "" && alters {
			return true
		}
		if table == "" || !slices.Contains(s.tokens, table) || table == s.defines() && file == s.file {
			continue
		}
		definitions[table]++
		if definitions[table] > db.applied[[2]string{file, table}] && (alters || strings.Contains(src, strings.ToLower(column))) {
			return true
		}
	}
	return false
}
