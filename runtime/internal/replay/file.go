package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/retrygen/retrygen/runtime/internal/arg"
)

var errChanged = errors.New("it is a file that has changed since the call began")

// A file is opened again for each retry, which then has a position of its own.
type file struct {
	original, current *os.File
	spare             *os.File // nil unless it has no name by which to open it, once a client has closed it
	offset            int64
	before            os.FileInfo
	declared          bool // as an *os.File, so attempts may write to it
}

// newFile returns nil for a pipe or a terminal.
func newFile(original *os.File, declared bool) (source, arg.Need) {
	offset, seekErr := original.Seek(0, io.SeekCurrent)
	before, statErr := original.Stat()
	if seekErr != nil || statErr != nil {
		return nil, arg.First
	}
	f := &file{original: original, current: original, offset: offset, before: before, declared: declared}
	named, _ := os.Stat(original.Name()) // nil is the same as no file
	if declared || os.SameFile(before, named) {
		return f, arg.Later
	}
	f.spare, _ = openAgain(original, os.O_RDONLY) // if that fails, so does a retry
	return f, arg.First
}

func (f *file) again() (io.Reader, error) {
	flag, err := f.access()
	if err != nil {
		return nil, err
	}
	next, err := openAgain(cmp.Or(f.spare, f.current), flag)
	if err != nil {
		return nil, fmt.Errorf("it is a file that cannot be opened again: %w", err)
	}
	_, err = next.Seek(f.offset, io.SeekStart)
	now, _ := next.Stat()
	if err != nil || !os.SameFile(f.before, now) || now.Size() != f.before.Size() || !now.ModTime().Equal(f.before.ModTime()) {
		_ = next.Close()
		return nil, cmp.Or(err, errChanged)
	}
	f.closeCopy()
	f.current = next
	return next, nil
}

// access returns the flag with which to open a copy. It finds how a declared file was opened by
// writing nothing to it, and fails if an attempt has closed that file.
func (f *file) access() (flag int, _ error) {
	if !f.declared {
		return os.O_RDONLY, nil
	}
	_, writeErr := f.current.Write(nil)
	_, writeAtErr := f.current.WriteAt(nil, 0)
	switch {
	case errors.Is(writeErr, os.ErrClosed):
		return 0, writeErr
	case writeErr != nil:
		return os.O_RDONLY, nil
	case writeAtErr != nil:
		return os.O_RDWR | os.O_APPEND, nil
	}
	return os.O_RDWR, nil
}

func openByName(f *os.File, flag int) (*os.File, error) {
	if strings.HasPrefix(f.Name(), "/dev/") { // which on some systems would share its position
		return nil, errors.ErrUnsupported
	}
	return os.OpenFile(f.Name(), flag, 0)
}

// A copy that a fallback or a result may still read is left to its client, or to the garbage collector.
func (f *file) finish(end arg.End) {
	_ = f.spare.Close()
	if f.current == f.original || end == arg.ToFallback {
		return
	}
	position, err := f.current.Seek(0, io.SeekCurrent)
	if err != nil { // the client has closed it
		_ = f.original.Close()
		return
	}
	_, _ = f.original.Seek(position, io.SeekStart) // an attempt may have closed it
	if end == arg.Returned || position >= f.before.Size() {
		f.closeCopy()
	}
}

func (f *file) closeCopy() {
	if f.current != f.original {
		_ = f.current.Close()
	}
}
