package classes

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/retrygen/retrygen/examples/clients/internal/testserver"
	"github.com/retrygen/retrygen/runtime/retry"
)

func wantNumber(t *testing.T, err error, number uint16, class retry.Class) {
	t.Helper()
	var e *mysql.MySQLError
	if !errors.As(err, &e) || e.Number != number {
		t.Fatalf("got %v, want error %d", err, number)
	}
	wantClass(t, err, class)
}

func TestMySQLErrorsAreClassedByNumber(t *testing.T) {
	t.Parallel()
	s := testserver.MariaDB(t)
	db := openDB(t, "mysql", s.DSN)
	admin := newSession(t, db)
	admin.run(createRows, insertRows, "CREATE USER app@'127.0.0.1'", "GRANT ALL ON test.* TO app@'127.0.0.1'")
	appDSN := strings.Replace(s.DSN, "root@", "app@", 1)

	t.Run("deadlock", func(t *testing.T) {
		wantNumber(t, deadlock(newSession(t, db), newSession(t, db)), 1213, notApplied)
	})
	t.Run("lock wait timeout keeps earlier statements", func(t *testing.T) {
		a, b := newSession(t, db), newSession(t, db)
		a.run("BEGIN", updateRow1)
		b.run("BEGIN", updateRow2)
		wantNumber(t, b.try("SET STATEMENT innodb_lock_wait_timeout = 0 FOR "+updateRow1), 1205, transient)
		b.wantCount(2, 1)
	})
	t.Run("duplicate key", func(t *testing.T) {
		wantNumber(t, admin.try(insertRows), 1062, permanent)
	})
	t.Run("killed connection", func(t *testing.T) {
		wantNumber(t, newSession(t, db).try("KILL CONNECTION_ID()"), 1927, transient)
	})
	t.Run("shutdown in progress", func(t *testing.T) { // a real one usually hangs up first
		wantNumber(t, newSession(t, db).try("SIGNAL SQLSTATE '08S01' SET MYSQL_ERRNO = 1053"), 1053, transient)
	})
	t.Run("read-only", func(t *testing.T) {
		admin.run("SET GLOBAL read_only = ON")
		defer admin.run("SET GLOBAL read_only = OFF")
		wantNumber(t, newSession(t, openDB(t, "mysql", appDSN)).try(updateRow1), 1290, notApplied)
	})
	t.Run("read-only transaction", func(t *testing.T) {
		a := newSession(t, db)
		a.run("START TRANSACTION READ ONLY")
		wantNumber(t, a.try(updateRow1), 1792, notApplied)
	})
	t.Run("an option other than read-only", func(t *testing.T) {
		wantNumber(t, admin.try("SELECT 1 INTO OUTFILE '/elsewhere'"), 1290, permanent)
	})
	t.Run("a user's limit on connections", func(t *testing.T) {
		admin.run("CREATE USER few@'127.0.0.1' WITH MAX_USER_CONNECTIONS 1", "GRANT ALL ON test.* TO few@'127.0.0.1'")
		few := openDB(t, "mysql", strings.Replace(s.DSN, "root@", "few@", 1))
		newSession(t, few)
		wantNumber(t, few.Ping(), 1226, transient)
	})
	t.Run("missing trigger", func(t *testing.T) { // MariaDB's own meaning of 4031
		wantNumber(t, admin.try("CREATE TRIGGER a BEFORE INSERT ON counts FOR EACH ROW FOLLOWS b SET @n = 1"), 4031, permanent)
	})
	t.Run("errors of MySQL and Galera", func(t *testing.T) { // which this server is told to raise
		for _, c := range []struct {
			number uint16
			text   string
			class  retry.Class
		}{
			{1836, "Running in read-only mode", notApplied},
			{1203, "User app already has too many active connections", transient},
			{1047, "WSREP has not yet prepared node for application use", transient},
			{1047, "Unknown command", permanent},
			{3572, "Statement aborted because lock(s) could not be acquired immediately", transient},
			{4031, "The client was disconnected by the server because of inactivity.", transient},
		} {
			signal := fmt.Sprintf("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = %d, MESSAGE_TEXT = '%s'", c.number, c.text)
			wantNumber(t, newSession(t, db).try(signal), c.number, c.class)
		}
	})
	t.Run("lost reply", func(t *testing.T) {
		_, err := openDB(t, "mysql", s.LoseReplies("UPDATE", testserver.Always)).Exec(updateRow1)
		if err != mysql.ErrInvalidConn {
			t.Errorf("got %v, want ErrInvalidConn", err)
		}
		wantClass(t, err, transient)
		admin.wantCount(1, 1)
	})
	t.Run("too many connections", func(t *testing.T) {
		admin.run("SET GLOBAL max_connections = 10")
		var err error
		for i := 0; i <= 10 && err == nil; i++ {
			err = openDB(t, "mysql", appDSN).Ping()
		}
		wantNumber(t, err, 1040, transient)
	})
	t.Run("stopped server", func(t *testing.T) {
		s.Stop()
		wantClass(t, openDB(t, "mysql", s.DSN).Ping(), transient)
	})
}

// This is why only a whole transaction may be retried.
func TestMySQLStatementRepeatedAfterADeadlockSurvivesRollback(t *testing.T) {
	t.Parallel()
	db := openDB(t, "mysql", testserver.MariaDB(t).DSN)
	a, b := newSession(t, db), newSession(t, db)
	a.run(createRows, insertRows)
	wantNumber(t, deadlock(a, b), 1213, notApplied)

	var alive bool
	must(t, a.conn.QueryRowContext(t.Context(), "SELECT @@in_transaction").Scan(&alive))
	victim, winner := a, b
	if alive {
		victim, winner = b, a
	}
	winner.run("ROLLBACK")
	victim.run(updateRow1, "ROLLBACK")
	winner.wantCount(1, 1)
}
