package meter

import (
	"bytes"
	"io"
	"net/http"
)

// lookup passes on a request that does not run the model.
//
// It holds the request and the reply whole. A streaming proxy can lose a long reply: net/http closes a request's body
// when its reply begins, and the transport, which may still be reading that body, then drops the connection.
func (p *Proxy) lookup(w http.ResponseWriter, r *http.Request) {
	question, err := io.ReadAll(r.Body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	var answer []byte
	response, err := p.send(r, question)
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
	}
	if err != nil {
		if r.Context().Err() == nil {
			p.onFailure(err)
		}
		refuse(w, http.StatusBadGateway, err)
		return
	}
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(answer) // the client may have left
}

// send repeats r to the server, with this body.
func (p *Proxy) send(r *http.Request, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(r.Context(), r.Method, p.server.JoinPath(r.URL.Path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return http.DefaultClient.Do(request)
}
