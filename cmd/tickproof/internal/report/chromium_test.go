package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

// A browser is one tab of headless Chromium, driven over its DevTools pipe.
type browser struct {
	t        *testing.T
	commands *os.File
	pipe     *os.File
	replies  *bufio.Reader // from the pipe
	session  string
	sent     int

	complaints []string // exceptions, and whatever the policy refused
	requests   []string
}

func findChromium(t *testing.T) string {
	if os.Getenv("TICKPROOF_REQUIRE_TOOLS") != "1" {
		t.Skip("a browser is slow to drive; set TICKPROOF_REQUIRE_TOOLS=1")
	}
	if runtime.GOOS == "windows" {
		t.Skip("Chromium's pipe needs inherited file descriptors, which Windows lacks")
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("chromium is not on the path")
	return ""
}

func startBrowser(t *testing.T) *browser {
	cmd := exec.Command(findChromium(t), "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(),
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--log-level=3")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // or it refuses to start
	}
	theirCommands, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)

	// With a pipe for its log, Wait also waits for the children that write to its profile.
	var log strings.Builder
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirCommands, theirReplies}, &log, 10*time.Second
	require.NoError(t, cmd.Start())
	require.NoError(t, theirCommands.Close())
	require.NoError(t, theirReplies.Close())
	t.Cleanup(func() {
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_, _ = commands.Close(), replies.Close() // which tells it to quit
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(log.String())
		}
	})

	b := &browser{t: t, commands: commands, pipe: replies, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, target)).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

// A result has the fields that the tests use, of whichever command.
type result struct {
	TargetID, SessionID string
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
	Data                []byte
}

type message struct {
	ID            int
	Method        string
	Params, Error json.RawMessage
	Result        result
}

// receive returns the next message, and notes the events that no page should cause.
func (b *browser) receive() message {
	require.NoError(b.t, b.pipe.SetReadDeadline(time.Now().Add(patience)))
	raw, err := b.replies.ReadBytes(0)
	require.NoError(b.t, err)
	var m message
	require.NoError(b.t, json.Unmarshal(raw[:len(raw)-1], &m))
	switch m.Method {
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
		b.complaints = append(b.complaints, string(m.Params))
	case "Network.requestWillBeSent":
		var params struct{ Request struct{ URL string } }
		require.NoError(b.t, json.Unmarshal(m.Params, &params))
		b.requests = append(b.requests, params.Request.URL)
	}
	return m
}

func (b *browser) send(method, params string) {
	b.sent++
	_, err := fmt.Fprintf(b.commands, `{"id": %d, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.sent, b.session, method, params)
	require.NoError(b.t, err)
}

func (b *browser) call(method, params string) result {
	b.send(method, params)
	for {
		if m := b.receive(); m.ID == b.sent {
			require.Empty(b.t, string(m.Error), method)
			return m.Result
		}
	}
}

// visit opens a page from a file, and checks that in use it gives no complaint and
// asks for nothing more.
func (b *browser) visit(t *testing.T, page []byte, use func()) {
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, page, 0o600))
	address := (&url.URL{Scheme: "file", Path: path}).String()

	b.t, b.complaints, b.requests = t, nil, nil
	b.call("Emulation.setEmulatedMedia", "{}")
	b.resize(1280, 1000)
	b.send("Page.navigate", fmt.Sprintf(`{"url": %q}`, address))
	for loaded := false; !loaded; {
		loaded = b.receive().Method == "Page.loadEventFired" && len(b.requests) > 0
	}
	require.Empty(t, b.complaints)
	use()
	require.Empty(t, b.complaints)
	require.Equal(t, []string{address}, b.requests)
}

// eval returns the value of a script's expression, once the page has settled.
func eval[T int | bool | string | []float64](b *browser, expression string) T {
	const settle = "for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame)"
	quoted, err := json.Marshal(fmt.Sprintf("(async ($, $$) => { %s; return %s })(%s, %s)", settle, expression,
		"s => document.querySelector(s)", "s => [...document.querySelectorAll(s)]"))
	require.NoError(b.t, err)
	r := b.call("Runtime.evaluate", fmt.Sprintf(`{"expression": %s, "awaitPromise": true, "returnByValue": true}`, quoted))
	require.Empty(b.t, string(r.ExceptionDetails), b.complaints)
	var value T
	require.NoError(b.t, json.Unmarshal(r.Result.Value, &value), expression)
	return value
}

// mouse brings an element into view, and returns a function that acts at a place
// in it, given as shares of its width and height.
func (b *browser) mouse(selector string) func(action string, across, down float64) {
	box := eval[[]float64](b, fmt.Sprintf(`(element => {
		element.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = element.getBoundingClientRect();
		return [x, y, width, height];
	})($(%q))`, selector))
	return func(action string, across, down float64) {
		b.call("Input.dispatchMouseEvent", fmt.Sprintf(`{"type": %q, "x": %g, "y": %g, "button": "left", "clickCount": 1}`,
			action, box[0]+across*box[2], box[1]+down*box[3]))
	}
}

func (b *browser) click(selector string) {
	mouse := b.mouse(selector)
	mouse("mousePressed", 0.5, 0.5)
	mouse("mouseReleased", 0.5, 0.5)
}

// drag zooms the first chart.
func (b *browser) drag(from, to float64) {
	mouse := b.mouse(plot)
	mouse("mouseMoved", from, 0.5)
	mouse("mousePressed", from, 0.5)
	mouse("mouseMoved", to, 0.5)
	mouse("mouseReleased", to, 0.5)
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width": %d, "height": %d, "deviceScaleFactor": 1, "mobile": false}`, width, height))
}

// press types keys, such as "x", "End" and "Shift+Tab".
func (b *browser) press(keys ...string) {
	for _, key := range keys {
		modifiers, code := 0, 0
		if rest, shifted := strings.CutPrefix(key, "Shift+"); shifted {
			key, modifiers = rest, 8
		}
		if key == "Tab" {
			code = '\t' // the browser acts on the code, and the page on the name
		}
		for _, action := range []string{"rawKeyDown", "keyUp"} {
			b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type": %q, "key": %q, "windowsVirtualKeyCode": %d, "modifiers": %d}`, action, key, code, modifiers))
		}
	}
}
