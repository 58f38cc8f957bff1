package sim_test

import (
	"context"
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/internal/timepatch"
)

// ahead returns how far the caller's date is ahead of true time.
func ahead() time.Duration { return dates(timepatch.TrueNow(), time.Now()) }

func TestAllThatDoStartsStaysOnItsMachine(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		first, second := machine(t, "leap clock=wall by=1h"), machine(t, "leap clock=wall by=2h")
		time.Sleep(sec)
		seen := make(chan time.Duration)
		report := func() { seen <- ahead() }
		for name, start := range map[string]func(){
			"go":                func() { go func() { go report() }() },
			"time.AfterFunc":    func() { time.AfterFunc(sec, func() { time.AfterFunc(0, report) }) },
			"another's timer":   func() { second.AfterFunc(sec, report) },
			"after a nested Do": func() { require.NoError(t, second.Do(func() {})); go report() },
		} {
			require.NoError(t, first.Do(start))
			require.Equal(t, time.Hour, <-seen, name)
			require.Zero(t, ahead(), name)
		}

		require.NoError(t, second.Install())
		require.NoError(t, first.Do(func() { go report() }))
		require.Equal(t, time.Hour, <-seen)
		require.Panics(t, func() { _ = first.Do(func() { panic("in Do") }) })
		require.Equal(t, 2*time.Hour, ahead())
	})
}

func TestMachinesKeepTheirOwnPace(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		var all sync.WaitGroup
		var ticks [3]int
		stop := make(chan bool)
		for i, line := range []string{"rate factor=2", "rate factor=0.5", "suspend at=1500ms for=5s counter_stops=true"} {
			require.NoError(t, machine(t, line).Do(func() {
				all.Go(func() {
					for ticker := time.Tick(sec); ; ticks[i]++ {
						select {
						case <-ticker:
						case <-stop:
							return
						}
					}
				})
			}))
		}
		time.Sleep(10*sec + ms)
		close(stop)
		all.Wait()
		require.Equal(t, [3]int{20, 5, 5}, ticks)
	})
}

func TestATimerKeepsItsMachineWhoeverResetsIt(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		var timer *time.Timer
		require.NoError(t, machine(t, "rate factor=2").Do(func() { timer = time.NewTimer(time.Hour) }))
		timer.Reset(2 * sec)
		require.Equal(t, sec, took(func() { <-timer.C }))
	})
}

func TestASuspendedMachineAnswersNobody(t *testing.T) {
	patchedOnly(t)
	for name, meeting := range map[string]func() (wait, wake func()){
		"receive": func() (wait, wake func()) {
			c := make(chan bool)
			return func() { <-c }, func() { c <- true }
		},
		"send": func() (wait, wake func()) {
			c := make(chan bool)
			return func() { c <- true }, func() { <-c }
		},
		"select": func() (wait, wake func()) {
			ctx, cancel := context.WithCancel(context.Background())
			return func() {
				select {
				case <-ctx.Done():
				case <-make(chan bool):
				}
			}, cancel
		},
		"WaitGroup": func() (wait, wake func()) {
			group := new(sync.WaitGroup)
			group.Add(1)
			return group.Wait, group.Done
		},
		"Cond": func() (wait, wake func()) {
			cond := sync.NewCond(new(sync.Mutex))
			cond.L.Lock()
			return cond.Wait, cond.Signal
		},
	} {
		bubble(t, name, func(t *testing.T) {
			wait, wake := meeting()
			answered := make(chan bool)
			require.NoError(t, machine(t, "suspend at=1s for=1m").Do(func() {
				go func() { wait(); close(answered) }()
			}))
			time.Sleep(2 * sec)
			require.Zero(t, took(wake))
			require.Equal(t, 59*sec, took(func() { <-answered }))
		})
	}
}

func TestACallOverAPipeToASuspendedMachineTimesOut(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		require.NoError(t, machine(t, "suspend at=1s for=1m").Do(func() { go io.Copy(server, server) })) //nolint:errcheck // it ends with the pipe
		time.Sleep(2 * sec)
		require.NoError(t, client.SetDeadline(time.Now().Add(sec)))
		message := []byte("ping")
		require.Equal(t, sec, took(func() {
			_, err := client.Write(message)
			require.NoError(t, err)
			_, err = client.Read(message)
			require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		}))

		require.NoError(t, client.SetDeadline(time.Time{}))
		require.Equal(t, 58*sec, took(func() {
			_, err := client.Read(message)
			require.NoError(t, err)
		}))
		require.NoError(t, client.Close())
	})
}

func TestDoWaitsForItsMachineToWake(t *testing.T) {
	patchedOnly(t)
	synctest.Test(t, func(t *testing.T) {
		c := machine(t, "suspend for=1m")
		time.Sleep(sec)
		require.Equal(t, 59*sec, took(func() { require.NoError(t, c.Do(func() {})) }))
	})
}
