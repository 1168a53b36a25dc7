package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/proc"
)

type files map[string]string

// need skips unless the command works outside the sandbox.
func need(t *testing.T, args ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("real toolchains are slow")
	}
	if result, err := proc.Run(t.Context(), proc.Cmd{Args: args, Dir: t.TempDir()}); err != nil || result.ExitCode != 0 {
		t.Skipf("needs %q", args)
	}
}

// project puts files into the best sandbox that this machine has.
func project(t *testing.T, tree files) trial {
	scratch := t.TempDir()
	for name, text := range tree {
		write(t, scratch, name, text)
	}
	return trial{T: t, on: open(t, Policy{Scratch: scratch, Cache: t.TempDir()}, candidates())}
}

func (t trial) prints(want, script string) {
	t.Helper()
	if got := t.allows(shell(script)); !strings.Contains(got, want) {
		t.Errorf("%s printed no %q:\n%s", script, want, got)
	}
}

func TestRealToolchains(t *testing.T) {
	for name, c := range map[string]struct {
		need, script, want string
		tree               files
	}{
		"git":   {"git --version", "git init -q . && git add . && git status --short", "A  a", files{"a": ""}},
		"make":  {"make -v && cc -v", "make", "built", files{"Makefile": "all: m\n\t./m\n", "m.c": "#include <stdio.h>\nint main(){puts(\"built\");}\n"}},
		"maven": {"mvn -v", "mvn -o -v", "Apache Maven", nil},
		"java": {"javac -version", "java M.java", "made", files{"M.java": `class M { public static void main(String[] a) throws Exception {
			java.io.File.createTempFile("abc", null);
			var s = new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress());
			new java.net.Socket(s.getInetAddress(), s.getLocalPort());
			System.out.println("made"); } }`}},
		"pytest": {"python3 -m pytest --version", "python3 -m pytest -q", "1 passed", files{"test_a.py": `import socket
def test_server(tmp_path):
    (tmp_path / "f").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
`}},
		"pip": {"python3 -m pip -V", "python3 -m zipfile -c m-1-py3-none-any.whl m.py m-1.dist-info && " +
			"python3 -m pip install -q --no-index --target deps m-1-py3-none-any.whl && python3 deps/m.py", "installed", files{
			"m.py": "print('installed')\n", "m-1.dist-info/RECORD": "",
			"m-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: m\nVersion: 1\n",
			"m-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
		}},
		"npm": {"npm -v", "npm test", "served", files{
			"package.json": `{"scripts": {"test": "node a.js"}}`,
			"a.js": `const http = require("http"), s = http.createServer((q, r) => r.end("served")).listen(0, "127.0.0.1", () =>
				http.get({host: "127.0.0.1", port: s.address().port, agent: false}, r => { r.pipe(process.stdout); s.close() }))`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, sh(c.need)...)
			project(t, c.tree).prints(c.want, c.script)
		})
	}
}

func registry(t *testing.T, tree files) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, ok := tree[r.URL.Path[1:]]; ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (t trial) setup(script string) {
	t.Helper()
	t.allows(Command{Args: sh(script), Network: true})
}

