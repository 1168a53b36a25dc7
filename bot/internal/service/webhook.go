package service

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	maxBody = 25_000_000
	// maxText is for what people wrote in an event, which the queue stores. A request may have 1 MiB.
	maxText = 2 << 20
	// Anyone can send a body, and it must be read before its signature tells. So only a few large ones are read at once.
	largeBody   = 1 << 20
	largeAtOnce = 4
)

// verdict is the answer to a delivery. result is its word in the log and the metrics.
type verdict struct {
	status       int
	result, text string
}

var tooLarge = verdict{http.StatusRequestEntityTooLarge, "too_large", "The body is over 25 MB."}

func (s *service) webhook(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	v := s.receive(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(v.status)
	fmt.Fprintln(w, v.text)
	s.metrics.deliveries.WithLabelValues(v.result).Inc()
	s.metrics.answering.Observe(time.Since(start).Seconds())
	level := slog.LevelInfo
	if v.status >= http.StatusBadRequest {
		level = slog.LevelWarn
	}
	s.Log.Log(r.Context(), level, "delivery", "id", text.Line(r.Header.Get("X-GitHub-Delivery"), 64), "result", v.result, "answer", v.text)
}

func (s *service) receive(w http.ResponseWriter, r *http.Request) verdict {
	switch {
	case s.Secret == "":
		return verdict{http.StatusNotFound, "refused", "Webhooks are off: set PULLWRIGHT_WEBHOOK_SECRET to turn them on."}
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return verdict{http.StatusMethodNotAllowed, "refused", "A webhook is a POST."}
	case r.ContentLength > maxBody:
		return tooLarge
	}
	var body bytes.Buffer
	source := http.MaxBytesReader(w, r.Body, maxBody)
	_, err := body.ReadFrom(io.LimitReader(source, largeBody))
	if err == nil && body.Len() == largeBody {
		select {
		case s.large <- struct{}{}:
			defer func() { <-s.large }()
			_, err = body.ReadFrom(source)
		case <-time.After(readTimeout):
			return verdict{http.StatusServiceUnavailable, "refused", "Too many large deliveries at once: send it again."}
		}
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return verdict{http.StatusRequestTimeout, "timeout", "The body came too slowly."}
	} else if err != nil {
		return verdict{http.StatusBadRequest, "unreadable", "The body broke off."}
	}
	payload := unwrap(body.Bytes())
	if !s.signed(r.Header, body.Bytes()) && (len(payload) == body.Len() || !s.signed(r.Header, payload)) { // Gitea signs what is inside a form
		return verdict{http.StatusUnauthorized, "bad_signature", "The signature is missing or wrong: give the webhook the secret in PULLWRIGHT_WEBHOOK_SECRET."}
	}
	return s.accept(r, payload)
}

// unwrap takes the JSON out of a form, which is GitHub's default content type.
func unwrap(body []byte) []byte {
	if encoded, isForm := bytes.CutPrefix(body, []byte("payload=")); isForm {
		if payload, err := url.QueryUnescape(string(encoded)); err == nil {
			return []byte(payload)
		}
	}
	return body
}

func (s *service) signed(header http.Header, body []byte) bool {
	given, err := hex.DecodeString(cmp.Or(strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256="), header.Get("X-Gitea-Signature"), header.Get("X-Forgejo-Signature")))
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write(body)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

// accept knows a repeat by its payload. The delivery's id is not signed, and Gitea gives a redelivery a new one.
func (s *service) accept(r *http.Request, payload []byte) verdict {
	e, err := s.ReadEvent(r.Header, payload)
	if err != nil {
		return verdict{http.StatusBadRequest, "unreadable", text.Line(err.Error(), 300)}
	}
	repo := strings.ToLower(e.Repo.FullName)
	about := text.Line(fmt.Sprintf("%s of %s", e.Name, repo), 200)
	if !s.matters(e) {
		return verdict{http.StatusOK, "ignored", "Nothing to do for " + about + "."}
	}
	if _, allowed := s.Repos[repo]; !allowed {
		return verdict{http.StatusOK, "not_allowed", "Ignored " + about + ": the repository is not named in --allow."}
	}
	if len(e.Issue.Title)+len(e.Issue.Body)+len(e.Comment.Body)+len(e.Pull.Body)+len(e.Review.Body)+len(e.ReviewComment.Body) > maxText {
		return verdict{http.StatusRequestEntityTooLarge, "too_large", "The texts of " + about + " are over the limit of 2 MiB."}
	}
	switch isNew, err := s.enqueue(r.Context(), fmt.Sprintf("%s %x", e.Kind, sha256.Sum256(payload)), repo, e); {
	case err != nil:
		s.Log.Error("cannot store a delivery", "error", err)
		return verdict{http.StatusServiceUnavailable, "not_stored", "The event could not be stored: send it again."}
	case !isNew:
		return verdict{http.StatusOK, "repeated", "This " + about + " has come before."}
	}
	return verdict{http.StatusAccepted, "queued", "Queued " + about + "."}
}

// matters spares the handler the events that it would find nothing in.
func (s *service) matters(e forge.Event) bool {
	switch e.Kind {
	case forge.OtherEvent, forge.Dispatched:
		return false
	case forge.IssueLabeled: // Gitea does not say which label
		return strings.EqualFold(e.Label, s.Label) || e.Label == "" && s.labelled(e.Issue)
	case forge.CommentCreated:
		return !post.Marked(e.Comment.Body)
	case forge.CICompleted:
		return e.Run.State == forge.CIFailed && !e.Run.Fork
	}
	return true
}
