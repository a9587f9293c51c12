package classes

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"log"
	"net"
	"slices"
	"testing"

	"github.com/gocql/gocql"

	"github.com/retrygen/retrygen/runtime/retry"
)

// cql encodes numbers, bytes and strings as Cassandra's protocol does.
func cql(values ...any) (b []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			v = slices.Concat(cql(uint16(len(s))), []byte(s))
		}
		b = must(binary.Append(b, binary.BigEndian, v))
	}
	return b
}

// serveCassandra plays one node, which answers TRUNCATE with failure or, if that is nil, hangs up.
func serveCassandra(t *testing.T, failure []byte) string {
	const opError, opReady, opOptions, opSupported, opQuery, opResult = 0, 2, 5, 6, 7, 8
	const rows, oneTable, inet = int32(2), int32(1), uint16(0x10)
	thisNode := cql(rows, oneTable, int32(1), "system", "local", "rpc_address", inet, int32(1), int32(4), []byte{127, 0, 0, 1})
	return serveTCP(t, func(conn net.Conn) {
		for {
			var header struct {
				Version, Flags byte
				Stream         int16
				Op             byte
				Length         int32
			}
			if binary.Read(conn, binary.BigEndian, &header) != nil {
				return
			}
			request, _ := io.ReadAll(io.LimitReader(conn, int64(header.Length)))
			var body []byte
			switch {
			case bytes.Contains(request, []byte("TRUNCATE")):
				if header.Op, body = opError, failure; failure == nil {
					return
				}
			case header.Op == opQuery:
				header.Op, body = opResult, thisNode
			case header.Op == opOptions:
				header.Op, body = opSupported, cql(uint16(0))
			default:
				header.Op = opReady
			}
			header.Version, header.Length = 0x84, int32(len(body))
			_, _ = conn.Write(cql(header, body))
		}
	})
}

func truncate(t *testing.T, failure []byte) error {
	cluster := gocql.NewCluster(serveCassandra(t, failure))
	cluster.ProtoVersion, cluster.DisableInitialHostLookup, cluster.Logger = 4, true, log.New(io.Discard, "", 0)
	session := must(cluster.CreateSession())
	defer session.Close()
	return session.Query("TRUNCATE counts").Exec()
}

func TestGocql(t *testing.T) {
	const quorum, one, two = uint16(gocql.Quorum), int32(1), int32(2)
	for _, c := range []struct {
		failure []byte
		want    retry.Class
	}{
		{cql(int32(gocql.ErrCodeUnavailable), "unavailable", quorum, two, one), transient},
		{cql(int32(gocql.ErrCodeOverloaded), "overloaded"), transient},
		{cql(int32(gocql.ErrCodeBootstrapping), "starting"), transient},
		{cql(int32(gocql.ErrCodeWriteTimeout), "write", quorum, one, two, "SIMPLE"), transient},
		{cql(int32(gocql.ErrCodeReadTimeout), "read", quorum, one, two, byte(0)), transient},
		{cql(int32(gocql.ErrCodeSyntax), "syntax"), permanent},
		{cql(int32(gocql.ErrCodeInvalid), "no such table"), permanent},
	} {
		wantClass(t, truncate(t, c.failure), c.want)
	}
	wantAttempts(t, 3, func(context.Context) error { return truncate(t, nil) })
	for _, err := range []error{gocql.ErrTimeoutNoResponse, gocql.ErrConnectionClosed, gocql.ErrNoConnections, gocql.ErrNoStreams} {
		wantClass(t, err, transient)
	}
	wantThrottle(t, truncate(t, cql(int32(gocql.ErrCodeOverloaded), "overloaded")), true)
	wantThrottle(t, truncate(t, cql(int32(gocql.ErrCodeBootstrapping), "starting")), false)
	wantClass(t, gocql.ErrNotFound, unknown)
}
