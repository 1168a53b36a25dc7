package github

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func (s *scene) lastStatus() int {
	requests := s.hub.Requests()
	return requests[len(requests)-1].Status
}

func TestUpdatedAsksConditionally(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	numbers := func(since time.Time) []int {
		return each(must(s.Updated(t.Context(), since)), func(issue forge.Issue) int { return issue.Number })
	}
	s.openPull(t)
	since := s.hub.Issue(2).Updated
	same(t, []any{numbers(since), s.lastStatus()}, []int{2}, http.StatusOK)
	same(t, []any{numbers(since), s.lastStatus()}, []int{2}, http.StatusNotModified)
	s.hub.Close(maintainer, 1)
	same(t, []any{numbers(since), numbers(time.Time{})}, []int{1, 2}, []int{2})
}

func TestAListThatOutgrowsItsPageIsReadWhole(t *testing.T) {
	s := newScene(t, fakegithub.Options{})
	for range pageSize {
		s.hub.Comment("ann", 1, "Hi")
	}
	equal(t, len(must(s.Comments(t.Context(), 1))), pageSize)
	s.hub.Comment(maintainer, 1, "/pullwright stop")
	equal(t, len(must(s.Comments(t.Context(), 1))), pageSize+1)
}

func TestAppTokens(t *testing.T) {
	key := must(rsa.GenerateKey(rand.Reader, 1024))
	file := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	hub := fakegithub.New(t, fakegithub.Options{Enterprise: true, Settings: fakegithub.Settings{App: &fakegithub.App{ID: 5, Key: &key.PublicKey, Life: time.Hour}}})
	read := func(id int64, repo string) error {
		o := Options{Repo: repo, ServerURL: hub.URL}
		o.Renew = must(NewApp(id, file, o)).Token
		client := must(New(o))
		return errors.Join(errOf(client.Repository(t.Context())), errOf(client.Repository(t.Context())))
	}
	equal(t, read(5, hub.Repo), nil)
	requests := hub.Requests()
	same(t, []any{len(requests), requests[1].Body}, 4, `{"repositories":["demo"]}`+"\n")
	wantKind(t, read(6, hub.Repo), forge.ErrBadToken, "check that the key is this App's")
	wantKind(t, read(5, "octo/other"), forge.ErrBadToken, "install the App on octo/other")
	wantKind(t, errOf(NewApp(5, []byte("key"), Options{Repo: hub.Repo, ServerURL: hub.URL})), nil, "PEM")
}

func TestARenewedTokenStaysOutOfErrors(t *testing.T) {
	hub, token := fakegithub.New(t, fakegithub.Options{}), fakegithub.TokenOf("ann")
	client := must(New(Options{Repo: hub.Repo, APIURL: hub.APIURL, Renew: func(context.Context) (string, error) { return token, nil }}))
	hub.Inject(fakegithub.Fault{Match: "GET", Status: http.StatusBadRequest, Body: `{"message":"refused Bearer ` + token + `"}`})
	wantKind(t, errOf(client.Repository(t.Context())), nil, "(refused Bearer ***)")
}
