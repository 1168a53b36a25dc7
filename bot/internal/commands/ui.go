package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/web"
	"github.com/pullwright/pullwright/internal/model"
)

// UI serves the repository's web page on the address listen, until ctx ends. Once it listens, it calls ready with the
// link to open. That holds the token, unless the user has set one.
func UI(ctx context.Context, opts Options, listen string, ready func(link string)) error {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return err
	}
	folder := cmp.Or(repo.Root(), repo.GitDir())
	repo.Close()
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err == nil && listen == "" { // that would be every interface
		err = errors.New("it is empty")
	}
	if err != nil {
		return usageError{fmt.Errorf("--listen takes HOST:PORT, such as 127.0.0.1:8000: %w", err)}
	}
	access, fragment, err := uiAccess(address.IP)
	if err != nil {
		return err
	}
	access.Repos = func() map[string]string { return map[string]string{filepath.Base(folder): folder} }
	access.RepoFlag, access.CheckModels = opts.Repo, checkModels(opts)
	if site, err := chooseSite(opts); err == nil { // with wrong settings there are no links, and the commands say why
		access.Link = site.link
	}
	handler, err := web.New(access)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen, where port 0 takes any that is free", err)
	}
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	host := "localhost"
	if address.IP != nil && !address.IP.IsUnspecified() {
		host = address.IP.String()
	}
	ready("http://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) + "/" + fragment)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// checkModels returns a check that the model servers of the user's own settings answer.
func checkModels(opts Options) func(context.Context) error {
	return func(ctx context.Context) error {
		s, err := (&localState{}).settings(nil, opts.Set)
		if err != nil {
			return err
		}
		servers, err := model.New(s)
		if err != nil {
			return err
		}
		if servers.Ollama != nil {
			_, err = servers.Ollama.Version(ctx)
		}
		for _, name := range s.AllModels() {
			if err == nil && strings.HasPrefix(name, model.OpenAIPrefix) {
				_, err = servers.Describe(ctx, name)
			}
		}
		return err
	}
}

// uiAccess decides who may read a page that listens on ip, and what its link must carry. It needs a token on
// loopback too, which every account on the machine can reach.
func uiAccess(ip net.IP) (access web.Options, fragment string, err error) {
	token, made, err := web.Token()
	if err != nil {
		return access, "", err
	}
	if made {
		fragment = "#token=" + token
	}
	return web.Options{Token: token, AnyHost: !ip.IsLoopback()}, fragment, nil
}
