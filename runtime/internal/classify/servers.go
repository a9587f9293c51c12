package classify

// clients have codes of their own. An error takes the first entry that fits its type. In the rows,
// the key * stands for any other. A client that retries by itself gets no "not-applied".
var clients = []struct {
	types string // parts of the type's import path and name, or of its sqlDriverSource; "" for any type
	code  string // the member that holds the code, or "" for the error itself
	rows  string // the source of a table
}{
	// Other drivers, and pgx 5.9 to 5.12, can return driver.ErrBadConn for a statement that has committed.
	// database/sql then tries again, so a refused login or a standby's refusal may follow a write.
	{"jackc/pgx/v5@v5.13.", "SQLState", "not-applied 25006|53300|57P03" + postgresStates},
	{"SQLState()", "SQLState", postgresStates}, // a field of that name is another database's
	{"mattn/go-sqlite3.Error", "Code", "not-applied 5|6 if " + sqliteLocks + "\npermanent *"},
	{"modernc.org/sqlite.Error", "", "permanent *"}, // unless byMethods finds it busy or locked
	{".MySQLError", "Number", `
		not-applied 1213|1836|1792 // deadlock, read-only server, read-only transaction
		not-applied 1290 if read-only|read_only // an option prevents it, and only this one passes with a failover
		permanent 1290 if --
		not-applied 1290
		transient 1205|3572 // a lock was not had in time, or at once: the transaction's earlier statements stand
		transient 1040|1203|1053|1927 // too many connections, the same for one user, shutting down, connection killed
		transient 1226 if max_user_connections // a user's other limits do not pass soon
		permanent 1047 if Unknown command
		transient 1047 // a Galera node that is not ready
		permanent 4031 if trigger // MariaDB misses one
		transient 4031 // MySQL closed an idle connection
		permanent *`},
	{"/go-mssqldb.Error", "Number", `
		not-applied 1205|3960 // deadlock, snapshot conflict: the transaction was rolled back
		throttled 40501|10928|10929|10936|49918|49919|49920|49977 // busy, or at a limit of Azure SQL
		transient 40613|40197|40143|40540|4060|4221|615|926|42108|42109|49983 // failing over, recovering or resuming
		transient 976|983|3906 // a replica that cannot be queried yet, or is read-only
		transient 1204|1222 // out of locks, lock timeout
		transient 41301|41302|41305|41325|41839 // conflicts in memory-optimized tables
		permanent *`},
	{"gocql", "Code", `
		throttled 4097 // 0x1001: overloaded
		transient 4096|4098 // 0x1000, 0x1002: too few replicas, starting
		transient 4352|4608|5888 // 0x1100, 0x1200, 0x1700: write and read timeouts, outcome unknown
		permanent *`},
	// ClickHouse's HTTP status is 500 for many an invalid query.
	{"/proto.Exception|/ch-go.Exception", "Code", `
		throttled! 202|745 // too many simultaneous queries, server overloaded
		permanent! 252 if Too many partitions
		throttled! 252 // too many parts to merge
		transient! 203|209|210|279 // no free connection, socket timeout, network error, no replica answered
		transient! 473|733 // a lock was not had in time, the table is restarting
		transient! 242|285|319|999 // read-only replica, too few replicas, outcome unknown, Keeper
		permanent! *`},
	// AMQP's Recover is true for "not found", and Temporary for "content too large".
	{"/amqp091-go.Error|/amqp.Error", "Code", `
		transient 320|506|541 // connection closed by force, out of resources, internal error
		permanent 501 if frame |FRAME_ERROR
		transient 501 // the client's word that the connection broke
		transient 504 if is not open
		permanent *`},
	// JetStream's status is 503 for "not enabled" too.
	{"nats-io/", "ErrorCode", `
		transient 10008|10009|10118 // unavailable, not the leader, stream offline
		throttled 10167 // too many requests
		permanent *`},
	{"/kerr.Error", "Code", kafkaCodes},
	{"/sarama.KError|/kafka-go.Error", "", kafkaCodes},
	{"net/textproto.Error", "Code", `
		transient 421|425|426|430|431|432|434|450|451|452|453|454|455|458|459|471 // the 4xx of SMTP and FTP
		permanent *`},
	// Of an HTTP status, Docker's client keeps only a kind of error. errInternal is any 5xx but 501 and 503.
	{"", "errDef", `
		transient <errdefs.errUnavailable Value>|<errdefs.errInternal Value>
		throttled <errdefs.errResourceExhausted Value>
		permanent *`},
	{"/errdefs.errUnavailable|/errdefs.errInternal", "", "transient *"},
	{"/errdefs.errResourceExhausted", "", "throttled *"},
	{".retryableClockSkewError", "", "transient *"}, // the AWS SDK has corrected its clock
	{"http2.StreamError|http2.GoAwayError|.http2StreamError|.http2GoAwayError", "", "broken *"},
	{"net/textproto.ProtocolError", "", `broken * if \r"`}, // a line that was cut before its LF
	{"crypto/tls.CertificateVerificationError|net.AddrError", "", "bad-peer *"},
	{"crypto/x509.UnknownAuthorityError|crypto/x509.HostnameError|crypto/x509.CertificateInvalidError", "", "bad-peer *"},
}

const postgresStates = `
	not-applied 40001|40P01|55P03 // serialization failure, deadlock, lock not available
	not-applied 0A000 if read-write mode during recovery // a standby refuses lib/pq's BEGIN READ WRITE
	transient 25006|53300|57P03 // read-only, too many connections, starting up or shutting down
	transient 57P01|57P02|57P05|40003 // shut down, crashed, idle too long, outcome unknown
	transient 08000|08001|08003|08004|08006|08007 // connection lost
	transient 08P01 if max_client_conn|no more connections allowed|query_wait_timeout // all that PgBouncer says
	transient 08P01 if server conn crashed|server_login_retry|pgbouncer cannot connect to server|server shutting down
	permanent *`

// kafkaCodes are those that Kafka calls retriable, but for an unknown topic (3, 100), which seldom passes.
const kafkaCodes = `
	throttled 89 // over a quota
	transient 2|5|6|7|8|9|13|56|72 // damaged in transit, or the leader, a broker, the network or a disk is away
	transient 14|15|16|41 // the coordinator or the controller is moving
	transient 19|20 // too few replicas
	transient 74|75|78|80|83|84|88 // an election or a commit is under way
	transient 70|71|103|106|133 // a session or a topic's ID is out of date, or there are too many sessions
	permanent *`
