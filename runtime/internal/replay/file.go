package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"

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

// newFile returns nil for a pipe or a terminal. A spare has to be closed even after a first success.
func newFile(original *os.File, declared bool) (source, arg.Need) {
	offset, seekErr := original.Seek(0, io.SeekCurrent)
	before, statErr := original.Stat()
	if seekErr != nil || statErr != nil {
		return nil, arg.First // as for any other seeker
	}
	f := &file{original: original, current: original, offset: offset, before: before, declared: declared}
	named, _ := os.Stat(original.Name()) // after an error, it is not the same file
	if declared || os.SameFile(before, named) {
		return f, arg.Later
	}
	f.spare, _ = openAgain(original, os.O_RDONLY) // if that fails, so does a retry
	return f, arg.First
}

func (f *file) again() (io.Reader, error) {
	flag := os.O_RDONLY
	if f.declared {
		n, _ := f.current.ReadAt(make([]byte, 1), f.offset)
		if n == 0 { // it is closed, or no read can move it, as when it is for a download
			return f.current, f.rewind(f.current)
		}
		flag = accessOf(f.current)
	}
	next, err := openAgain(cmp.Or(f.spare, f.current), flag)
	if err != nil {
		return nil, fmt.Errorf("it is a file that cannot be opened again: %w", err)
	}
	if err := f.rewind(next); err != nil {
		_ = next.Close()
		return nil, err
	}
	f.closeCopy()
	f.current = next
	return next, nil
}

// rewind seeks next to where the original stood, if it is the same file and has not changed.
func (f *file) rewind(next *os.File) error {
	now, err := next.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(f.before, now) || now.Size() != f.before.Size() || !now.ModTime().Equal(f.before.ModTime()) {
		return errChanged
	}
	_, err = next.Seek(f.offset, io.SeekStart)
	return err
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

// openAgain opens the file that f is. On Linux that works even if it has been renamed or removed.
func openAgain(f *os.File, flag int) (again *os.File, _ error) {
	if conn, err := f.SyscallConn(); err == nil && runtime.GOOS == "linux" {
		_ = conn.Control(func(fd uintptr) { // fails if f is closed
			if own, err := syscall.Open(fmt.Sprint("/proc/self/fd/", fd), flag|syscall.O_CLOEXEC, 0); err == nil {
				again = os.NewFile(uintptr(own), f.Name())
			}
		})
	}
	switch {
	case again != nil:
		return again, nil
	case strings.HasPrefix(f.Name(), "/dev/"): // which on some systems would share its position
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
