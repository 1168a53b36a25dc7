package syntax

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

const (
	table    = "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT);\n"
	pyHeader = "import sqlite3\n"
	pyTable  = pyHeader + "db.execute('CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)')\n"
	goHeader = "package a\nimport _ \"modernc.org/sqlite\"\nconst schema = `" + table + "`\n"
)

func TestSQLite(t *testing.T) {
	for _, c := range []struct {
		name, file, src, want string
		others                files
	}{
		{"script", "a.sql", table + "-- a; b\n.mode csv\nBEGIN;\nINSERT INTO t VALUES (?, 'a;''b');\nCOMMIT;\nPRAGMA journal_mode=WAL;", "ok", nil},
		{"trigger", "a.sql", table + "CREATE TRIGGER g AFTER INSERT ON t BEGIN\nUPDATE t SET name = CASE WHEN 1 THEN 'a' END;\nEND;\nSELECT x FROM t;", "a.sql:5: SQLite: no such column: x", nil},
		{"full text", "a.sql", "CREATE VIRTUAL TABLE f USING fts5(body); SELECT * FROM f WHERE f MATCH ?;", "ok", nil},
		{"another dialect's words", "a.sql", "\nCREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT);", "a.sql:2: SQLite: near", nil},
		{"unknown function", "a.sql", "SELECT now();", "a.sql:1: SQLite: no such function", nil},
		{"registered function", "a.sql", "SELECT slug('a');", "unchecked", files{"lib/db.py": "db.create_function('slug', 1, f)"}},
		{"unseen table", "a.sql", "SELECT a FROM elsewhere;", "unchecked", nil},
		{"template", "a.sql", "SELECT * FROM {{ ref('a') }};", "unchecked", nil},
		{"sibling schema", "db/q.sql", "SELECT title FROM t;", "db/q.sql:1: SQLite: no such column", files{"db/z.sql": table}},
		{"own table wins", "db/a.sql", "CREATE TABLE t (b); SELECT b FROM t;", "ok", files{"db/z.sql": table}},
		{"migrations in order", "m/10_c.sql", "CREATE INDEX i ON t (title);", "ok", files{
			"m/1_a.sql": table, "m/1_a.down.sql": "DROP TABLE t;", "m/9_b.sql": "ALTER TABLE t RENAME name TO title;", "m/11_d.sql": "DROP TABLE t;"}},
		{"down migration", "m/2_b.down.sql", "ALTER TABLE t DROP COLUMN age;", "ok", files{"m/1_a.up.sql": table, "m/2_b.up.sql": "ALTER TABLE t ADD age;"}},
		{"column added elsewhere", "a.sql", table + "SELECT age FROM t;", "unchecked", files{"x/m.js": "run(`ALTER TABLE t ADD age`)"}},
		{"python", "a.py", pyTable + "db.executemany('INSERT INTO t VALUES (?, :name)', rows)\ndb.execute(f'SELECT {a} FROM')\ndb.execute('SELECT %s FROM' % a)\n", "ok", nil},
		{"python column", "a.py", pyHeader + "def f():\n  db.execute('''\n  INSERT INTO t (title) VALUES (?)''')\nS = '''" + table + "'''\ndb.executescript(S)\n", "a.py:4: SQLite: table t has no column named title", nil},
		{"python count", "a.py", pyTable + "db.execute('INSERT INTO t VALUES (?)')\n", "a.py:3: SQLite: table t has 2 columns", nil},
		{"python placeholder", "a.py", pyTable + "db.execute('SELECT * FROM t WHERE id = %s', (1,))\n", "a.py:3: SQLite: near", nil},
		{"python two statements", "a.py", pyTable + "db.execute('SELECT 1; SELECT 2')\n", "a.py:3: execute() takes one", nil},
		{"python built query", "a.py", pyTable + "q = 'SELECT * FROM t WHERE'\nq += ' id = 1'\ndb.execute(q)\n", "ok", nil},
		{"python drop is not run", "a.py", pyTable + "db.execute('DROP TABLE t')\ndb.execute('SELECT name FROM t')\n", "ok", nil},
		{"python computed column", "a.py", pyTable + "db.execute(f'ALTER TABLE t ADD {c}')\ndb.execute('SELECT age FROM t')\n", "unchecked", nil},
		{"python sibling", "a.py", pyHeader + "db.execute('SELECT age FROM t')\n", "a.py:2: SQLite: no such column", files{"db.py": pyTable}},
		{"python two drivers", "a.py", pyHeader + "import psycopg2\ndb.execute('SELECT %s')\n", "nothing", nil},
		{"python test", "test_a.py", pyHeader + "db.execute('SELECT FROM')\n", "unchecked", nil},
		{"go", "a.go", goHeader + "func f() { db.Exec(schema); c.Query(\"name\"); q := \"SELECT * FROM t WHERE\"; q += x; db.Query(q); db.Query(\"SELECT * FROM \" + x) }", "ok", nil},
		{"go column", "a.go", goHeader + "func f() { db.QueryRowContext(ctx, \"SELECT age \" + \"FROM t\") }", "a.go:5: SQLite: no such column: age", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			needPython(t, c.file)
			all := files{c.file: c.src}
			maps.Copy(all, c.others)
			report, err := SQLite(t.Context(), memtree.Of(nil), memtree.Of(all), []string{c.file}, true)
			expect(t, report, err, c.want)
		})
	}
}

