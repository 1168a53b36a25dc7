package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// policy allows the page's own script, style and icon, and nothing else. With no Trusted Types policy, no script can
// turn a string into mark-up.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// TokenVariable names the variable that holds the page's token.
const TokenVariable = "PULLWRIGHT_UI_TOKEN"

// Token returns the user's token, or else makes one.
func Token() (token string, made bool, err error) {
	token = os.Getenv(TokenVariable)
	if token == "" {
		return rand.Text(), true, nil
	}
	if len(token) < 16 || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", false, errors.New(TokenVariable + " must be 16 or more ASCII characters, with no space: make one with `openssl rand -hex 16`")
	}
	return token, false, nil
}

// guard refuses other names than loopback's: any web site can point a name of its own at 127.0.0.1.
func (s *site) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		host := (&url.URL{Host: r.Host}).Hostname()
		if !s.AnyHost && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "This page answers only to localhost, 127.0.0.1 and [::1]. Open it by one of those names.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// needToken takes no cookie, which a browser would also send to every other port of the host.
func (s *site) needToken(next http.Handler) http.Handler {
	want := sha256.Sum256([]byte("Bearer " + s.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		if s.Token != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "This page needs its token, as `Authorization: Bearer TOKEN`.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
