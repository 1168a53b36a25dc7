package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/proc"
)

func TestEnvironmentIsAllowlisted(t *testing.T) {
	t.Setenv("CLOUD_SECRET", "s3cret")
	t.Setenv("DATABASE_URL", "db")
	t.Setenv("GITHUB_TOKEN", "ours")
	eachVariant(t, Policy{Env: []string{"DATABASE_URL"}}, func(t trial) {
		t.denies(shell(`env | grep s3cret`))
		t.denies(shell(`test "$HOME" = "$1"`, os.Getenv("HOME")))
		t.allows(shell(`test "$DATABASE_URL" = db && touch "$HOME/a" "$TMPDIR/b"`))
		if got := t.allows(Command{Args: sh(`echo "$DATABASE_URL"`), Env: []string{"DATABASE_URL=other"}}); got != "other" {
			t.Errorf("the command's own value lost to %q", got)
		}
		if got := t.run(t.off, shell(`printf %s "$GITHUB_TOKEN"`)).Stdout; got != "" {
			t.Errorf("with the sandbox off, Pullwright's token was passed: %q", got)
		}
	})
}

func TestWritesStayInside(t *testing.T) {
	granted := t.TempDir()
	eachVariant(t, Policy{ReadOnly: []string{granted}}, func(t trial) {
		t.allows(shell(`mkdir a b && echo 1 > a/f && ln a/f b/g && chmod +x b/g && cp -p b/g "$1" && echo > /dev/null && echo > /dev/stdout`, t.on.policy.Cache))
		for _, folder := range []string{granted, t.TempDir()} {
			for _, script := range []string{`echo x >> "$1"`, `truncate -c -s 0 "$1" && test -e "$1"`, `chmod 666 "$1"`, `rm "$1"`, `mv "$1" .`, `ln -f "$1" link && echo x >> link`} {
				t.denies(shell(script, write(t.T, folder, "file", "text")))
			}
		}
		t.denies(shell(`mkdir "$1/$2"`, granted, t.variant))
	})
}

func TestOtherFilesCannotBeRead(t *testing.T) {
	home, granted := fakeHome(t), t.TempDir()
	repo := filepath.Join(granted, "repo")
	secrets := []string{
		write(t, home, ".ssh/id", "key"), write(t, t.TempDir(), "note", "text"),
		write(t, repo, ".git/config", "token"), write(t, repo, ".env", "token"),
	}
	module, data := write(t, repo, "node_modules/a.js", "1"), write(t, granted, "data", "2")
	eachVariant(t, Policy{ReadOnly: []string{granted}, Hidden: []string{repo}}, func(t trial) {
		for _, secret := range secrets {
			t.denies(shell(`cat "$1"`, secret))
			t.denies(shell(`ln -sf "$1" link && cat link`, secret))
		}
		t.denies(shell(`ls -A "$1" | grep ssh`, home))
		t.allows(shell(`cat "$1"`, data))
		t.allows(Command{Args: []string{"cat", module}, ReadOnly: []string{filepath.Dir(module)}})
		t.denies(shell(`cat "$1"`, module)) // that grant was for one command
	})
}

func TestLinksThatACommandLeftOpenNothing(t *testing.T) {
	tools := t.TempDir()
	secret := write(t, tools, "bin/secret", "text")
	eachVariant(t, Policy{}, func(t trial) {
		t.allows(shell(`ln -s "$1/bin" deps && mkdir bin && ln -s "$1/bin/secret" bin/tool`, tools))
		scratch := t.on.policy.Scratch
		t.denies(Command{
			Args: []string{"cat", secret}, ReadOnly: []string{scratch + "/deps"},
			Env: []string{"PATH=" + scratch + "/bin:" + scratch + "/deps:" + os.Getenv("PATH")},
		})
	})
}

