package gitea

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"unicode/utf16"
	"unicode/utf8"
)

// asciiJSON escapes all other characters in a request's body. Gitea 1.25 reads a long one in pieces, and
// garbles a character whose bytes lie in two.
type asciiJSON struct{}

func (asciiJSON) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.ContentLength <= 0 {
		return http.DefaultTransport.RoundTrip(req)
	}
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	var escaped []byte
	for _, unit := range utf16.Encode(bytes.Runes(body)) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	req = req.Clone(req.Context())
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(escaped)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(escaped)), int64(len(escaped))
	return http.DefaultTransport.RoundTrip(req)
}
