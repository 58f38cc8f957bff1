package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/tickproof/tickproof/internal/narrate"
	"github.com/tickproof/tickproof/internal/text"
	"github.com/tickproof/tickproof/verify"
)

//go:embed assets third_party/uplot/LICENSE third_party/uplot/uPlot.*
var files embed.FS

// layout returns the template of a [page].
func layout() *template.Template {
	style := join("third_party/uplot/uPlot.min.css", "assets/page.css", "assets/print.css")
	script := join("third_party/uplot/uPlot.iife.min.js",
		"assets/units.js", "assets/curve.js", "assets/marks.js", "assets/tip.js", "assets/keys.js",
		"assets/chart.js", "assets/timer.js", "assets/clocks.js", "assets/table.js", "assets/page.js")
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
		digest(style), digest(script))

	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"script":  func() template.JS { return template.JS(script) },
		"policy":  func() string { return policy },
		"licence": func() string { return join("third_party/uplot/LICENSE") },

		"properties": verify.Properties,
		"meaning":    func(p verify.Property) string { return meanings[p] },
		"start":      narrate.Start,
		"safe":       text.Safe,
		"lines":      func(s string) []string { return strings.Split(s, "\n") },
		"exact":      text.Duration,
		"rounded":    text.Rounded,
		"initial":    func(p verify.Property) string { return strings.ToUpper(string(p[:1])) },
		"class":      func(s verify.Status) string { return slug(string(s)) },
		"tone":       func(k Kind) string { return "is-" + slug(string(k)) },
		"ns":         time.Duration.Nanoseconds,
		"resets":     func(c *Curve) []time.Duration { return c.resets },
		// Unlike the standard alphabet, this one needs no escapes in an attribute.
		"packed": func(c *Curve) string { return base64.RawURLEncoding.EncodeToString(c.encode()) },
	}).Parse(join("assets/page.html")))
}

// join returns embedded files, one after another.
func join(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			panic(err) // the names are constants
		}
		b.Write(content)
	}
	return b.String()
}

// digest names an inline script or style in a content security policy.
func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