func TestSQLiteDecidesTheDialect(t *testing.T) {
	for manifest, want := range map[string]string{
		"":                           "unchecked",
		"require modernc.org/sqlite": "a.sql:1: ",
		"require (modernc.org/sqlite\ngithub.com/jackc/pgx/v5)": "unchecked",
	} {
		tree := memtree.Of(files{"db/a.sql": "CREATE EXTENSION citext;", "go.mod": manifest})
		report, err := SQLite(t.Context(), memtree.Of(nil), tree, []string{"db/a.sql"}, false)
		expect(t, report, err, want)
	}
}

func TestSQLiteReportsOnlyNewErrors(t *testing.T) {
	before := memtree.Of(files{"a.sql": "SELEC 1;"})
	for src, want := range map[string]string{"SELECT 2;\nSELEC 1;": "unchecked", "SELEC 1;\nSELECT FROM;": "a.sql:2: "} {
		report, err := SQLite(t.Context(), before, memtree.Of(files{"a.sql": src}), []string{"a.sql"}, true)
		expect(t, report, err, want)
	}
}

func TestSQLiteReachesNoFile(t *testing.T) {
	dir := t.TempDir()
	script := strings.ReplaceAll(table+`ATTACH 'DIR/a.db' AS a; CREATE TABLE a.u (b); VACUUM INTO 'DIR/b.db';
		PRAGMA temp_store_directory = 'DIR/missing'; SELECT load_extension('DIR/c');`, "DIR", dir)
	report, err := SQLite(t.Context(), memtree.Of(nil), memtree.Of(files{"a.sql": script}), []string{"a.sql"}, true)
	expect(t, report, err, "unchecked")
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the dry run left %v, %v", entries, err)
	}
}

func TestSQLiteEvaluatesNothing(t *testing.T) {
	const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT randomblob(1e6) FROM n"
	with, views := "WITH v0 AS (SELECT 1)", "CREATE VIEW v0 AS SELECT 1;"
	for i := range 40 {
		with += fmt.Sprintf(", v%d AS (SELECT 1 FROM v%d, v%[2]d b)", i+1, i)
		views += fmt.Sprintf("CREATE VIEW v%d AS SELECT 1 FROM v%d, v%[2]d b;", i+1, i)
	}
	for script, want := range map[string]string{
		endless + "; CREATE TABLE big AS " + endless: "ok",
		with + " SELECT * FROM v40":                  "unchecked",
		views + "SELECT * FROM v40":                  "unchecked",
	} {
		report, err := SQLite(t.Context(), memtree.Of(nil), memtree.Of(files{"a.sql": script}), []string{"a.sql"}, true)
		expect(t, report, err, want)
		if strings.Contains(fmt.Sprint(report.Unchecked), "too long") {
			t.Errorf("only the deadline ended %.40s", script)
		}
	}
}
