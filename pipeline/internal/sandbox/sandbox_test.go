//go:build linux || darwin

package sandbox

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// write makes an executable file, and returns its path.
func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path)); err != nil {
		t.Fatal(err)
	}
}

// fakeHome gives the user an empty home, and drops the variables that lead to the real one.
func fakeHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"PYENV_ROOT", "NVM_DIR", "PYTHONUSERBASE", "CARGO_HOME", "XDG_CONFIG_HOME", "GOENV"} {
		t.Setenv(name, "")
	}
	return home
}

func TestBadPolicies(t *testing.T) {
	scratch := t.TempDir()
	for want, p := range map[string]Policy{
		"scratch folder": {Scratch: filepath.Join(scratch, "missing")},
		"cache folder":   {Scratch: scratch, Cache: "relative"},
		"negative":       {Scratch: scratch, MemoryMB: -1},
		"names alone":    {Scratch: scratch, Env: []string{"TOKEN=s3cret"}},
		"host:port":      {Scratch: scratch, Services: []string{"5432"}},
		"localhost:0":    {Scratch: scratch, Services: []string{"localhost:0"}},
		"whole disk":     {Scratch: scratch, ReadOnly: []string{"/"}},
		"empty path":     {Scratch: scratch, ReadOnly: []string{""}},
	} {
		if _, err := New(p); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("New(%+v) = %v, want an error about %q", p, err, want)
		}
	}
}

func TestProgramsComeFromTheCommandsPath(t *testing.T) {
	for _, off := range []bool{false, true} {
		scratch, tools := t.TempDir(), t.TempDir()
		write(t, tools, "only-here", "#!/bin/sh\necho found\n")
		write(t, scratch, "local", "#!/bin/sh\necho found\n")
		b, err := New(Policy{Scratch: scratch, Off: off})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := b.Run(t.Context(), Command{Args: []string{"only-here"}}); !errors.Is(err, ErrNotFound) {
			t.Errorf("off %v: got %v, want ErrNotFound", off, err)
		}
		for _, program := range []string{"only-here", "./local"} {
			if got, err := b.Run(t.Context(), Command{Args: []string{program}, Env: []string{"PATH=" + tools}}); err != nil || got.Stdout != "found\n" {
				t.Errorf("off %v: %s gave %+v, %v", off, program, got, err)
			}
		}
		if err := b.Close(); err != nil || len(glob(b.temp, "*")) > 0 {
			t.Errorf("Close left %s: %v", b.temp, err)
		}
	}
}

func TestStatusNamesNothingLocal(t *testing.T) {
	t.Setenv("PRIVATE_NAME", "private-value")
	p := Policy{Scratch: t.TempDir(), ReadOnly: []string{"~/private"}, Env: []string{"PRIVATE_NAME"}, Services: []string{"private.test:1"}}
	for _, p.Off = range []bool{false, true} {
		b, err := New(p)
		if err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		s := b.Status()
		if text, _ := json.Marshal(s); strings.Contains(strings.ToLower(string(text)), "private") || strings.Contains(string(text), p.Scratch) {
			t.Errorf("the status gives something away: %s", text)
		}
		if p.Off && (!slices.Equal(s.Gaps, []string{"files", "network", "sockets"}) || s.Fix == "") {
			t.Errorf("with the sandbox off: %+v", s)
		}
	}
}

