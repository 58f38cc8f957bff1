package sim

import "flag"

// An Option changes a [Hunt].
type Option func(*settings)

type settings struct {
	faults      []string
	machine     string
	runs        int64
	wantFailure bool
}

// Faults chooses among kinds, clocks and sets of faults, as tickproof's --faults
// does; see [scenario.Choose]. The default is "wall", "calendar": what befalls the
// clocks of healthy machines, and the dates that they all meet.
func Faults(list ...string) Option { return func(s *settings) { s.faults = list } }

// Machine sets keys of the machine, as in "date=2038-01-19T03:14:00Z". If the
// property fails on that date with no fault, the date is the finding.
func Machine(keys string) Option { return func(s *settings) { s.machine = keys } }

// Runs sets how many scenarios are tried. The default is 1000.
func Runs(n int64) Option { return func(s *settings) { s.runs = n } }

// WantFailure turns the test round: it passes only if a fault breaks the property.
// That pins a known bug, or shows that a property is able to fail.
func WantFailure() Option { return func(s *settings) { s.wantFailure = true } }

const (
	injectFlagName  = "tickproof.sim.inject"
	machineFlagName = "tickproof.sim.machine"
)

var (
	runsFlag    = flag.Int64("tickproof.sim.runs", 0, "how many scenarios each sim.Hunt tries, whatever its test says")
	seedFlag    = flag.Uint64("tickproof.sim.seed", 1, "the seed of the scenarios that sim.Hunt tries")
	machineFlag = flag.String(machineFlagName, "", "make sim.Hunt start its machine with these `keys`, as in date=2038-01-19T03:14:00Z")
	injectFlag  []string
)

func init() {
	flag.Func(injectFlagName, "make sim.Hunt try only this `scenario`: a fault in one line, a file, or a name from the catalogue; repeat it to add faults",
		func(name string) error {
			injectFlag = append(injectFlag, name)
			return nil
		})
}
