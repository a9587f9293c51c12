package classify

// servers have numbers of their own. Each is known by the name of its client's error type,
// and the member that holds the number, unless the error is one.
// A client that retries by itself gets no "not-applied".
var servers = []server{
	{".MySQLError", "Number", newTable(`
		not-applied 1213|1836|1792 // deadlock, read-only server, read-only transaction
		not-applied 1290 if read-only|read_only // an option prevents it, and only this one passes with a failover
		not-applied 1290 unless --
		transient 1205|3572 // a lock was not had in time, or at once: the transaction's earlier statements stand
		transient 1040|1203|1053|1927 // too many connections, the same for one user, shutting down, connection killed
		transient 1226 if max_user_connections // a user's other limits do not pass soon
		transient 1047 unless Unknown command // a Galera node that is not ready
		transient 4031 unless trigger // MySQL closed an idle connection, but MariaDB misses a trigger
		permanent *`)},
	{"/go-mssqldb.Error", "Number", newTable(`
		not-applied 1205|3960 // deadlock, snapshot conflict: the transaction was rolled back
		throttled 40501|10928|10929|10936|49918|49919|49920|49977 // busy, or at a limit of Azure SQL
		transient 40613|40197|40143|40540|4060|4221|615|926|42108|42109|49983 // failing over, recovering or resuming
		transient 976|983|3906 // a replica that cannot be queried yet, or is read-only
		transient 1204|1222 // out of locks, lock timeout
		transient 41301|41302|41305|41325|41839 // conflicts in memory-optimized tables
		permanent *`)},
	{"gocql", "Code()", newTable(`
		throttled 4097 // 0x1001: overloaded
		transient 4096|4098 // 0x1000, 0x1002: too few replicas, starting
		transient 4352|4608|5888 // 0x1100, 0x1200, 0x1700: write and read timeouts, outcome unknown
		permanent *`)},
	// ClickHouse's HTTP status is 500 for many an invalid query.
	{"/proto.Exception|/ch-go.Exception", "Code", newTable(`
		throttled! 202|745 // too many simultaneous queries, server overloaded
		throttled! 252 unless Too many partitions // too many parts to merge
		transient! 203|209|210|279 // no free connection, socket timeout, network error, no replica answered
		transient! 473|733 // a lock was not had in time, the table is restarting
		transient! 242|285|319|999 // read-only replica, too few replicas, outcome unknown, Keeper
		permanent! *`)},
	// AMQP's Recover is true for "not found", and Temporary for "content too large".
	{"/amqp091-go.Error|/amqp.Error", "Code", newTable(`
		transient 320|506|541 // connection closed by force, out of resources, internal error
		transient 501 unless frame |FRAME_ERROR // the client's word that the connection broke
		transient 504 if is not open
		permanent *`)},
	// JetStream's status is 503 for "not enabled" too.
	{"nats-io/", "ErrorCode", newTable(`
		transient 10008|10009|10118 // unavailable, not the leader, stream offline
		throttled 10167 // too many requests
		permanent *`)},
	// franz-go and kafka-go say for themselves which other codes pass, and sarama does not.
	{"/kerr.Error|/sarama.KError|/kafka-go.Error", "Code", newTable(`
		permanent 3|100 // no such topic, which the clients call retriable in case it is being created
		throttled 89 // over a quota
		transient 2|5|6|7|8|9|13|56 // damaged in transit, or the leader, a broker, the network or a disk is away
		transient 14|15|16|41 // the coordinator or the controller is moving
		transient 19|20 // too few replicas
		transient 74|75|78|80|83|88 // an election or a commit is under way`)},
	{"net/textproto.Error", "Code", newTable(`
		transient 421|425|426|430|431|432|434|450|451|452|453|454|455|458|459|471 // the 4xx of SMTP and FTP
		permanent *`)},
}

type server struct {
	types  phrases
	member string
	table
}

var postgresStates = newTable(`
	not-applied 40001|40P01|55P03 // serialization failure, deadlock, lock not available
	not-applied 0A000 if read-write mode during recovery // a standby refuses lib/pq's BEGIN READ WRITE
	transient 25006|53300|57P03 // read-only, too many connections, starting up or shutting down
	transient 57P01|57P02|57P05|40003 // shut down, crashed, idle too long, outcome unknown
	transient 08000|08001|08003|08004|08006|08007 // connection lost
	transient 08P01 if max_client_conn|no more connections allowed|query_wait_timeout // all that PgBouncer says
	transient 08P01 if server conn crashed|server_login_retry|pgbouncer cannot connect to server|server shutting down
	permanent *`)

// redisReplies goes by the first word of a reply.
var redisReplies = newTable(`
	transient LOADING|READONLY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|BUSY
	transient redis if redis: transaction failed // a watched key changed
	transient ERR if ERR max number of clients|-READONLY You can't write // the second in a script
	permanent * // redis.Nil too`)

// mongoCodes say that a node is unreachable, stopping or not the primary. A failed
// read comes with one of them and no label.
var mongoCodes = []int{6, 7, 89, 91, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436}

var mongoLabels = []string{
	"RetryableWriteError", "RetryableError", "NetworkError", "TransientTransactionError", "UnknownTransactionCommitResult",
}
