package classes

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/smtp"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/retrygen/retrygen/runtime/retry"
)

var kafkaCodes = map[*kerr.Error]retry.Class{
	kerr.LeaderNotAvailable: transient, kerr.NotLeaderForPartition: transient, kerr.RequestTimedOut: transient,
	kerr.NotEnoughReplicas: transient, kerr.NotEnoughReplicasAfterAppend: transient, kerr.KafkaStorageError: transient,
	kerr.ThrottlingQuotaExceeded: transient,
	kerr.UnknownTopicOrPartition: permanent, kerr.MessageTooLarge: permanent, kerr.InvalidTopicException: permanent,
	kerr.TopicAuthorizationFailed: permanent,
}

func TestFranzGo(t *testing.T) {
	for err, class := range kafkaCodes {
		wantClass(t, err, class)
	}
	wantClass(t, kerr.FetchSessionIDNotFound, transient) // on the client's own word

	client := must(kgo.NewClient(kgo.SeedBrokers(deadAddr(t)), kgo.RequestRetries(0), kgo.RecordDeliveryTimeout(time.Second)))
	defer client.Close()
	wantClass(t, client.Ping(t.Context()), transient)
	wantClass(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "topic"}).FirstErr(), transient)
}

func TestOnlyKafkasQuotaIsAThrottle(t *testing.T) {
	for _, err := range []*kerr.Error{kerr.ThrottlingQuotaExceeded, kerr.LeaderNotAvailable} {
		for _, each := range []error{err, kafka.WriteErrors{kafka.Error(err.Code)}, sarama.KError(err.Code)} {
			wantThrottle(t, each, err == kerr.ThrottlingQuotaExceeded)
		}
	}
}

func TestKafkaGo(t *testing.T) {
	for err, class := range kafkaCodes {
		wantClass(t, kafka.Error(err.Code), class)
		wantClass(t, kafka.WriteErrors{nil, kafka.Error(err.Code)}, class)
	}
	wantClass(t, kafka.MessageTooLargeError{}, permanent)

	w := &kafka.Writer{Addr: kafka.TCP(deadAddr(t)), Topic: "topic", MaxAttempts: 1}
	defer w.Close()
	wantClass(t, w.WriteMessages(t.Context(), kafka.Message{}), transient)
}

func TestSarama(t *testing.T) {
	config := sarama.NewConfig()
	config.Version, config.ApiVersionsRequest = sarama.V2_1_0_0, false
	config.Producer.Return.Successes, config.Producer.Retry.Max, config.Metadata.Retry.Max = true, 0, 0
	for err, class := range kafkaCodes {
		broker := sarama.NewMockBroker(t, 1)
		broker.SetHandlerByMap(map[string]sarama.MockResponse{
			"MetadataRequest": sarama.NewMockMetadataResponse(t).SetBroker(broker.Addr(), 1).SetLeader("topic", 0, 1),
			"ProduceRequest":  sarama.NewMockProduceResponse(t).SetError("topic", 0, sarama.KError(err.Code)),
		})
		producer := must(sarama.NewSyncProducer([]string{broker.Addr()}, config))
		_, _, failure := producer.SendMessage(&sarama.ProducerMessage{Topic: "topic"})
		wantClass(t, failure, class)
		wantClass(t, producer.SendMessages([]*sarama.ProducerMessage{{Topic: "topic"}}), class)
		producer.Close()
		broker.Close()
	}
	wantClass(t, second(sarama.NewClient([]string{deadAddr(t)}, config)), transient)
	hangUp := serveTCP(t, readOnce)
	wantClass(t, second(sarama.NewClient([]string{hangUp}, config)), transient)
	wantAttempts(t, 3, func(context.Context) error { // a broker's own hang-up is bare
		broker := sarama.NewBroker(hangUp)
		_ = broker.Open(config) // the request reports any failure
		defer broker.Close()
		return second(broker.GetMetadata(&sarama.MetadataRequest{}))
	})
}

