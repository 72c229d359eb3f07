//go:build amd64 || arm64

package sandbox

import (
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalled is added to the number of a signal to make an exit code, as in a shell.
const signalled = 128

// supervise runs a launcher until that ends or this process's input does. It leaves
// neither a process nor the temporary folder behind.
func supervise(temp string, arguments []string) (code int, err error) {
	defer remove(temp)
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return cannotRun, err
	}
	exited, stop := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(exited, unix.SIGCHLD)
	signal.Notify(stop, unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	go func() { // ends with the process
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop <- unix.SIGHUP
	}()

	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return cannotRun, err
	}
	defer nothing.Close()
	runtime.LockOSThread()                                                                                  // Linux ties the child's life to this thread's
	command, err := syscall.ForkExec(self, append([]string{launcherName}, arguments...), &syscall.ProcAttr{ //nolint:gosec // running it is the job
		Env: os.Environ(), Files: []uintptr{nothing.Fd(), 1, 2, rulesetFD},
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: unix.SIGKILL},
	})
	if err != nil {
		return cannotRun, err
	}
	defer sweep()
	for {
		select {
		case <-stop:
			return signalled + int(unix.SIGKILL), nil
		case <-exited:
		}
		for pid, code := reap(unix.WNOHANG); pid > 0; pid, code = reap(unix.WNOHANG) {
			if pid == command {
				return code, nil
			}
		}
	}
}

// reap collects a child that has ended. Its pid is 0 if none has, and -1 if none is left.
func reap(options int) (pid, code int) {
	var status unix.WaitStatus
	pid, _ = unix.Wait4(-1, &status, options|unix.WALL, nil) // Go's signal handlers restart it
	if status.Signaled() {
		return pid, signalled + int(status.Signal())
	}
	return pid, status.ExitStatus()
}

// sweep kills every descendant, a generation at a time: the orphans of each become
// this process's children. A child's pid is not reused until it is reaped here, so
// no stranger is hit.
func sweep() {
	for {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				if pid, err := strconv.Atoi(child); err == nil {
					_ = unix.Kill(pid, unix.SIGKILL)
				}
			}
		}
		pid, _ := reap(0)
		for pid > 0 {
			pid, _ = reap(unix.WNOHANG)
		}
		if pid < 0 {
			return
		}
	}
}

// remove removes a folder, even if it holds read-only ones, as Go's module cache does.
func remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // a folder, and no command is left to swap it
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
