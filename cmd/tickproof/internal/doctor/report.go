package doctor

import "time"

// A Report is what an examination found. Its JSON form is frozen: fields may be
// added, but none is renamed or changes its meaning.
type Report struct {
	Source      string `json:"source"`      // which clocks were examined
	Reason      string `json:"reason"`      // why they were chosen
	Clocksource string `json:"clocksource"` // the Linux kernel's; empty elsewhere

	Watched time.Duration `json:"watched_ns"` // real time
	Samples int64         `json:"samples"`

	ClaimedFrequency     uint64 `json:"claimed_frequency_hz"`
	MeasuredFrequency    uint64 `json:"measured_frequency_hz"`    // against the tick
	FrequencyUncertainty uint64 `json:"frequency_uncertainty_hz"` // either way; 0 if it was not measured

	Resolution  time.Duration `json:"resolution_ns"` // the counter's least step seen; 0 if it never moved
	CounterCost time.Duration `json:"counter_cost_ns"`
	TickCost    time.Duration `json:"tick_cost_ns"`
	ElapsedCost time.Duration `json:"elapsed_cost_ns"` // of a timer's Elapsed

	TickStep time.Duration `json:"tick_step_ns"` // the most lag that the source admits to
	TickLag  time.Duration `json:"tick_lag_ns"`  // the most that was seen

	Cores           int           `json:"cores"` // how many were visited; skew needs two
	Skew            time.Duration `json:"skew_ns"`
	SkewUncertainty time.Duration `json:"skew_uncertainty_ns"` // either way

	CounterStepsBack int64 `json:"counter_steps_back"`
	TickStepsBack    int64 `json:"tick_steps_back"`

	Faults        []string `json:"faults"`         // the first few, in the words of a scenario file
	FaultsOmitted int64    `json:"faults_omitted"` // how many more there were

	Judged   bool     `json:"judged"` // the clocks could be compared, or misbehaved all the same
	Sound    bool     `json:"sound"`  // there are no problems
	Verdict  string   `json:"verdict"`
	Problems []string `json:"problems"`
	Notes    []string `json:"notes"` // worth knowing, but no cause for alarm
}
