package external

import (
	"io"
	"strings"
	"sync"

	"github.com/tickproof/tickproof/internal/text"
)

const (
	tailBytes = 1024
	tailLines = 10
)

// A tail keeps the end of a process's standard error.
type tail struct {
	also io.Writer // may be nil
	kept []byte
}

// Write never fails, since the timer is not to blame for a log that does.
func (t *tail) Write(p []byte) (int, error) {
	if t.also != nil {
		_, _ = t.also.Write(p)
	}
	t.kept = append(t.kept, p[max(0, len(p)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

// show returns the last lines, to end a message. The process must be gone.
func (t *tail) show() string {
	kept := strings.TrimSpace(string(t.kept))
	if kept == "" {
		return ""
	}
	lines := strings.Split(kept, "\n")
	var b strings.Builder
	b.WriteString("\nits standard error ended with:")
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		b.WriteString("\n  " + text.Safe(strings.TrimSuffix(line, "\r")))
	}
	return b.String()
}

// A lockedWriter is shared by the processes of a hunt.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
