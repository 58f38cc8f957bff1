// Package report holds what a command found, and draws it as one HTML page that
// works offline: the summary, a table of scenarios by timers, and charts of the
// clocks and of each run's error.
//
// The same input gives the same bytes on every platform, because nothing here
// uses floating point. Users' words reach the page only as escaped text, and its
// content security policy allows no request and no script but its own.
package report

import "bytes"

// Page returns the result as HTML.
func (r *Result) Page() ([]byte, error) {
	var html bytes.Buffer
	err := layout().Execute(&html, newPage(r))
	return html.Bytes(), err
}
