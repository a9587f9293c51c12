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
func newFile(original *os.File, declared bool) source {
	offset, seekErr := original.Seek(0, io.SeekCurrent)
	before, statErr := original.Stat()
	if seekErr != nil || statErr != nil {
		return nil
	}
	f := &file{original: original, current: original, offset: offset, before: before, declared: declared}
	if named, err := os.Stat(original.Name()); !declared && (err != nil || !os.SameFile(before, named)) {
		f.spare, _ = openAgain(original, os.O_RDONLY) // if that fails, so does a retry
	}
	return f
}

func (f *file) again() (any, error) {
	flag := os.O_RDONLY
	if f.declared {
		now, err := f.current.Stat()
		switch n, _ := f.current.ReadAt(make([]byte, 1), f.offset); {
		case err != nil:
			return nil, err
		case f.changed(now):
			return nil, errChanged
		case n == 0: // no read can move it, as when it is for a download
			_, err := f.current.Seek(f.offset, io.SeekStart)
			return f.current, err
		}
		flag = accessOf(f.current)
	}
	next, err := openAgain(cmp.Or(f.spare, f.current), flag)
	if err != nil {
		return nil, fmt.Errorf("it is a file that cannot be opened again: %w", err)
	}
	now, err := next.Stat()
	if err == nil {
		_, err = next.Seek(f.offset, io.SeekStart)
	}
	if err != nil || !os.SameFile(f.before, now) || f.changed(now) {
		_ = next.Close()
		return nil, cmp.Or(err, errChanged)
	}
	f.closeCopy()
	f.current = next
	return next, nil
}

func (f *file) changed(now os.FileInfo) bool {
	return now.Size() != f.before.Size() || !now.ModTime().Equal(f.before.ModTime())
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
	if strings.HasPrefix(f.Name(), "/dev/") { // which on some systems would share its position
		return nil, errors.ErrUnsupported
	}
	return os.OpenFile(f.Name(), flag, 0)
}

// A copy that a fallback or a result may still read is left to its client, or to the garbage collector.
func (f *file) finish(end arg.End, _ bool) {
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
