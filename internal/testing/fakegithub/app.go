package fakegithub

import (
	"crypto/rsa"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// AppTokenPrefix starts each token that the App is given. Like Token, they write as Bot.
const AppTokenPrefix = "ghs_fakeAppToken"

const installationID = 77

// App is a GitHub App that is installed on the repository.
type App struct {
	ID  int64
	Key *rsa.PublicKey
	// Life is how long its tokens say that they last.
	Life time.Duration
}

// RevokeAppTokens makes the tokens that were given so far fail, as their hour's end would.
func (s *Server) RevokeAppTokens() {
	defer s.lock()()
	s.revoked = s.appTokens
}

func (s *Server) isAppToken(token string) bool {
	number, ok := strings.CutPrefix(token, AppTokenPrefix)
	n, _ := strconv.Atoi(number)
	return ok && n > s.revoked && n <= s.appTokens
}

// asApp serves a route that takes the App's own signature. Its answers have only the fields that are read.
func (s *Server) asApp(handle func(*http.Request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		a, app := refusal(http.StatusUnauthorized, "A JSON web token could not be decoded"), s.settings.App
		var claims jwt.RegisteredClaims
		if app != nil {
			_, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), &claims,
				func(*jwt.Token) (any, error) { return app.Key, nil }, jwt.WithValidMethods([]string{"RS256"}))
			if err == nil && claims.Issuer == fmt.Sprint(app.ID) {
				a = handle(r)
			}
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(a.status)
		_, _ = w.Write(s.encode(a.body))
	}
}

func (s *Server) getInstallation(r *http.Request) answer {
	if !strings.EqualFold(r.PathValue("owner")+"/"+r.PathValue("repo"), s.Repo) {
		return notFound
	}
	return answer{http.StatusOK, object{"id": installationID}}
}

func (s *Server) postAppToken(*http.Request) answer {
	s.appTokens++
	return answer{http.StatusCreated, object{"token": fmt.Sprint(AppTokenPrefix, s.appTokens), "expires_at": time.Now().Add(s.settings.App.Life)}}
}
