//go:build linux && amd64

package ptrace

import (
	"os"
	"path/filepath"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tickproof/tickproof/source"
)

// modified asks in every way, which must agree.
func modified(path string) time.Time {
	name, file := must(unix.BytePtrFromString(path)), must(os.Open(path))
	var stats [4]unix.Stat_t
	var extended unix.Statx_t
	must(sys(unix.SYS_STAT, uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(&stats[0]))))
	must(sys(unix.SYS_LSTAT, uintptr(unsafe.Pointer(name)), uintptr(unsafe.Pointer(&stats[1]))))
	must(0, unix.Fstat(int(file.Fd()), &stats[2]))
	must(0, unix.Fstatat(unix.AT_FDCWD, path, &stats[3], 0))
	must(0, unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BASIC_STATS, &extended))
	at := time.Unix(extended.Mtime.Sec, int64(extended.Mtime.Nsec))
	for i, s := range stats {
		expect(s.Mtim.Nano() == at.UnixNano() && s.Ctim.Sec == extended.Ctime.Sec, "call %d and statx differ on %s", i, path)
	}
	must(0, file.Close())
	return at
}

// writeNew makes a file, whose time must lie between two reads of the date, but for the kernel's tick.
func writeNew(path string) time.Time {
	before := time.Now().Round(0)
	must(0, os.WriteFile(path, nil, 0o600))
	at, after := modified(path), time.Now().Round(0)
	expect(after.Before(before) || !at.Before(before.Add(-20*time.Millisecond)) && !at.After(after), "%v is not from %v to %v", at, before, after)
	return at
}

// probeFiles is given a directory that holds old, and a real date within the run.
func probeFiles(args []string) {
	must(0, os.Chdir(args[0]))
	expect(modified("old").Equal(must(time.Parse(time.RFC3339Nano, args[1]))), "an old file is from %v", modified("old"))
	first := writeNew("first")
	for time.Now().Round(0).After(first.Add(-time.Minute)) {
		continue
	}
	expect(writeNew("second").Before(first), "a file is newer than one from before a step back")
	expect(modified("first").Equal(first), "a step has moved a file's time")

	realNow := must(time.Parse(time.RFC3339Nano, args[1])).Add(time.Second / 20)
	for _, given := range []time.Time{realNow, time.Unix(1, 0), time.Now().Add(time.Hour), first} {
		writeNew("given")
		must(0, os.Chtimes("given", given, given))
		expect(modified("given").Equal(given), "%v reads back as %v", given, modified("given"))
	}
}

func TestFileTimesFollowTheDateAndTheDiskKeepsRealOnes(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "old"), nil, 0o600))
	old := modified(filepath.Join(dir, "old"))
	s := under(t, source.Machine{Date: time.Date(2038, time.February, 1, 0, 0, 0, 0, time.UTC)}, "leap clock=wall read=2000 by=-1h")
	probe(t, s, "files", dir, old.Format(time.RFC3339Nano))
	for _, name := range []string{"first", "second", "given"} {
		assert.WithinRange(t, modified(filepath.Join(dir, name)), old, time.Now(), name)
	}

	_, output := run(t, Job{Argv: []string{"sh", "-c", `: >"$0"; date -ur "$0" +%Y`, filepath.Join(dir, "real")}, Scenario: s, Options: Options{RealFileTimes: true}})
	assert.Equal(t, old.UTC().Format("2006\n"), output)
}

func probeAging(args []string) {
	must(0, os.Chdir(args[0]))
	for range 20 {
		written := writeNew("file")
		time.Sleep(time.Hour)
		expect(modified("file").Equal(written) && time.Since(written) >= time.Hour, "the file has not aged")
	}
}

func TestFilesAgeAcrossASkip(t *testing.T) {
	probeJob(t, Job{Options: Options{SkipIdle: true}}, "aging", t.TempDir())
}
