// Package tickproof is a timer that survives faulty clocks, and a harness that
// shows whether any timer does. It holds no code of its own; its tests are the
// contract, written as properties.
//
// To measure time, use package timer. To test a timer, or code that depends on
// one, start with package verify/verifytest or the command cmd/tickproof.
package tickproof
