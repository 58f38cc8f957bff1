//go:build linux && amd64

package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// aServer prints its year for each line of the fifo ask, into the fifo answer.
const aServer = `mkfifo ask answer
	serve='while read line <ask; do date +%Y >answer; done'
	year() { echo >ask; cat answer; }
`

// inAndOut runs a script by itself, where names belong to the user, and again in a world.
func inAndOut(t *testing.T, script string, check func(t *testing.T, stdout, stderr string)) {
	for name, prefix := range map[string]string{"outside": "", "inside": "tickproof run --machine uptime=1d -- "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			stdout, stderr := h.sh(0, "export N="+rand.Text()+"; "+prefix+shellquote.Join("sh", "-c", script))
			check(t, stdout, stderr)
		})
	}
}

func TestInjectAndHealReachARunningMachine(t *testing.T) {
	inAndOut(t, aServer+`
		tickproof run --name $N -- sh -c "$serve" & server=$!
		now=$(year)
		tickproof inject $N 'reset clock=wall'; year
		test $(date +%Y) = $now && tickproof heal $N && test $(year) = $now && echo healed
		kill $server; wait`,
		func(t *testing.T, stdout, _ string) {
			assert.Regexp(t, `^reset clock=wall at=\S+( on=\w+)?\n1970\nhealed\n$`, stdout)
			line, _, _ := strings.Cut(stdout, "\n")
			newHome(t).sh(0, runLine(line, "true"))
		})
}

func TestInjectEndsAWaitThatIsUnderWay(t *testing.T) {
	inAndOut(t, `mkfifo ready
		tickproof run --name $N -- sh -c 'sleep 1h & echo >ready; wait; echo woken' &
		read line <ready; sleep 0.1
		tickproof inject $N 'leap by=2h every=100ms' >/dev/null; wait`,
		func(t *testing.T, stdout, _ string) { assert.Equal(t, "woken\n", stdout) })
}

func TestASuspendedMachineDoesNothingUntilItIsHealed(t *testing.T) {
	inAndOut(t, `
		tickproof run --name $N -- sh -c 'while :; do echo >>beats; done' & server=$!
		until test -s beats; do sleep 0.01; done
		tickproof inject $N 'suspend for=1h' >/dev/null; sleep 0.1
		before=$(wc -c <beats); sleep 0.2; test $(wc -c <beats) = $before && echo stopped
		tickproof heal $N
		while test $(wc -c <beats) = $before; do sleep 0.01; done
		kill $server; wait`,
		func(t *testing.T, stdout, _ string) { assert.Equal(t, "stopped\n", stdout) })
}

func TestANameIsTakenOnlyWhileItsMachineRuns(t *testing.T) {
	inAndOut(t, aServer+`
		tickproof inject $N 'leap by=1s'; echo $?
		tickproof run --name $N -- sh -c "$serve" & server=$!
		year >/dev/null
		tickproof run --name $N -- true; echo $?
		tickproof inject $N 'wrap at=1s'; echo $?
		kill -KILL $server; wait
		tickproof heal $N; echo $?
		tickproof run --name $N -- true; echo $?
		tickproof run --name ../$N -- true; echo $?`,
		func(t *testing.T, stdout, stderr string) {
			assert.Equal(t, "2\n125\n2\n2\n0\n125\n", stdout)
			assert.Regexp(t, "(?s)no machine is named.*is running already.*cannot be given this kind.*is no name", stderr)
		})
}

func TestNamesAreLocalToAWorldAndAUser(t *testing.T) {
	h, name := newHome(t), rand.Text()
	server := h.command("exec tickproof run --name " + name + " -- sh -c 'echo; read line'")
	input, err := server.StdinPipe()
	require.NoError(t, err)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err)

	h.sh(0, "tickproof heal "+name)
	h.sh(2, "tickproof run --skip-idle -- tickproof heal "+name)
	h.sh(0, "tickproof run --skip-idle -- tickproof run --name "+name+" -- true")
	mode, _ := h.sh(0, "stat -c %a /tmp/tickproof-$(id -u)")
	assert.Equal(t, "700\n", mode)
	if os.Getuid() == 0 { // and so is another user than the machine's
		assert.EqualError(t, exec.CommandContext(t.Context(), "tickproof", "heal", name).Run(), "exit status 2")
	}
	_, _ = fmt.Fprintln(input)
	assert.NoError(t, server.Wait())
}

func TestAFaultOnAMachineIsThatMachinesAlone(t *testing.T) {
	h := newHome(t)
	const years = `date +%Y; for n in a b; do tickproof run --name $n -- date +%Y; done; tickproof run --date 2040-06-01 -- date +%Y`
	stdout, stderr := h.sh(0, "tickproof run --date 2030-06-01 --inject 'leap clock=wall by=1y on=b' --inject 'leap by=1s on=c' -- "+shellquote.Join("sh", "-c", years))
	assert.Equal(t, "2030\n2030\n2031\n2040\n", stdout)
	assert.Contains(t, stderr, "some faults are on c, but no machine has had that name")

	_, stderr = h.sh(125, runLine(anHourBack, "tickproof", "run", "--skip-idle", "true"))
	assert.Contains(t, stderr, "give it to the outermost run or hunt")
}

func TestASuspendIsSkippedLikeAnyIdleTime(t *testing.T) {
	stdout, _ := newHome(t).sh(0, `tickproof run --skip-idle --date 2030-01-01 --inject 'suspend at=1h for=1d counter_stops=true on=a' -- sh -c '
		tickproof run --name a -- sh -c "sleep 2h; date +a:%d-%H" & sleep 3h; date +script:%d-%H; wait'`)
	assert.Equal(t, "script:01-03\na:02-02\n", stdout)
}

func withEtcd(t *testing.T) (h home, script string) {
	h = withPrograms(t)
	data, err := os.ReadFile("../../examples/etcd/lease.sh")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(h.dir, "lease.sh"), data, 0o755))
	return h, string(data)
}

func TestAHuntNamesTheNodeOfEtcdWhoseLeaseDoesNotExpire(t *testing.T) {
	h, _ := withEtcd(t)
	found := h.hunt(1, "--skip-idle -- ./lease.sh")
	assert.Equal(t, 1, strings.Count(found.Scenario, "[[fault]]"), found.Scenario)
	assert.Contains(t, found.Scenario, `on = "n2"`)
	assert.Contains(t, found.Scenario, `by = "-`)
	stdout, _ := h.sh(1, found.Replay)
	assert.Contains(t, stdout, "outlived its lease")
}

// The manual's page replaces the end of the example.
func TestEtcdReplacesASuspendedLeader(t *testing.T) {
	h, script := withEtcd(t)
	start, _, found := strings.Cut(script, "lease=$(")
	require.True(t, found)
	page, err := os.ReadFile("../../docs/cluster.md")
	require.NoError(t, err)
	_, end, found := strings.Cut(string(page), "```sh\nleader() {")
	require.True(t, found)
	end, _, _ = strings.Cut("leader() {"+end, "```")
	stdout, _ := h.sh(0, "tickproof run --name "+rand.Text()+" -- "+shellquote.Join("sh", "-c", start+end))
	assert.Regexp(t, `^suspend at=\S+ for=1h\S* on=n2\nthe new leader is n[13]\n`, stdout)
}
