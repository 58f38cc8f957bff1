// Package lease is an example of code that takes a func() time.Time. Its test
// hunts for a clock fault that gives one lease two holders.
package lease

import "time"

const (
	// Term is how long a lease lasts.
	Term = 4 * time.Second
	// Margin is how early a holder gives up, to allow for the clocks' error.
	Margin = 500 * time.Millisecond
)

// A Server grants one lease at a time.
type Server struct {
	Now     func() time.Time
	expires time.Time
}

// A Client may hold the lease.
type Client struct {
	Now     func() time.Time
	expires time.Time
}

// Acquire asks for the lease, which is granted if the last one has expired.
func (c *Client) Acquire(s *Server) {
	asked := c.Now()
	if now := s.Now(); !now.Before(s.expires) {
		s.expires, c.expires = now.Add(Term), asked.Add(Term-Margin)
	}
}

// Holds reports whether the client believes that it has the lease.
func (c *Client) Holds() bool { return c.Now().Before(c.expires) }
