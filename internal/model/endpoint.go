package model

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	// lookupTimeout bounds the requests that load no model.
	lookupTimeout = 15 * time.Second
	// maxLineBytes is the longest line of a reply that Ollama's client reads.
	maxLineBytes = 8_000_000
	maxErrorSize = 1 << 16
)

// endpoint is a server's address and its sign-in. It is the transport of that server's HTTP client.
type endpoint struct {
	// address has no login, so that no error can show one.
	address       *url.URL
	authorization string
	secrets       []string
}

// newEndpoint reads [SCHEME://][USER:PASSWORD@]HOST[:PORT][/PATH]. Without a scheme, the port is barePort, if that is set.
// Its errors never quote the address.
func newEndpoint(given, key, barePort string) (*endpoint, error) {
	scheme, rest, hasScheme := strings.Cut(given, "://")
	if !hasScheme {
		scheme, rest = "http", given
	}
	login := ""
	if at := strings.LastIndex(rest, "@"); at >= 0 { // a password may hold @, # and ? as they are
		login, rest = rest[:at], rest[at+1:]
	}
	if strings.Contains(login, "/") {
		return nil, errors.New("has a / before an @: write a / in a password as %2F, and an @ in a path as %40")
	}
	if ip := net.ParseIP(rest); ip != nil && strings.Contains(rest, ":") {
		rest = "[" + rest + "]"
	}
	address, err := url.Parse(scheme + "://" + rest)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("is not an address: write it as HOST:PORT or https://HOST, with USER:PASSWORD@ before the host for a login")
	}
	host, port := address.Hostname(), address.Port()
	if !hasScheme {
		port = cmp.Or(port, barePort)
	}
	// OLLAMA_HOST often holds the address that the server listens on, which not every system can dial.
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	address.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	e := &endpoint{address: address}
	return e, e.signIn(login, strings.TrimSpace(key))
}

func (e *endpoint) signIn(login, key string) error {
	switch {
	case login != "" && key != "":
		return errors.New("has a login, and an API key is set too: a request can carry only one, so remove the other")
	case key != "":
		e.authorization, e.secrets = "Bearer "+key, []string{key}
	case login != "":
		user, typed, _ := strings.Cut(login, ":")
		password := unescaped(typed)
		encoded := base64.StdEncoding.EncodeToString([]byte(unescaped(user) + ":" + password))
		// A login without a password is a token.
		e.authorization, e.secrets = "Basic "+encoded, []string{encoded, cmp.Or(typed, user), cmp.Or(password, user)}
	}
	return nil
}

// unescaped leaves a % that starts no escape as it is.
func unescaped(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// Host is the server's host and port.
func (e *endpoint) Host() string { return e.address.Host }

// Local reports whether the server is on this machine.
func (e *endpoint) Local() bool {
	name := e.address.Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// private lists what an error may show and a record may not hold.
func (e *endpoint) private() []string {
	values := append([]string{e.Host()}, e.secrets...)
	if !e.Local() {
		values = append(values, e.address.Hostname())
	}
	return values
}

// quote returns what a server said as one line, without the secrets that it may have echoed.
func (e *endpoint) quote(err error) string {
	message := err.Error()
	if refused, ok := errors.AsType[refusal](err); ok {
		message = refused.message
	}
	for _, secret := range e.secrets {
		message = strings.ReplaceAll(message, secret, "<key>")
	}
	return text.Line(message, 300)
}

// RoundTrip signs in, though not to another host that a redirect names. It returns an error status as a refusal,
// because Ollama's client takes one with an empty body for success.
func (e *endpoint) RoundTrip(req *http.Request) (*http.Response, error) {
	if e.authorization != "" && req.URL.Host == e.address.Host && (req.URL.Scheme == e.address.Scheme || req.URL.Scheme == "https") {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", e.authorization)
	}
	response, err := http.DefaultTransport.RoundTrip(req)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorSize)) // the status is the error; this only adds to it
	return nil, refusal{response.StatusCode, cmp.Or(messageOf(said), response.Status)}
}

// refusal is a server's own error. Its status is 0 in mid-stream.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	refused, _ := errors.AsType[refusal](err)
	return refused.status
}

// messageOf reads an error's body, in each server's form.
func messageOf(body []byte) string {
	var flat struct{ Error, Message, Detail string }
	var nested struct{ Error struct{ Message string } }
	_, _ = json.Unmarshal(body, &flat), json.Unmarshal(body, &nested) // at most one fits
	return cmp.Or(flat.Error, nested.Error.Message, flat.Message, flat.Detail, strings.TrimSpace(string(body)))
}

// unreached returns the cause of a request that got no answer, or nil.
func unreached(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok && statusOf(err) == 0 {
		return failed.Err
	}
	return nil
}

// untrusted explains a certificate that was refused. It returns nil for any other error.
func (e *endpoint) untrusted(err error) error {
	failed, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return nil
	}
	return fmt.Errorf("the certificate of the model server at %s is not trusted (%w): for a private CA, set SSL_CERT_FILE "+
		"to the file with its certificate, or on macOS and Windows add that to the system's store", e.Host(), failed.Err)
}
