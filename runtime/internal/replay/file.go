package replay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
)

var (
	errWritten  = errors.New("it is a file that has changed since the call began")
	errReplaced = errors.New("its name now leads to another file")
)

// A file gives the first attempt the caller's own *os.File, and opens that again for
// each retry, which then has a position of its own.
type file[T any] struct {
	slot              *T
	original, current *os.File
	offset            int64
	before            os.FileInfo
	declared          bool // as an *os.File, so attempts may write to it
	sent              bool // an attempt has had the current file
	atEnd             bool // and had read all of it when the call ended
}

func newFile[T any](slot *T, f *os.File) replayer {
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil { // a pipe or a terminal
		return spent{err}
	}
	before, err := f.Stat()
	if err != nil {
		return spent{err}
	}
	// A client that is not promised Seek often asks for an *os.File, to learn the length.
	// But it may close the file, which then needs a name to be opened again.
	t := reflect.TypeFor[T]()
	declared := t.Kind() != reflect.Interface
	if !declared && (t.Implements(reflect.TypeFor[io.Seeker]()) || !hasName(f, before)) {
		return newSeeker(slot, f)
	}
	return &file[T]{slot: slot, original: f, current: f, offset: offset, before: before, declared: declared}
}

// hasName reports whether f's name leads to it. On some systems a name under /dev opens
// a descriptor that shares its position.
func hasName(f *os.File, info os.FileInfo) bool {
	found, err := os.Stat(f.Name())
	return err == nil && os.SameFile(info, found) && !strings.HasPrefix(f.Name(), "/dev/")
}

func (f *file[T]) Start() { f.sent = true }

func (f *file[T]) Rewind() error {
	if !f.sent {
		return nil
	}
	now, err := f.current.Stat()
	closed := err != nil
	if f.declared {
		if closed {
			return err
		}
		if f.changed(now) {
			return errWritten
		}
		if n, _ := f.current.ReadAt(make([]byte, 1), f.offset); n == 0 { // no read can move it, as when it is for a download
			_, err := f.current.Seek(f.offset, io.SeekStart)
			return err
		}
	}
	next, err := f.reopen(closed)
	if err != nil {
		return fmt.Errorf("it is a file that cannot be opened again: %w", err)
	}
	f.closeCopy()
	f.current, f.sent = next, false
	*f.slot = any(next).(T)
	return nil
}

func (f *file[T]) changed(now os.FileInfo) bool {
	return now.Size() != f.before.Size() || !now.ModTime().Equal(f.before.ModTime())
}

func (f *file[T]) reopen(closed bool) (*os.File, error) {
	flag := os.O_RDONLY
	if f.declared {
		flag = accessOf(f.current)
	}
	next, err := openAgain(f.current, flag)
	if err != nil {
		return nil, err
	}
	now, err := next.Stat()
	switch {
	case err != nil:
	case !os.SameFile(f.before, now), closed && f.changed(now): // a new file may get the number of one that is gone
		err = errReplaced
	default:
		_, err = next.Seek(f.offset, io.SeekStart)
	}
	if err != nil {
		_ = next.Close()
		return nil, err
	}
	return next, nil
}

// accessOf finds how a readable file was opened, by writing nothing to it.
func accessOf(f *os.File) (flag int) {
	if _, err := f.Write(nil); err != nil {
		return os.O_RDONLY
	}
	if _, err := f.WriteAt(nil, 0); err != nil {
		return os.O_RDWR | os.O_APPEND
	}
	return os.O_RDWR
}

func openByName(f *os.File, flag int) (*os.File, error) {
	if strings.HasPrefix(f.Name(), "/dev/") {
		return nil, errors.ErrUnsupported
	}
	return os.OpenFile(f.Name(), flag, 0)
}

// Finish leaves the caller's file as the last attempt left its own.
func (f *file[T]) Finish(fallback bool) {
	if fallback || f.current == f.original {
		return
	}
	*f.slot = any(f.original).(T)
	position, err := f.current.Seek(0, io.SeekCurrent)
	if err != nil {
		_ = f.original.Close()
		return
	}
	_, _ = f.original.Seek(position, io.SeekStart) // an attempt may have closed it
	if f.atEnd = position >= f.before.Size(); !f.sent {
		f.closeCopy()
	}
}

// Release leaves a copy that may still be being read to its client, or to the garbage collector.
func (f *file[T]) Release(succeeded bool) {
	if !succeeded || f.atEnd {
		f.closeCopy()
	}
}

func (f *file[T]) closeCopy() {
	if f.current != f.original {
		_ = f.current.Close()
	}
}
