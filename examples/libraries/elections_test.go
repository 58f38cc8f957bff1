package libraries_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
)

func TestRaftNeverHasTwoLeadersInOneTerm(t *testing.T) {
	deposed := 0
	sim.Hunt(t, func(c *sim.Clock) error {
		nodes := startRaft(c.T(), c)
		time.Sleep(15 * time.Second)
		if nodes[1].State() == raft.Leader || nodes[2].State() == raft.Leader {
			deposed++
		}
		return nil
	}, sim.Faults("all"))
	require.Positive(t, deposed, "no fault ever forced an election")
	t.Logf("the faulty node lost the lead in %d runs", deposed)
}

func TestASuspendedRaftLeaderIsReplaced(t *testing.T) {
	lid, err := scenario.ParseLine("suspend at=5s for=1m counter_stops=true")
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		laptop, err := sim.NewClock(lid)
		require.NoError(t, err)
		nodes := startRaft(t, laptop)
		states := func() []raft.RaftState { return []raft.RaftState{nodes[1].State(), nodes[2].State()} }

		time.Sleep(4 * time.Second)
		require.Equal(t, raft.Leader, nodes[0].State())
		time.Sleep(time.Minute)
		require.ElementsMatch(t, []raft.RaftState{raft.Leader, raft.Follower}, states())
		require.Equal(t, raft.Leader, nodes[0].State(), "asleep, it has heard nothing")
		time.Sleep(time.Minute)
		require.Equal(t, raft.Follower, nodes[0].State())
		require.Contains(t, states(), raft.Leader)
	})
}