func TestWithoutCredentials(t *testing.T) {
	for in, want := range map[string]string{
		"https://me:pw@pypi.test/simple https://b.test/?token=x": "https://pypi.test/simple https://b.test/",
		"https://tok@go.test,https://b.test|direct":              "https://go.test,https://b.test|direct",
		"me:p@ss@proxy.test:3128":                                "proxy.test:3128",
		"http://me:p/w#@proxy.test":                              "http://proxy.test",
		"http://me:12/3@proxy.test":                              "http://proxy.test",
		"http://me:a,b@proxy.test":                               "http://proxy.test",
		"sparse+https://me:pw@crates.test/":                      "sparse+https://crates.test/",
		"https://npm.test:4873/@scope/":                          "https://npm.test:4873/@scope/",
		"localhost,.corp.test":                                   "localhost,.corp.test",
	} {
		if got := withoutCredentials(in); got != want {
			t.Errorf("withoutCredentials(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestSetupGetsIndexesButNoCredentials(t *testing.T) {
	home := fakeHome(t)
	write(t, home, ".npmrc", "registry=https://npm.test/\n//npm.test/:_authToken=s3cret\n")
	write(t, home, ".config/pip/pip.conf", "[global]\nindex-url = https://me:s3cret@pypi.test/simple\n")
	write(t, home, ".config/mise/config.toml", "[tools]\nnode = 'v.test'\n[env]\nKEY = 's3cret'\n")
	write(t, home, ".cargo/config.toml", "[registries.corp]\nindex = 'sparse+https://crates.test/'\ntoken = 's3cret'\n")
	write(t, home, ".m2/settings.xml", `<settings><servers><server><password>s3cret</password></server></servers>
		<mirrors><mirror><id>m</id><url>https://maven.test/</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`)
	t.Setenv("PIP_INDEX_URL", "")
	os.Unsetenv("PIP_INDEX_URL")
	t.Setenv("https_proxy", "http://me:s3cret@proxy.test:3128")
	t.Setenv("GOPROXY", "https://s3cret@go.test")
	t.Setenv("SSL_CERT_FILE", write(t, home, "ca.pem", "ca.test"))
	b, err := New(Policy{Scratch: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	got, err := b.Run(t.Context(), Command{Network: true, Args: []string{"sh", "-c",
		`env; cat ~/.npmrc ~/.m2/settings.xml ~/.config/mise/config.toml "$CARGO_HOME/config.toml" "$SSL_CERT_FILE"`}})
	if err != nil || got.ExitCode != 0 || strings.Contains(got.Stdout, "s3cret") {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, name := range []string{"npm", "pypi", "v", "crates", "maven", "proxy", "go", "ca"} {
		if !strings.Contains(got.Stdout, name+".test") {
			t.Errorf("no %s.test in\n%s", name, got.Stdout)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	const hostile = `/Users/a/") (allow default) ("`
	j := job{
		Args:     []string{"/bin/echo", "-n"},
		Rules:    []rule{{"/etc", readable}, {"/etc/secret", hidden}, {hostile, writable}},
		Services: resolveServices(t.Context(), []string{"localhost:5432", "192.0.2.7:6379"}, false),
	}
	args := seatbeltArguments(j, listeningPorts(`Active Internet connections (including servers)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
tcp4       0      0  192.0.2.1.50000        192.0.2.2.443          ESTABLISHED
`))
	profile := args[slices.Index(args, "-p")+1]
	if !slices.Contains(args, "P2="+hostile) || !slices.Equal(args[len(args)-3:], []string{"--", "/bin/echo", "-n"}) {
		t.Errorf("arguments: %q", args)
	}
	rest, found := profile, false
	for _, want := range []string{ // in this order, since the last match wins
		"(deny default)", `file-map-executable (subpath (param "P0"))`, `file-write* (subpath (param "P1"))`,
		`network-outbound (subpath (param "P2"))`, `(allow network-outbound (remote ip "localhost:*"))`,
		`(deny network-outbound (remote ip "localhost:5432"))`, `(deny network-outbound (remote ip "localhost:8080"))`,
		`(allow network-outbound (remote ip "localhost:5432"))`, `(allow network-outbound (remote ip "*:6379"))`,
	} {
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %s, or too early, in\n%s", want, profile)
		}
	}
	for _, unwanted := range []string{"allow default", `"*:*"`, "50000", "mDNSResponder"} {
		if strings.Contains(profile, unwanted) {
			t.Errorf("%s in\n%s", unwanted, profile)
		}
	}
	if strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("unbalanced:\n%s", profile)
	}
	j.Network = true
	if setup := strings.Join(seatbeltArguments(j, nil), " "); !strings.Contains(setup, `(remote ip "*:*")`) {
		t.Errorf("setup has no network: %s", setup)
	}
}

func TestSystemWithoutASandbox(t *testing.T) {
	t.Setenv("CLOUD_SECRET", "s3cret")
	t.Setenv("GRANTED", "yes")
	b, err := newBox(Policy{Scratch: t.TempDir(), Env: []string{"GRANTED"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	got, err := b.Run(t.Context(), Command{Args: []string{"sh", "-c", `echo "$CLOUD_SECRET$GRANTED"`}})
	if s := b.Status(); err != nil || got.Stdout != "yes\n" || s.Mechanism != "none" || len(s.Gaps) != 3 {
		t.Errorf("got %+v, %v under %+v", got, err, s)
	}
}
