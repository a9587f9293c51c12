package retrywrap_test

import (
	"context"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

// The functions below are what the generator writes, for each shape of stream.

func (s *server) reader(ctx context.Context, m *retry.Method) (io.ReadCloser, error) {
	return retrywrap.Open(ctx, m, retrywrap.ByCount, func(ctx context.Context, st *retrywrap.Stream) (body io.ReadCloser, err error) {
		offset := 0
		retrywrap.Advance(st, &offset)
		src, err := s.open(ctx, offset)
		if err == nil {
			body = src
		}
		retrywrap.HoldReader(st, &body, nil)
		return body, err
	})
}

// seq connects only when it is run.
func (s *server) seq(ctx context.Context, m *retry.Method, resume retrywrap.Resume) iter.Seq2[byte, error] {
	return retrywrap.OpenSeq(ctx, m, resume, func(ctx context.Context, st *retrywrap.Stream) (seq iter.Seq2[byte, error]) {
		var after byte
		retrywrap.Move(st, &after)
		seq = func(yield func(byte, error) bool) {
			if src, err := s.open(ctx, strings.IndexByte(text, after)+1); err != nil {
				yield(0, err)
			} else {
				src.all(yield)
			}
		}
		retrywrap.HoldSeq(st, &seq, func(b byte) { retrywrap.Mark(st, b) })
		return seq
	})
}

func (s *server) receiver(ctx context.Context, m *retry.Method) (*retrywrap.Receiver[*source, byte], error) {
	return retrywrap.Open(ctx, m, retrywrap.ByCount, func(ctx context.Context, st *retrywrap.Stream) (*retrywrap.Receiver[*source, byte], error) {
		offset := 0
		retrywrap.Advance(st, &offset)
		src, err := s.open(ctx, offset)
		return retrywrap.HoldRecv(st, src, nil), err
	})
}

func (s *server) sink(ctx context.Context, m *retry.Method, each func(byte) error) error {
	return retrywrap.Feed(ctx, m, retrywrap.ByCount, func(ctx context.Context, st *retrywrap.Stream) error {
		offset := 0
		retrywrap.Advance(st, &offset)
		src, err := s.open(ctx, offset)
		if err != nil {
			return err
		}
		for b, err := range src.all {
			if err == nil {
				err = st.Deliver(func() error { return each(b) })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A shape reads a whole stream in one of the four ways.
type shape func(context.Context, *server, *retry.Method) (string, error)

var shapes = map[string]shape{
	"reader": func(ctx context.Context, s *server, m *retry.Method) (string, error) {
		r, err := s.reader(ctx, m)
		if err != nil {
			return "", err
		}
		defer r.Close()
		got, err := io.ReadAll(r)
		return string(got), err
	},
	"iterator": func(ctx context.Context, s *server, m *retry.Method) (string, error) {
		return collect(s.seq(ctx, m, retrywrap.ByField))
	},
	"receiver": func(ctx context.Context, s *server, m *retry.Method) (got string, _ error) {
		r, err := s.receiver(ctx, m)
		if err != nil {
			return "", err
		}
		defer r.Close(func(s *source) { s.Close() })
		for {
			b, err := r.Recv()
			if err == io.EOF {
				return got, nil
			} else if err != nil {
				return got, err
			}
			got += string(b)
		}
	},
	"sink": func(ctx context.Context, s *server, m *retry.Method) (got string, _ error) {
		err := s.sink(ctx, m, func(b byte) error { got += string(b); return nil })
		return got, err
	},
}

func collect(seq iter.Seq2[byte, error]) (got string, _ error) {
	for b, err := range seq {
		if err != nil {
			return got, err
		}
		got += string(b)
	}
	return got, nil
}

// eachShape runs test for every shape, on a virtual clock.
func eachShape(t *testing.T, test func(*testing.T, shape)) {
	for name, read := range shapes {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, read) }) })
	}
}