func goModule(t *testing.T, name string) files {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	source, err := w.Create("example.test/" + name + "@v1.0.0/a.go")
	if err == nil {
		_, err = fmt.Fprintf(source, "package %s\nconst N = 1\n", name)
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	at := "example.test/" + name + "/@v/v1.0.0"
	return files{at + ".zip": archive.String(), at + ".mod": "module example.test/" + name + "\n", at + ".info": `{"Version":"v1.0.0"}`}
}

func TestGoFindsTheUsersModulesAndSetups(t *testing.T) {
	need(t, "go", "version")
	modules := t.TempDir()
	for name, text := range goModule(t, "had") {
		write(t, modules, "cache/download/"+name, text)
	}
	t.Setenv("GOMODCACHE", modules)
	t.Setenv("GOPROXY", registry(t, goModule(t, "fetched")))
	t.Setenv("GOSUMDB", "off")
	p := project(t, files{
		"go.mod":    "module m\ngo 1.21\nrequire (\nexample.test/had v1.0.0\nexample.test/fetched v1.0.0\n)\n",
		"m_test.go": "package m\nimport (\"testing\"; \"example.test/had\"; \"example.test/fetched\")\nfunc TestSum(t *testing.T) { t.Log(\"sum\", had.N+fetched.N) }\n",
	})
	missing := p.run(p.on, shell("go mod download example.test/fetched"))
	if denied := p.on.Denied(missing.Stderr); missing.ExitCode == 0 || len(denied) != 1 || !strings.Contains(denied[0], "setup") {
		t.Errorf("before setup: %+v, explained as %q", missing, denied)
	}
	p.setup("go mod download example.test/fetched example.test/had")
	p.prints("sum 2", "go test -vet=off -gcflags='all=-N -l' -v") // the cache is cold, and this builds fastest
}

func crate(t *testing.T, name string, into files) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w, source := tar.NewWriter(zipped), t.TempDir()
	write(t, source, name+"-1.0.0/Cargo.toml", fmt.Sprintf("[package]\nname = %q\nversion = \"1.0.0\"\n", name))
	write(t, source, name+"-1.0.0/src/lib.rs", "pub const N: u8 = 1;\n")
	if err := errors.Join(w.AddFS(os.DirFS(source)), w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	into["dl/"+name+"/1.0.0/download"] = archive.String()
	into[name[:2]+"/"+name[2:4]+"/"+name] = fmt.Sprintf(`{"name":%q,"vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, name, sha256.Sum256(archive.Bytes()))
}

func TestCargoFindsTheUsersCratesAndSetups(t *testing.T) {
	need(t, "cargo", "--version")
	served := files{}
	crate(t, "kept", served)
	crate(t, "fetched", served)
	url := registry(t, served)
	served["config.json"] = `{"dl":"` + url + `/dl"}`
	home, user := t.TempDir(), t.TempDir()
	t.Setenv("CARGO_HOME", home)
	write(t, home, "config.toml", "[source.crates-io]\nreplace-with = 'm'\n[source.m]\nregistry = 'sparse+"+url+"/'\n")
	const manifest = "[package]\nname = 'm'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n[dependencies]\nkept = '1'\n"
	write(t, user, "Cargo.toml", manifest)
	write(t, user, "src/lib.rs", "")
	if result, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"cargo", "fetch"}, Dir: user}); err != nil || result.ExitCode != 0 {
		t.Fatal(result, err)
	}
	p := project(t, files{"Cargo.toml": manifest, "src/lib.rs": "#[test] fn one() { assert_eq!(kept::N, 1) }\n"})
	p.prints("1 passed", "cargo test --offline")
	p.setup(`echo "fetched = '1'" >> Cargo.toml && cargo fetch`)
	p.prints("1 passed", "echo 'pub use fetched::N;' >> src/lib.rs && cargo test --offline")
	if leaked := glob(home, "registry/cache/*/fetched*"); leaked != nil {
		t.Errorf("setup wrote to the user's folder: %v", leaked)
	}
}

func TestMavenFindsTheUsersArtifactsAndSetups(t *testing.T) {
	need(t, "mvn", "-v")
	pom := func(name, parent string) string {
		if parent != "" {
			parent = "<parent><groupId>g</groupId><artifactId>" + parent + "</artifactId><version>1</version></parent>"
		}
		return "<project><modelVersion>4.0.0</modelVersion>" + parent + "<groupId>g</groupId><artifactId>" + name +
			"</artifactId><version>1</version><packaging>pom</packaging></project>"
	}
	home := fakeHome(t)
	write(t, home, ".m2/repository/g/had/1/had-1.pom", pom("had", ""))
	write(t, home, ".m2/repository/g/had/1/_remote.repositories", "had-1.pom>private=\n")
	url := registry(t, files{"g/fetched/1/fetched-1.pom": pom("fetched", "had")})
	write(t, home, ".m2/settings.xml", "<settings><mirrors><mirror><id>m</id><url>"+url+"</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>")
	p := project(t, files{"pom.xml": pom("m", "fetched")})
	p.setup("mvn -B validate")
	p.prints("BUILD SUCCESS", "mvn -B -o validate")
	if len(glob(filepath.Join(p.on.policy.Cache, "m2/repository"), "g/fetched/1/*.pom")) != 1 {
		t.Error("the download is not in the private cache")
	}
}
