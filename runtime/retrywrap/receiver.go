package retrywrap

// A Receiver is the streams of all attempts, each an S, as one.
type Receiver[S streamOf[T], T any] struct {
	puller

	counted *int64      // nil unless counting is all that the next item needs
	source  streamOf[T] // of that item
}

type streamOf[T any] = interface{ Recv() (T, error) }

// HoldRecv is [HoldSeq] for a stream with a method Recv. Unless it returns nil, the
// attempt must return an S whose methods call the Receiver's.
func HoldRecv[S streamOf[T], T any](s *Stream, source S, note func(T)) *Receiver[S, T] {
	if isNil(source) || !adopt[S](s, source, note) {
		return nil
	}
	r := new(Receiver[S, T])
	r.watch(s.flow)
	return r
}

// Refused returns a Receiver that gives only err, for a method that has no other way to
// return the error of [Open]. It has no current stream.
func Refused[S streamOf[T], T any](err error) *Receiver[S, T] {
	return &Receiver[S, T]{puller: puller{flow: &flow{lost: err}}}
}

// Recv returns the next item, from whichever stream is current.
func (r *Receiver[S, T]) Recv() (T, error) {
	if r.counted != nil {
		item, err := r.source.Recv()
		if err == nil {
			*r.counted++
			return item, nil
		}
		r.counted = nil
		if err = r.recover(err); err != nil {
			return item, err
		}
	}
	return r.Receive(S.Recv)
}

// Receive is [Receiver.Recv] by another of the stream's methods, such as RecvMsg.
func (r *Receiver[S, T]) Receive(recv func(S) (T, error)) (item T, err error) {
	r.counted = nil
	for err == nil {
		if r.flow.lost != nil {
			return item, r.flow.lost
		}
		s := r.flow.current.Load()
		source := s.source.(S)
		item, err = recv(source)
		if err == nil {
			if r.counted = pass(s, item); r.counted != nil {
				r.source = source
			}
			break
		}
		err = r.recover(err)
	}
	return item, err
}

// Current returns the stream of the latest attempt, for methods that take no item.
func (r *Receiver[S, T]) Current() S { return r.flow.current.Load().source.(S) }

// Close ends the call, from any goroutine. It calls end with the current stream, unless
// that has failed and been closed.
func (r *Receiver[S, T]) Close(end func(S)) {
	if r.flow.method != nil {
		r.close(func(source any) { end(source.(S)) })
	}
}
