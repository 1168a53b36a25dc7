package github

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
)

// maxKept bounds the bytes of the answers that one client keeps.
const maxKept = 4 << 20

// conditional repeats a read with the ETag of its last answer. GitHub does not count a 304 against the rate limit.
type conditional struct {
	next http.RoundTripper

	mu    sync.Mutex
	kept  map[string]keptAnswer
	bytes int
}

type keptAnswer struct {
	header http.Header
	body   []byte
}

func (c *conditional) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		return c.next.RoundTrip(req)
	}
	key := req.URL.String()
	c.mu.Lock()
	last, known := c.kept[key]
	c.mu.Unlock()
	if known {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", last.header.Get("ETag"))
	}
	response, err := c.next.RoundTrip(req)
	switch {
	case err != nil:
		return nil, err
	case known && response.StatusCode == http.StatusNotModified:
		response.StatusCode, response.Header = http.StatusOK, last.header.Clone()
	case response.StatusCode == http.StatusOK && response.Header.Get("ETag") != "" && strings.Contains(response.Header.Get("Content-Type"), "json"):
		last.header = response.Header.Clone()
		if last.body, err = io.ReadAll(response.Body); err == nil {
			c.keep(key, last)
		}
	default:
		return response, nil
	}
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(last.body)), int64(len(last.body))
	return response, nil
}

// keep forgets everything when it is full. What is still in use comes back with its next read.
func (c *conditional) keep(key string, answer keptAnswer) {
	const overhead = 2 << 10 // of the key and the headers
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += len(answer.body) + overhead; c.kept == nil || c.bytes > maxKept {
		c.kept, c.bytes = map[string]keptAnswer{}, len(answer.body)+overhead
	}
	// A list whose last page is full can grow while that page stays the same, and only a fresh answer links to the next.
	if fullLastPage(answer) {
		delete(c.kept, key)
	} else {
		c.kept[key] = answer
	}
}

func fullLastPage(answer keptAnswer) bool {
	var items []json.RawMessage
	return !strings.Contains(answer.header.Get("Link"), `rel="next"`) && json.Unmarshal(answer.body, &items) == nil && len(items) >= pageSize
}
