package classes

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

func callS3With(t *testing.T, s *standIn, retryer aws.Retryer) error {
	client := s3.New(s3.Options{
		Region:       "us-east-1",
		BaseEndpoint: &s.URL,
		UsePathStyle: true,
		Credentials:  credentials.NewStaticCredentialsProvider("fake", "fake", ""),
		Retryer:      retryer,
	})
	_, err := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: aws.String("bucket")})
	return err
}

func callS3(t *testing.T, h http.HandlerFunc) error {
	return callS3With(t, serve(t, h), aws.NopRetryer{})
}

func awsReply(status int, code string, headers ...string) http.HandlerFunc {
	return reply(status, "<Error><Code>"+code+"</Code><Message>failed</Message></Error>", headers...)
}

// The codes come from the SDK, so one that it adds fails here.
func TestAWSThrottlingIsTransientEvenWithStatus400(t *testing.T) {
	if len(awsretry.DefaultThrottleErrorCodes) == 0 {
		t.Fatal("the SDK lists no throttling codes")
	}
	for code := range awsretry.DefaultThrottleErrorCodes {
		err := callS3(t, awsReply(400, code))
		var e smithy.APIError
		if !errors.As(err, &e) || e.ErrorCode() != code {
			t.Fatalf("got %v, want %s", err, code)
		}
		wantClass(t, err, transient)
	}
}

func TestAWSRequestTimeoutIsTransientEvenWithStatus400(t *testing.T) {
	wantClass(t, callS3(t, awsReply(400, "RequestTimeout")), transient)
	for code := range awsretry.DefaultRetryableErrorCodes {
		wantClass(t, callS3(t, awsReply(400, code)), transient)
	}
}

func TestAWSOtherCodesAreClassedByStatus(t *testing.T) {
	for status, class := range statuses {
		wantClass(t, callS3(t, awsReply(status, "Other")), class)
	}
}

func TestAWSRetryAfterIsAHint(t *testing.T) {
	wantHint(t, callS3(t, awsReply(503, "SlowDown", "Retry-After", "2")), 2*time.Second)
	wantHint(t, callS3(t, awsReply(400, "Throttling", "Retry-After", "2")), 2*time.Second)
	wantHint(t, callS3(t, awsReply(400, "Throttling", "X-Amz-Retry-After", "2000")), 2*time.Second)
}

func TestAWSBrokenConnectionIsTransientWhateverItsStatus(t *testing.T) {
	for status, h := range map[int]http.HandlerFunc{
		0:   hangUp,
		200: reply(200, "<ListBucketResult><Name>", "Content-Length", "1000"),
	} {
		err := callS3(t, h)
		var e interface{ HTTPStatusCode() int }
		if !errors.As(err, &e) || e.HTTPStatusCode() != status {
			t.Errorf("got %v, want status %d", err, status)
		}
		wantClass(t, err, transient)
	}
}

func TestAWSHiddenRetriesCanBeTurnedOff(t *testing.T) {
	s := serve(t, awsReply(503, "SlowDown"))
	wantClass(t, callS3With(t, s, awsretry.AddWithMaxBackoffDelay(awsretry.NewStandard(), time.Millisecond)), transient)
	s.wantRequests(t, "the standard retryer", 3)
	wantClass(t, callS3With(t, s, aws.NopRetryer{}), transient)
	s.wantRequests(t, "NopRetryer", 1)
}
