package libraries_test

import (
	"fmt"
	"io"
	"sync"
	"testing"

	"github.com/hashicorp/raft"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickproof/tickproof/scenario"
	"github.com/tickproof/tickproof/sim"
)

// startRaft starts three nodes, and fails tb if two of them lead in one term. The first
// is on the faulty machine. It alone is told of the others, so it is the first to lead.
func startRaft(tb testing.TB, faulty *sim.Clock) (nodes [3]*raft.Raft) {
	tb.Helper()
	var members raft.Configuration
	var network []*raft.InmemTransport
	for i := range nodes {
		address, transport := raft.NewInmemTransport("")
		for _, peer := range network {
			peer.Connect(address, transport)
			transport.Connect(peer.LocalAddr(), peer)
		}
		network = append(network, transport)
		members.Servers = append(members.Servers, raft.Server{ID: raft.ServerID(fmt.Sprint(i)), Address: address})
	}
	var leaders sync.Map // by term
	oneLeader := raft.NewObserver(nil, false, func(o *raft.Observation) bool {
		if o.Data == raft.Leader {
			first, _ := leaders.LoadOrStore(o.Raft.CurrentTerm(), o.Raft)
			assert.Same(tb, first, o.Raft, "two leaders in one term")
		}
		return false
	})
	healthy, err := sim.NewClock(scenario.Scenario{})
	require.NoError(tb, err)
	for i, machine := range []*sim.Clock{faulty, healthy, healthy} {
		config, store := raft.DefaultConfig(), raft.NewInmemStore()
		config.LocalID, config.LogOutput = members.Servers[i].ID, io.Discard
		require.NoError(tb, machine.Do(func() {
			nodes[i], err = raft.NewRaft(config, &raft.MockFSM{}, store, store, raft.NewInmemSnapshotStore(), network[i])
		}))
		require.NoError(tb, err)
		nodes[i].RegisterObserver(oneLeader)
		tb.Cleanup(func() { nodes[i].Shutdown() })
	}
	require.NoError(tb, nodes[0].BootstrapCluster(members).Error())
	return nodes
}
