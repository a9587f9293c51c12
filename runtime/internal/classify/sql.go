package classify

import (
	"io"
	"net"
	"reflect"
	"strings"
)

// A refused login is not applied only if no earlier try can hide beneath it.
// database/sql logs in again after driver.ErrBadConn, which some drivers return for
// a statement that has committed.

func postgres(n node) finding {
	e, ok := n.err.(interface{ SQLState() string })
	if !ok {
		// pgx has a private type for it, and calls it safe to retry even after a commit.
		if _, ok := n.err.(interface{ SafeToRetry() bool }); ok && n.below.Class == Unknown && n.err.Error() == "conn closed" {
			return transient
		}
		return finding{}
	}
	switch state := e.SQLState(); state {
	case "":
		return finding{}
	case "40001", // serialization failure
		"40P01", // deadlock
		"55P03": // lock not available
		return notApplied
	case "25006": // read-only: a standby after a failover
		if strings.HasSuffix(n.pkg, "/lib/pq") { // a lone statement, which the primary may have committed first
			return transient
		}
		return notApplied
	case "0A000": // a standby refuses lib/pq's transactions at once, since they begin with READ WRITE
		if strings.Contains(n.err.Error(), "read-write mode during recovery") {
			return notApplied
		}
		return permanent
	case "53300", "57P03": // too many connections; starting up or shutting down
		if n.has("SeverityUnlocalized") { // pgx, which hides no try
			return notApplied
		}
		return transient
	case "57P01", "57P02", "57P05", "40003": // shut down, crashed, idle too long, outcome unknown
		return transient
	case "08P01": // a protocol fault, but also all that PgBouncer says
		if containsAny(n.err.Error(), "max_client_conn", "no more connections allowed", "query_wait_timeout",
			"server conn crashed", "server_login_retry", "pgbouncer cannot connect to server", "server shutting down") {
			return transient
		}
		return permanent
	default:
		if strings.HasPrefix(state, "08") { // connection lost
			return transient
		}
		return permanent
	}
}

func mysql(n node) finding {
	number := n.field("Number")
	if number.Kind() != reflect.Uint16 || !n.has("SQLState") {
		return finding{}
	}
	message := str(n.field("Message"))
	switch number.Uint() {
	case 1213, 1836, 1792: // deadlock, read-only server, read-only transaction
		return notApplied
	case 1290: // an option prevents it, and only --read-only and its kin pass with a failover
		if _, option, named := strings.Cut(message, "--"); !named || containsAny(option, "read-only", "read_only") {
			return notApplied
		}
	case 1205, 3572: // a lock was not had in time, or at once: the transaction's earlier statements stand
		return transient
	case 1040, 1203, 1053, 1927: // too many connections, the same for one user, shutting down, connection killed
		return transient
	case 1226: // a user's limit, of which only that on connections passes soon
		if strings.Contains(message, "max_user_connections") {
			return transient
		}
	case 1047: // a Galera node that is not ready
		if message != "Unknown command" {
			return transient
		}
	case 4031: // MySQL closed an idle connection, but MariaDB misses a trigger
		if !strings.Contains(message, "trigger") {
			return transient
		}
	}
	return permanent
}

func sqlServer(n node) finding {
	e, ok := n.err.(interface{ SQLErrorNumber() int32 })
	if !ok {
		// A reply that breaks off gives a StreamError, which does not unwrap.
		if cause, ok := as[error](n.field("InnerError")); ok && strings.HasSuffix(n.pkg, "/go-mssqldb") {
			if _, failed := cause.(net.Error); failed || cause == io.EOF || cause == io.ErrUnexpectedEOF { //nolint:errorlint // put there bare
				return broken
			}
		}
		return finding{}
	}
	switch e.SQLErrorNumber() {
	case 1205, 3960: // deadlock, snapshot conflict: the transaction was rolled back
		return notApplied
	case 40501, 10928, 10929, 10936, 49918, 49919, 49920, 49977: // busy, or at a limit of Azure SQL
		return throttled
	case 40613, 40197, 40143, 40540, 4060, 4221, 615, 926, 42108, 42109, 49983, // failing over, recovering or resuming
		1204, 1222, // out of locks, lock timeout
		41301, 41302, 41305, 41325, 41839, // conflicts in memory-optimized tables
		20, 64, 121, 233, 997, 10053, 10054, 10060: // a broken connection
		return transient
	}
	return permanent
}

func sqlite(n node) finding {
	const busy, locked = 5, 6
	code := n.field("Code")
	if !n.has("ExtendedCode") { // as mattn's has
		code = n.get(n.code)
	}
	// An extended code keeps the primary one in its low byte. The text tells SQLite from
	// any other error whose code is 5 or 6, but for an RPC status that quotes it.
	primary := integer(code) & 0xff
	if (primary == busy || primary == locked) && (code.CanInt() || strings.Contains(n.pkg, "sqlite")) &&
		containsAny(n.err.Error(), "database is locked", "table is locked", "schema is locked", "SQLITE_BUSY", "SQLITE_LOCKED") {
		return notApplied
	}
	if n.pkg == "modernc.org/sqlite" || n.pkg == "github.com/mattn/go-sqlite3" {
		return permanent
	}
	return finding{}
}
