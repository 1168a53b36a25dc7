package fakegithub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
)

// Request is one request that the fake received.
type Request struct {
	Method, Path, Query string
	Body                string // left out for Git
	Authorized          bool   // it had an Authorization header
	Status              int    // 0 while it is being served, or if the connection was dropped
}

// Fault replaces the answer to some requests.
type Fault struct {
	// Match is a regular expression for "METHOD /path body", such as `POST \S+/pulls ` or
	// `git-receive-pack`. Git's bodies are left out.
	Match string
	Skip  int // this many matching requests pass first
	Times int // 0 means once, and -1 always
	// After lets the request take effect before its answer is replaced.
	After bool

	Status int // 0 drops the connection
	Header map[string]string
	Body   string

	pattern *regexp.Regexp
}

// Inject adds a fault. Of several that match, the oldest is used up first.
func (s *Server) Inject(f Fault) {
	defer s.lock()()
	f.pattern = regexp.MustCompile(f.Match)
	if f.Times == 0 {
		f.Times = 1
	}
	s.faults = append(s.faults, &f)
}

// ClearFaults removes the faults that are left.
func (s *Server) ClearFaults() {
	defer s.lock()()
	s.faults = nil
}

// Observe has f called before each request is served, so that a test can act at an exact moment.
// It may call the Server's methods. Nil ends that.
func (s *Server) Observe(f func(Request)) {
	defer s.lock()()
	s.observer = f
}

// Requests lists the requests so far, Git's and the log server's included.
func (s *Server) Requests() []Request {
	defer s.lock()()
	return s.copyRequests()
}

func (s *Server) copyRequests() (requests []Request) {
	for _, r := range s.requests {
		requests = append(requests, *r)
	}
	return requests
}

// arrive records a request, and picks its fault.
func (s *Server) arrive(r *Request) (*Fault, func(Request)) {
	defer s.lock()()
	s.requests = append(s.requests, r)
	for _, f := range s.faults {
		switch {
		case f.Times == 0 || !f.pattern.MatchString(r.Method+" "+r.Path+" "+r.Body):
		case f.Skip > 0:
			f.Skip--
		default:
			f.Times--
			return f, s.observer
		}
	}
	return nil, s.observer
}

// watched records requests and applies faults.
func (s *Server) watched(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client is gone
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		request := &Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Authorized: r.Header.Get("Authorization") != ""}
		if _, isGit := s.gitPath(r); !isGit {
			request.Body = string(body)
		}
		fault, observe := s.arrive(request)
		if observe != nil {
			observe(*request)
		}
		answer := httptest.NewRecorder()
		if fault == nil || fault.After {
			next(answer, r)
		}
		if fault != nil {
			answer = fault.answer()
		} else {
			answer = tagged(r, answer)
		}
		s.mu.Lock()
		request.Status = answer.Code
		s.mu.Unlock()
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

// tagged gives an answer of the API an ETag, and leaves out one that the client has.
func tagged(r *http.Request, answer *httptest.ResponseRecorder) *httptest.ResponseRecorder {
	if r.Method != http.MethodGet || answer.Code != http.StatusOK || !strings.HasPrefix(answer.Header().Get("Content-Type"), "application/json") {
		return answer
	}
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(answer.Body.Bytes()))
	if r.Header.Get("If-None-Match") == tag {
		answer = httptest.NewRecorder()
		answer.WriteHeader(http.StatusNotModified)
	}
	answer.Header().Set("ETag", tag)
	return answer
}

func (f *Fault) answer() *httptest.ResponseRecorder {
	if f.Status == 0 {
		panic(http.ErrAbortHandler) // net/http's way to drop a connection
	}
	answer := httptest.NewRecorder()
	for name, value := range f.Header {
		answer.Header().Set(name, value)
	}
	answer.WriteHeader(f.Status)
	answer.Body.WriteString(f.Body)
	return answer
}

// gitPath returns what follows the repository in the path of a Git request.
func (s *Server) gitPath(r *http.Request) (string, bool) {
	path, ok := strings.CutPrefix(r.URL.Path, "/"+s.Repo)
	path = strings.TrimPrefix(path, ".git")
	return path, ok && (path == "/info/refs" || path == "/git-upload-pack" || path == "/git-receive-pack")
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if path, ok := s.gitPath(r); ok {
		s.serveGit(w, r, path)
	} else {
		s.routes.ServeHTTP(w, r)
	}
}
