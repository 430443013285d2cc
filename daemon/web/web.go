// Package web serves the canvas, a page that knows the daemon only through its API. dist is built from src and
// committed, so that building weft needs no Node.
package web

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
)

//go:embed dist
var files embed.FS

//go:embed dist/index.html
var page []byte

// Register adds the page and its files, which hold nothing private.
func Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", servePage)
	mux.HandleFunc("GET /assets/{file}", func(w http.ResponseWriter, r *http.Request) {
		dist, _ := fs.Sub(files, "dist")
		http.ServeFileFS(w, r, dist, "assets/"+r.PathValue("file"))
	})
}

// servePage allows only the page's own files. The code editor writes a style element, which the nonce admits.
func servePage(w http.ResponseWriter, _ *http.Request) {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+"'; img-src 'self'; "+
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(bytes.Replace(page, []byte("STYLE_NONCE"), []byte(nonce), 1)) // a client that has gone cannot be told
}
