package classes

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	chproto "github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	mssql "github.com/microsoft/go-mssqldb"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/wiremessage"

	"github.com/retrygen/retrygen/runtime/retry"
)

// serveMongo answers the handshake, and any other command with answer. If that is nil it hangs up.
func serveMongo(t *testing.T, answer bson.M) string {
	hello := must(bson.Marshal(bson.M{"ok": 1, "ismaster": true, "maxWireVersion": 21, "maxBsonObjectSize": 1 << 20,
		"maxMessageSizeBytes": 1 << 20, "maxWriteBatchSize": 100}))
	return serveTCP(t, func(conn net.Conn) {
		for {
			var header struct{ Length, ID, To, Op int32 }
			if binary.Read(conn, binary.LittleEndian, &header) != nil {
				return
			}
			_, _ = io.CopyN(io.Discard, conn, int64(header.Length)-16)
			op, body := wiremessage.OpReply, append(append(make([]byte, 16), 1, 0, 0, 0), hello...)
			if wiremessage.OpCode(header.Op) == wiremessage.OpMsg {
				if answer == nil {
					return
				}
				op, body = wiremessage.OpMsg, append(make([]byte, 5), must(bson.Marshal(answer))...)
			}
			start, message := wiremessage.AppendHeaderStart(nil, 1, header.ID, op)
			_, _ = conn.Write(bsoncore.UpdateLength(append(message, body...), start, int32(len(message)+len(body))))
		}
	})
}

func TestMongoDB(t *testing.T) {
	insert := func(addr string, patience time.Duration) error {
		client := must(mongo.Connect(options.Client().SetHosts([]string{addr}).SetDirect(true).SetServerSelectionTimeout(patience).
			SetRetryWrites(false).SetRetryReads(false)))
		defer func() { _ = client.Disconnect(t.Context()) }()
		return second(client.Database("test").Collection("test").InsertOne(t.Context(), bson.M{}))
	}
	for _, c := range []struct {
		answer bson.M
		want   retry.Class
	}{
		{nil, transient}, // NetworkError
		{bson.M{"ok": 0, "code": 112, "errorLabels": bson.A{"TransientTransactionError"}}, transient},
		{bson.M{"ok": 1, "writeConcernError": bson.M{"code": 64}, "errorLabels": bson.A{"RetryableWriteError"}}, transient},
		{bson.M{"ok": 0, "code": 10107, "codeName": "NotWritablePrimary"}, transient},
		{bson.M{"ok": 1, "writeErrors": bson.A{bson.M{"index": 0, "code": 11000}}}, permanent},
		{bson.M{"ok": 0, "code": 13, "codeName": "Unauthorized"}, permanent},
	} {
		wantClass(t, insert(serveMongo(t, c.answer), time.Minute), c.want)
	}
	wantClass(t, insert(deadAddr(t), 20*time.Millisecond), transient)
	overloaded := bson.M{"ok": 0, "code": 462, "errorLabels": bson.A{"RetryableError", "SystemOverloadedError"}}
	wantThrottle(t, insert(serveMongo(t, overloaded), time.Minute), true)
	wantThrottle(t, insert(serveMongo(t, bson.M{"ok": 0, "code": 10107}), time.Minute), false)
	wantClass(t, mongo.ErrNoDocuments, unknown)
}

func TestSQLServer(t *testing.T) {
	for number, class := range map[int32]retry.Class{
		1205: notApplied, 3960: notApplied,
		40501: transient, 40613: transient, 40197: transient, 49918: transient, 10928: transient, 4060: transient, 1222: transient,
		2627: permanent, 208: permanent, 102: permanent, 18456: permanent,
	} {
		wantClass(t, mssql.Error{Number: number}, class)
	}
	wantThrottle(t, mssql.Error{Number: 40501}, true)
	wantThrottle(t, mssql.Error{Number: 10936}, true)
	wantThrottle(t, mssql.Error{Number: 40613}, false)
	wantClass(t, mssql.StreamError{InnerError: io.ErrUnexpectedEOF}, transient)
	wantClass(t, mssql.StreamError{InnerError: errors.New("unknown token type")}, unknown)

	ping := func(addr string) func(context.Context) error {
		db := must(sql.Open("sqlserver", "sqlserver://user:fake@"+addr))
		t.Cleanup(func() { db.Close() })
		return db.PingContext
	}
	wantClass(t, ping(deadAddr(t))(t.Context()), transient)
	hangUp := serveTCP(t, readOnce)
	wantAttempts(t, 3, ping(hangUp))
}

