//go:build unix

package gitops

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

// useSSHConfig makes ssh read config instead of the developer's files, which it finds without HOME.
func useSSHConfig(t *testing.T, config string) {
	program, err := exec.LookPath("ssh")
	if err != nil {
		t.Skip("ssh is not installed")
	}
	dir := tempDir(t)
	put(t, dir, files{"config": config})
	ok(t, os.WriteFile(filepath.Join(dir, "ssh"), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' -F '%s/config' \"$@\"\n", program, dir), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestFindRemote(t *testing.T) {
	useSSHConfig(t, "Host work\nHostName hub.test\n")
	const https, scp = "https://hub.test/octo/demo.git", "git@hub.test:octo/demo.git"
	for _, c := range []struct{ name, config, fetch, push string }{
		{"https", "[remote \"origin\"]\nurl = https://HUB.test/Octo/demo/", "https://HUB.test/Octo/demo/", ""},
		{"old token", "[remote \"origin\"]\nurl = https://x:old@hub.test/octo/demo.git", https, ""},
		{"ssh", "[remote \"origin\"]\nurl = " + scp, scp, ""},
		{"port 443", "[remote \"origin\"]\nurl = ssh://git@ssh.hub.test:443/octo/demo", "ssh://git@ssh.hub.test:443/octo/demo", ""},
		{"alias", "[remote \"origin\"]\nurl = work:octo/demo", "work:octo/demo", ""},
		{"insteadOf", "[remote \"origin\"]\nurl = hub:octo/demo\n[url \"https://hub.test/\"]\ninsteadOf = hub:", "hub:octo/demo", ""},
		{"pushurl", "[remote \"origin\"]\nurl = " + https + "\npushurl = " + scp, https, scp},
		{"pushurl of a fork", "[remote \"origin\"]\nurl = " + https + "\npushurl = git@hub.test:me/demo", https, ""},
		{"upstream", "[remote \"origin\"]\nurl = git@hub.test:me/demo\n[remote \"up.stream\"]\nurl = " + scp, scp, ""},
		{"mirror", "[remote \"origin\"]\nurl = git@lab.test:octo/demo.git", "", ""},
		{"longer name", "[remote \"origin\"]\nurl = https://hub.test/octo/demo2", "", ""},
		{"none", "", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := must(Init(tempDir(t)))
			defer r.Close()
			put(t, r.GitDir(), files{"config": c.config + "\n"})
			remote, err := r.FindRemote(t.Context(), https, "secret") // this connects to nothing
			if c.fetch == "" {
				wantKind(t, err, fs.ErrNotExist, "git remote add")
				return
			}
			ok(t, err)
			if c.push == "" {
				c.push = c.fetch
			}
			equal(t, [2]string{remote.fetch.url, remote.push.url}, [2]string{c.fetch, c.push})
			equal(t, strings.ToLower(remote.fetch.origin)+" "+remote.fetch.password, "https://hub.test secret")
			if names := must(r.RemoteRepos(t.Context())); !strings.Contains(strings.ToLower(fmt.Sprint(names)), "hub.test/octo/demo") {
				t.Errorf("the remotes lead to %q", names)
			}
		})
	}
}

func TestSSH(t *testing.T) {
	hub, r, _ := onRunner(t)
	_, key, err := ed25519.GenerateKey(nil)
	ok(t, err)
	signer := must(ssh.NewSignerFromKey(key))
	address := serveSSH(t, hub, signer)
	dir := tempDir(t)
	ok(t, os.WriteFile(filepath.Join(dir, "key"), pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, ""))), 0o600))
	useSSHConfig(t, fmt.Sprintf("Host work\nHostName 127.0.0.1\nPort %d\nIdentitiesOnly yes\nIdentityAgent none\nIdentityFile %s/key\nUserKnownHostsFile %[2]s/hosts\n", address.Port, dir))
	t.Setenv("SSH_ASKPASS_REQUIRE", "never")
	runGit(t, r.Root(), "remote", "set-url", "origin", "git@work:octo/demo.git")
	remote := must(r.FindRemote(t.Context(), hub.CloneURL, fakegithub.Token))
	wantKind(t, errOf(remote.Refs(t.Context())), ErrDenied, "accept the host's key")

	put(t, dir, files{"hosts": knownhosts.Line([]string{address.String()}, signer.PublicKey()) + "\n"})
	base, _ := head(t, r)
	work := commitOn(r, base, files{"b": "1"})
	ok(t, remote.Push(t.Context(), topic, "", work))
	theirs := hub.Push("ann", "pullwright/issue-1", "Mine", files{"c": "1"}).Commit
	equal(t, must(remote.Fetch(t.Context(), topic))[topic], theirs)
	equal(t, must(r.IsAncestor(work, theirs)), true)
	equal(t, len(hub.Requests()), 0)

	ok(t, os.Remove(filepath.Join(dir, "key")))
	wantKind(t, errOf(remote.Refs(t.Context())), ErrDenied, "ssh-add")
}

// serveSSH serves the fake's repository on loopback. One key is both the host's and the user's.
func serveSSH(t *testing.T, hub *fakegithub.Server, key ssh.Signer) *net.TCPAddr {
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), key.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(key)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if _, channels, requests, err := ssh.NewServerConn(conn, config); err == nil {
				go ssh.DiscardRequests(requests)
				for channel := range channels {
					serveGitSession(channel, hub.GitDir)
				}
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

func serveGitSession(offer ssh.NewChannel, gitDir string) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	for request := range requests {
		if _ = request.Reply(request.Type == "exec", nil); request.Type != "exec" {
			continue
		}
		service := "upload-pack"
		if bytes.Contains(request.Payload, []byte("receive-pack")) {
			service = "receive-pack"
		}
		cmd := exec.Command("git", service, gitDir)
		cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
		stdin := must(cmd.StdinPipe())
		go func() {
			_, _ = io.Copy(stdin, channel)
			stdin.Close()
		}()
		_ = cmd.Run()
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Code uint32 }{uint32(cmd.ProcessState.ExitCode())}))
		return
	}
}
