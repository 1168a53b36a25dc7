package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/pullwright/pullwright/bot/internal/page"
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
	handler, err := page.New(access)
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

// uiAccess decides who may read a page that listens on ip, and what its link must carry. It needs a token on
// loopback too, which every account on the machine can reach.
func uiAccess(ip net.IP) (access page.Options, fragment string, err error) {
	token, made, err := page.Token()
	if err != nil {
		return access, "", err
	}
	if made {
		fragment = "#token=" + token
	}
	return page.Options{Token: token, AnyHost: !ip.IsLoopback()}, fragment, nil
}
