package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // registers the driver
)

const (
	connectTimeout = 10 * time.Second
	// migrationLock is any number that no other program picks.
	migrationLock = 0x70756c6c77726974
	claimTable    = `CREATE TABLE IF NOT EXISTS pullwright_claim_v1 (subject text PRIMARY KEY, job bigint NOT NULL)`
)

// database is one of the two, as River sees it and as plain SQL does.
type database struct {
	river      client
	db         *sql.DB
	disconnect func() error
	// ago is SQL for a moment in the past, by the database's clock: workers' own clocks may differ.
	ago func(time.Duration) string
}

func openSQLite(ctx context.Context, file string, config *river.Config) (*database, error) {
	// FULL makes an acknowledged event outlast a power cut.
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(file),
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer
	d := &database{db: db, disconnect: db.Close, ago: func(span time.Duration) string {
		return fmt.Sprintf("datetime('now', '%.3f seconds', 'subsec')", -span.Seconds())
	}}
	if err := prepare(ctx, d, riversqlite.New(db), config); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the queue in %s (%w): check the disk, or move the file away to start with an empty queue", file, err), db.Close())
	}
	return d, nil
}

func openPostgres(ctx context.Context, address string, config *river.Config) (*database, error) {
	settings, err := pgxpool.ParseConfig(address)
	if scheme, _, _ := strings.Cut(address, "://"); err != nil || scheme != "postgres" && scheme != "postgresql" {
		// Neither the address nor the error is shown, since they may hold a password.
		return nil, errors.New("the database's address is not a PostgreSQL URL: write it like postgres://USER@HOST/NAME")
	}
	if settings.ConnConfig.ConnectTimeout == 0 {
		settings.ConnConfig.ConnectTimeout = connectTimeout
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), settings)
	if err != nil {
		return nil, err
	}
	d := &database{db: stdlib.OpenDBFromPool(pool), ago: func(span time.Duration) string {
		return fmt.Sprintf("now() - interval '%.3f seconds'", span.Seconds())
	}}
	d.disconnect = func() error {
		defer pool.Close()
		return d.db.Close()
	}
	err = alone(ctx, settings.ConnConfig, func() error { return prepare(ctx, d, riverpgxv5.New(pool), config) })
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the database (%w): check that PostgreSQL runs, and that the user may create tables", err), d.disconnect())
	}
	return d, nil
}

// alone keeps workers that start together from making the same tables.
func alone(ctx context.Context, settings *pgx.ConnConfig, do func() error) error {
	conn, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) // which frees the lock
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, int64(migrationLock)); err != nil {
		return err
	}
	return do()
}

func prepare[Tx any](ctx context.Context, d *database, driver riverdriver.Driver[Tx], config *river.Config) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: config.Logger})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	if _, err := d.db.ExecContext(ctx, claimTable); err != nil {
		return err
	}
	d.river, err = river.NewClient(driver, config)
	return err
}

// change runs a statement, and reports whether it touched a row.
func (d *database) change(ctx context.Context, statement string, values ...any) (bool, error) {
	result, err := d.db.ExecContext(ctx, statement, values...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
