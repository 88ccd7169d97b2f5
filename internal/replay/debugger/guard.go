package debugger

import "net/http"

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard lets through only what the page itself asks for at this host and port. Any other
// name may be a site's own, pointed at loopback in order to read the replay.
func guard(host string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")

		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		// A link from a chat may open the page, which holds nothing of the replay.
		linked := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
		switch {
		case r.Host != host:
			http.Error(w, "The debugger answers only at http://"+host+"/", http.StatusForbidden)
		case origin != "" && origin != "http://"+host, site != "" && site != "same-origin" && site != "none" && !linked:
			http.Error(w, "The debugger answers only its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