func TestCacheLinksAreNotFollowedOut(t *testing.T) {
	write(t, fakeHome(t), ".cargo/config.toml", "[registries.a]\nindex = 'sparse+https://example.test/'\n")
	cache, outside := t.TempDir(), t.TempDir()
	link(t, outside, filepath.Join(cache, "cargo"))
	if b, err := New(Policy{Scratch: t.TempDir(), Cache: cache}); err == nil {
		b.Close()
	}
	if written := glob(outside, "*"); len(written) > 0 {
		t.Errorf("wrote %v through a link in the cache", written)
	}
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	stop, err := proc.Start(proc.Cmd{Args: sh(`echo $$ > "$1"; exec sleep 300`, pidFile), Env: []string{"MARK=s3cret", "PATH=" + os.Getenv("PATH")}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	eventually(t, "the other process runs", func() bool { return len(contents(pidFile)) > 0 })
	pid := strings.TrimSpace(string(contents(pidFile)))
	eachVariant(t, Policy{}, func(t trial) {
		t.denies(shell(`grep -q s3cret "$1"`, fmt.Sprintf("/proc/%s/environ", pid)))
		t.denies(shell(`kill -0 "$1"`, pid))
		t.allows(shell(`sleep 300 & kill $! && cat /proc/self/status`))
	})
}

func TestToolchainsUnderHomeWorkWithoutOpeningIt(t *testing.T) {
	home := fakeHome(t)
	for _, prefix := range []string{".nvm/versions/node/v22", "conda", "elsewhere/tool"} {
		write(t, home, prefix+"/lib/node_modules/data", "ok")
		write(t, home, prefix+"/bin/"+filepath.Base(prefix), "#!/bin/sh\ncat '"+home+"/"+prefix+"/lib/node_modules/data'\n")
	}
	write(t, home, "bin/mine", "#!/bin/sh\necho ok\n")
	write(t, home, ".pyenv/shims/shim", "#!/bin/sh\ncat \"$PYENV_ROOT/version\"\n")
	write(t, home, ".pyenv/version", "ok")
	write(t, home, "lib/python3.12/mark", "")
	site := write(t, home, ".local/lib/python3.12/site-packages/m.py", "ok")
	link(t, "../../elsewhere/tool/bin/tool", filepath.Join(home, ".local/bin/linked"))
	link(t, filepath.Join(home, ".nvm/versions/node/v22"), filepath.Join(home, "current"))
	write(t, home, "project/bin/script", "")
	var secrets []string
	for _, name := range []string{
		"notes", ".npmrc", ".local/share/keyrings/login", "conda/.condarc", "project/lib/main.rb", "bin/.git/config",
		".cargo/credentials.toml", ".m2/settings.xml", ".nvm/versions/node/v22/etc/npmrc",
	} {
		secrets = append(secrets, write(t, home, name, "s3cret"))
	}
	write(t, home, ".cargo/bin/rustup", "")
	downloads := []string{write(t, home, ".cargo/registry/cache/r/a.crate", "ok"), write(t, home, ".m2/repository/g/a.jar", "ok"), site}
	path := os.Getenv("PATH")
	for _, folder := range []string{"", "bin", ".local/bin", "current/bin", "conda/bin", ".pyenv/shims", "project/bin", ".cargo/bin"} {
		path = filepath.Join(home, folder) + ":" + path
	}
	t.Setenv("PATH", path)
	eachVariant(t, Policy{}, func(t trial) {
		for _, program := range []string{"mine", "v22", "conda", "linked", "shim"} {
			if got := t.allows(Command{Args: []string{program}}); got != "ok" {
				t.Errorf("%s printed %q", program, got)
			}
		}
		for _, secret := range secrets {
			t.denies(shell(`grep s3cret "$1"`, secret))
		}
		for _, download := range downloads {
			t.allows(shell(`cat "$1"`, download))
			t.denies(shell(`echo >> "$1"`, download))
		}
	})
}

func TestDeniedNamesTheGrant(t *testing.T) {
	t.Setenv("API_KEY", "s3cret")
	file, server := write(t, t.TempDir(), "fixture.json", "{}"), serve(t, "tcp", "127.0.0.1:0")
	eachVariant(t, Policy{}, func(t trial) {
		for want, c := range map[string]Command{
			"--allow-read " + file:      {Args: []string{"cat", file}},
			"--allow-env API_KEY":       shell(`: "${API_KEY?}"; exit 0`),
			"--allow-service " + server: probe("dial", "tcp", server),
		} {
			output := t.denies(c)
			if got := t.on.Denied(output + output); len(got) != 1 || !strings.Contains(got[0], want) {
				t.Errorf("Denied(%q) = %q, want one line with %q", output, got, want)
			}
		}
		own := "cat: /no/such/file: No such file or directory\nKeyError: 'NEVER_SET_ANYWHERE'\nFAIL: got 3, want 4\n"
		if got := t.on.Denied(own); got != nil {
			t.Errorf("blamed the sandbox for the command's own faults: %q", got)
		}
	})
}
