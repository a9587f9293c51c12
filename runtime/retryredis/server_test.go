package retryredis_test

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// These are set where the system has them.
var (
	childAttributes            *syscall.SysProcAttr // end a child with the test binary
	stopSignal, continueSignal os.Signal
)

// A server is a redis-server on loopback that keeps nothing on disk.
type server struct {
	t          *testing.T
	port, addr string
	dir        string
	argv       []string
	cmd        *exec.Cmd
	readyLine  string
}

func startRedis(t *testing.T, options ...string) *server {
	s := newServer(t, "Ready to accept connections")
	s.argv = slices.Concat([]string{"--bind", "127.0.0.1", "--port", s.port, "--save", "", "--repl-diskless-sync-delay", "0"}, options)
	s.start()
	return s
}

// startSentinel starts a sentinel that knows master as "main".
func startSentinel(t *testing.T, master *server) *server {
	s := newServer(t, "+monitor master")
	config := "bind 127.0.0.1\nport " + s.port + "\nsentinel monitor main 127.0.0.1 " + master.port + " 1\n"
	check(t, os.WriteFile(filepath.Join(s.dir, "sentinel.conf"), []byte(config), 0o600))
	s.argv = []string{"sentinel.conf", "--sentinel"}
	s.start()
	return s
}

func newServer(t *testing.T, readyLine string) *server {
	if _, err := exec.LookPath("redis-server"); err != nil {
		giveUp := t.Skip
		if os.Getenv("RETRYGEN_REQUIRE_SERVERS") != "" {
			giveUp = t.Fatal
		}
		giveUp("redis-server is not installed; on Debian, run: apt-get install redis-server")
	}
	s := &server{t: t, port: freePort(t), dir: t.TempDir(), readyLine: readyLine}
	s.addr = "127.0.0.1:" + s.port
	t.Cleanup(s.kill)
	return s
}

// portsTried starts at random, so that two runs at once seldom meet.
var portsTried = rand.IntN(2000)

// freePort picks a port below the range that kernels hand out, so that no other socket
// is given it while the server is down, and below that of the other modules' tests.
// It never picks one that it has just handed out, which may not be in use yet.
func freePort(t *testing.T) string {
	for range 100 {
		portsTried++
		port := strconv.Itoa(10000 + portsTried%2000)
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			check(t, l.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return ""
}

func (s *server) start() {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	check(s.t, err)
	defer log.Close()
	cmd := exec.Command("redis-server", s.argv...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.dir, log, log, childAttributes
	check(s.t, cmd.Start())
	s.cmd = cmd
	eventually(s.t, "redis-server is ready", func() bool {
		text, err := os.ReadFile(log.Name())
		check(s.t, err)
		return bytes.Contains(text, []byte(s.readyLine))
	})
}

func (s *server) kill() {
	if s.cmd != nil {
		check(s.t, s.cmd.Process.Kill())
		_ = s.cmd.Wait() // it says that it was killed
		s.cmd = nil
	}
}

func (s *server) stall()  { s.signal(stopSignal) }
func (s *server) resume() { s.signal(continueSignal) }

func (s *server) signal(sig os.Signal) {
	if sig == nil {
		s.t.Skip("cannot stall a process on this system")
	}
	check(s.t, s.cmd.Process.Signal(sig))
}

// client returns a new client, which to this package is as good as another process.
func (s *server) client() *redis.Client {
	rdb := redis.NewClient(&redis.Options{Addr: s.addr})
	s.t.Cleanup(func() { rdb.Close() })
	return rdb
}

func (s *server) keys() []string {
	keys, err := s.client().Keys(s.t.Context(), "*").Result()
	check(s.t, err)
	slices.Sort(keys)
	return keys
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
