package sandbox

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// passed are the variables that choose a language or a toolchain, and never hold a secret.
var passed = []string{
	"PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "TZ", "USER", "LOGNAME",
	"CC", "CXX", "CGO_ENABLED", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "SDKROOT", "DEVELOPER_DIR",
	"GOROOT", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "CONDA_PREFIX",
	"PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "GOENV_VERSION", "ASDF_*_VERSION", "MISE_*_VERSION",
	"RUSTUP_TOOLCHAIN",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES*", "NUMBER_OF_PROCESSORS",
}

// passedForDownloads name proxies and indexes. Their URLs lose any credentials.
var passedForDownloads = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NPM_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY",
	"COREPACK_INTEGRITY_KEYS", "YARN_NPM_REGISTRY_SERVER", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL",
	"PIP_TRUSTED_HOST", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_NATIVE_TLS",
}

// certificateVariables name files or folders of trusted certificates.
var certificateVariables = []string{
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS",
	"NPM_CONFIG_CAFILE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE",
}

// matching picks the user's variables by pattern, in either case.
func matching(patterns []string) variables {
	env := variables{}
	env.add(os.Environ())
	for name := range env {
		if !slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, strings.ToUpper(name)) // the patterns are constants
			return ok
		}) {
			delete(env, name)
		}
	}
	return env
}

// inheritedEnvironment is for a sandbox that is off. Even then, Pullwright's own secrets stay here.
func inheritedEnvironment() variables {
	env := matching([]string{"*"})
	for name := range matching([]string{"GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN", "PULLWRIGHT_*", "INPUT_*TOKEN*", "ACTIONS_*_TOKEN"}) {
		delete(env, name)
	}
	return env
}

// unconfinedEnvironment is for a system without a sandbox. Files are not hidden there, so tools
// may as well use the user's own home and caches.
func unconfinedEnvironment(granted []string) variables {
	places := []string{"HOME", "USERPROFILE", "*APPDATA", "TMPDIR", "TMP", "TEMP", "CARGO_HOME", "GOPATH", "GO*CACHE"}
	for _, m := range managers {
		places = append(places, m.variable)
	}
	return matching(slices.Concat(passed, places)).with(grantedVariables(granted))
}

func (b *Box) allowedEnvironment() variables {
	env := matching(passed)
	env["HOME"], env["USERPROFILE"], env["TERM"] = b.home(), b.home(), "dumb"
	env["XDG_CACHE_HOME"], env["XDG_DATA_HOME"] = filepath.Join(b.home(), ".cache"), filepath.Join(b.home(), ".local", "share")
	// Only toolchains' caches outlive a check. What the code under test caches goes into its home, which is cleared.
	for name, folder := range map[string]string{
		"GOCACHE": "go-build", "GOPATH": "go", "GOMODCACHE": "go/pkg/mod",
		"CARGO_HOME": "cargo", "GRADLE_USER_HOME": "gradle", "MAVEN_USER_HOME": "m2",
		"npm_config_cache": "npm", "COREPACK_HOME": "corepack", "YARN_GLOBAL_FOLDER": "yarn",
		"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "POETRY_CACHE_DIR": "poetry", "PIPENV_CACHE_DIR": "pipenv",
		"PNPM_HOME": "pnpm", "BUN_INSTALL_CACHE_DIR": "bun", "DENO_DIR": "deno", "PRE_COMMIT_HOME": "pre-commit",
		"GOLANGCI_LINT_CACHE": "golangci-lint", "STATICCHECK_CACHE": "staticcheck", "CCACHE_DIR": "ccache",
	} {
		env[name] = filepath.Join(b.policy.Cache, folder)
	}
	// Offline, these would each wait for a registry, or try to write to a toolchain.
	env.add([]string{
		"CARGO_NET_OFFLINE=true", "RUSTUP_AUTO_INSTALL=0", "npm_config_update_notifier=false",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "COREPACK_ENABLE_AUTO_PIN=0", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0",
	})
	return env
}

// javaOptions has macOS's JVM reach the loopback by IPv4, since a Seatbelt rule for localhost does not match ::ffff:127.0.0.1.
var javaOptions = map[string]string{"darwin": " -Djava.net.preferIPv4Stack=true"}

func temporaryVariables(tmp, home string) []string {
	return []string{
		"TMPDIR=" + tmp, "TMP=" + tmp, "TEMP=" + tmp,
		// The JVM reads neither TMPDIR nor HOME.
		`JAVA_TOOL_OPTIONS=-XX:-UsePerfData` + javaOptions[runtime.GOOS] + ` -Djava.io.tmpdir="` + tmp + `" -Duser.home="` + home + `"`,
	}
}

func grantedVariables(names []string) []string {
	var pairs []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// allowDownloads gives package managers the user's proxies, indexes and certificates.
func allowDownloads(v *view, env variables) {
	delete(env, "CARGO_NET_OFFLINE")
	env.add(goDownloads())
	env.add(pipIndexes())
	for name, value := range matching(passedForDownloads) {
		env[name] = withoutCredentials(value)
	}
	for name, value := range matching(certificateVariables) {
		env[name] = value
		for _, path := range filepath.SplitList(value) {
			v.open(path)
		}
	}
}

// credentials finds what precedes the host in a URL: a user with a password, which people often
// leave unescaped, or a token. It errs towards dropping too much.
var (
	credentials = regexp.MustCompile(`(^|://)(?:[^\s/:@,|]*:(?:[^\s/](?:\S*?[^\s/])??)??@(?:[^\s/@,|]*@)*|[^\s/:,|]+@)`)
	query       = regexp.MustCompile(`\?[^\s,|]*`)
)

// withoutCredentials drops the user, password and query from every URL in a list.
func withoutCredentials(list string) string {
	return query.ReplaceAllString(credentials.ReplaceAllString(list, "$1"), "")
}