func TestClickHouse(t *testing.T) {
	ping := func(protocol clickhouse.Protocol, addr string) error {
		conn := must(clickhouse.Open(&clickhouse.Options{Protocol: protocol, Addr: []string{addr}}))
		defer conn.Close()
		return conn.Ping(t.Context())
	}
	for code, class := range map[string]retry.Class{"202": transient, "242": transient, "252": transient, "60": permanent, "62": permanent} {
		native := ping(clickhouse.Native, serveTCP(t, func(conn net.Conn) {
			readOnce(conn)
			const exceptionPacket = 2
			packet := binary.LittleEndian.AppendUint32([]byte{exceptionPacket}, uint32(must(strconv.Atoi(code))))
			_, _ = conn.Write(append(packet, 0, 0, 0, 0)) // no name, message, stack or cause
		}))
		// Over HTTP even an invalid query can have the status 500.
		s := serve(t, reply(500, "Code: "+code+". DB::Exception: failed. (NAME)", "X-ClickHouse-Exception-Code", code))
		for _, err := range []error{native, ping(clickhouse.HTTP, s.Listener.Addr().String())} {
			if !errors.As(err, new(*clickhouse.Exception)) {
				t.Fatalf("got %v, want an exception", err)
			}
			wantClass(t, err, class)
		}
	}
	wantClass(t, ping(clickhouse.HTTP, serve(t, badGateway).Listener.Addr().String()), transient)
	wantClass(t, ping(clickhouse.Native, deadAddr(t)), transient)
	wantClass(t, clickhouse.ErrAcquireConnTimeout, transient)

	wantClass(t, ping(clickhouse.Native, serveTCP(t, readOnce)), transient)
}

func TestClickHouseHangsUpAfterItsGreeting(t *testing.T) {
	const oldestRevision = 54032
	addr := serveTCP(t, func(conn net.Conn) {
		readOnce(conn)
		_, _ = conn.Write(binary.AppendUvarint([]byte{0, 0, 1, 1}, oldestRevision)) // hello, no name, version 1.1
		readOnce(conn)
	})
	conn := must(clickhouse.Open(&clickhouse.Options{Addr: []string{addr}}))
	defer conn.Close()
	for _, err := range []error{
		conn.Ping(t.Context()), conn.Exec(t.Context(), "TRUNCATE counts"), second(conn.Query(t.Context(), "SELECT 1")),
		second(conn.PrepareBatch(t.Context(), "INSERT INTO counts")),
	} {
		wantClass(t, err, transient)
		if strings.Contains(err.Error(), "handshake") {
			t.Errorf("the greeting failed: %v", err)
		}
	}
}

// The client's own names vouch for the numbers in the runtime's table.
func TestClickHouseCodes(t *testing.T) {
	exception := func(code chproto.Error) error { return &clickhouse.Exception{Code: int32(code)} }
	for _, code := range []chproto.Error{chproto.ErrTooManySimultaneousQueries, chproto.ErrTooManyParts, chproto.ErrServerOverloaded} {
		wantThrottle(t, exception(code), true)
	}
	for _, code := range []chproto.Error{
		chproto.ErrNoFreeConnection, chproto.ErrSocketTimeout, chproto.ErrNetworkError, chproto.ErrAllConnectionTriesFailed,
		chproto.ErrDeadlockAvoided, chproto.ErrTableIsBeingRestarted, chproto.ErrTableIsReadOnly, chproto.ErrTooFewLiveReplicas,
		chproto.ErrUnknownStatusOfInsert, chproto.ErrKeeperException,
	} {
		wantThrottle(t, exception(code), false)
	}
	for _, code := range []chproto.Error{chproto.ErrQuotaExceeded, chproto.ErrMemoryLimitExceeded, chproto.ErrReadonly} {
		wantClass(t, exception(code), permanent)
	}
}