// startNATS returns the address of a server with JetStream.
func startNATS(t *testing.T) string {
	server := exec.Command("nats-server", "-a", "127.0.0.1", "-p", "-1", "-js", "-sd", t.TempDir())
	log := must(server.StderrPipe())
	if err := server.Start(); err != nil {
		t.Fatalf("%v; on Debian, run: apt-get install nats-server", err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, addr, ok := strings.Cut(lines.Text(), "Listening for client connections on "); ok {
			return addr
		}
	}
	t.Fatal("nats-server has exited")
	return ""
}

func TestNATS(t *testing.T) {
	wantClass(t, second(nats.Connect(deadAddr(t))), transient)

	conn := must(nats.Connect(startNATS(t)))
	defer conn.Close()
	wantClass(t, second(conn.Request("nobody", nil, time.Minute)), transient)
	must(conn.SubscribeSync("silent"))
	wantClass(t, second(conn.Request("silent", nil, time.Millisecond)), transient)
	wantClass(t, conn.Publish("large", make([]byte, conn.MaxPayload()+1)), unknown)

	js := must(jetstream.New(conn))
	wantClass(t, second(js.Publish(t.Context(), "nobody", nil, jetstream.WithRetryAttempts(0))), transient)
	wantClass(t, second(js.Stream(t.Context(), "missing")), permanent)
	wantClass(t, jetstream.ErrJetStreamNotEnabled, permanent)
	wantThrottle(t, &nats.APIError{Code: 503, ErrorCode: nats.JSErrCodeJetStreamNotAvailable}, false)
	wantThrottle(t, &jetstream.APIError{Code: 500, ErrorCode: 10009}, false) // not the leader
	wantThrottle(t, &jetstream.APIError{Code: 429, ErrorCode: 10167}, true)

	conn.Close()
	wantClass(t, conn.Publish("closed", nil), unknown) // it never reconnects
}

func TestAMQP(t *testing.T) {
	wantClass(t, second(amqp.Dial("amqp://"+deadAddr(t))), transient)
	hangUp := serveTCP(t, func(conn net.Conn) { _, _ = io.CopyN(io.Discard, conn, 8) })
	wantClass(t, second(amqp.Dial("amqp://"+hangUp)), transient)
	wantClass(t, amqp.ErrClosed, transient)
	wantClass(t, amqp.ErrCredentials, permanent)
	wantClass(t, amqp.ErrFrameTooLarge, permanent)
	for code, class := range map[int]retry.Class{
		amqp.ConnectionForced: transient, amqp.ResourceError: transient, amqp.InternalError: transient,
		amqp.NotFound: permanent, amqp.ContentTooLarge: permanent, amqp.PreconditionFailed: permanent,
		amqp.CommandInvalid: permanent, amqp.SyntaxError: permanent, amqp.ChannelError: permanent,
	} {
		wantClass(t, &amqp.Error{Code: code, Server: true, Recover: true}, class)
	}
}

// sendMail talks to a server that answers the recipient with a code, or hangs up if it is 0.
func sendMail(t *testing.T, code int) func(context.Context) error {
	addr := serveTCP(t, func(conn net.Conn) {
		fmt.Fprint(conn, "220 ready\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan() && !strings.HasPrefix(lines.Text(), "RCPT"); {
			fmt.Fprint(conn, "250 ok\r\n")
		}
		if code != 0 {
			fmt.Fprintf(conn, "%d refused\r\n", code)
		}
	})
	return func(context.Context) error {
		return smtp.SendMail(addr, nil, "from@example.com", []string{"to@example.com"}, nil)
	}
}

func TestSMTP(t *testing.T) {
	for code, class := range map[int]retry.Class{421: transient, 450: transient, 452: transient, 503: permanent, 550: permanent} {
		wantClass(t, sendMail(t, code)(t.Context()), class)
	}
	wantAttempts(t, 3, sendMail(t, 0))
	wantAttempts(t, 1, sendMail(t, 550))
}
