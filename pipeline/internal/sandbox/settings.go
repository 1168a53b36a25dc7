package sandbox

import (
	"cmp"
	"encoding/xml"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// The user's settings files mix what tools need with credentials. The functions here copy the
// first kind by name. A file that is missing or malformed gives nothing.

// keyValues reads the "key = value" lines of a file.
func keyValues(path string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(contents(path))) {
		if key, value, ok := strings.Cut(line, "="); ok {
			values[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return values
}

func contents(path string) []byte {
	data, _ := os.ReadFile(path)
	return data
}

func inHome(name string) string { return userFolder("", name) }

// goSetting is `go env NAME`, without the cost of starting Go.
func goSetting(name string) string {
	config, _ := os.UserConfigDir()
	return cmp.Or(os.Getenv(name), keyValues(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))[name])
}

// goDownloaded is the part of the user's module cache that is laid out as a module proxy.
func goDownloaded() string {
	gopath, _, _ := strings.Cut(goSetting("GOPATH"), string(filepath.ListSeparator))
	cache := cmp.Or(goSetting("GOMODCACHE"), filepath.Join(cmp.Or(gopath, inHome("go")), "pkg", "mod"))
	return filepath.Join(cache, "cache", "download")
}

func fileURL(path string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return strings.ReplaceAll(u.String(), ",", "%2C") // GOPROXY is a list
}

// goOffline serves modules and toolchains from the user's downloads. go.sum still checks them.
func goOffline() []string {
	return []string{
		"GOPROXY=" + fileURL(goDownloaded()), "GOSUMDB=off", "GOTOOLCHAIN=" + goSetting("GOTOOLCHAIN"),
		"GOFLAGS=" + strings.TrimSpace(goSetting("GOFLAGS")+" -modcacherw"), // so that the cache can be deleted
	}
}

// goDownloads tries the user's downloads first. Private modules' names must reach no proxy, and Go
// cannot exempt the local one, so setup fetches those directly or not at all.
func goDownloads() []string {
	proxies := withoutCredentials(cmp.Or(goSetting("GOPROXY"), "https://proxy.golang.org,direct"))
	pairs := []string{"GOPROXY=" + fileURL(goDownloaded()) + "," + proxies}
	for _, name := range []string{"GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB"} {
		pairs = append(pairs, name+"="+withoutCredentials(goSetting(name)))
	}
	return pairs
}

func pipIndexes() []string {
	var pairs []string
	for _, path := range []string{
		"/etc/pip.conf", inHome(".pip/pip.conf"), filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "pip", "pip.conf"), os.Getenv("PIP_CONFIG_FILE"),
	} {
		values := keyValues(path)
		for key, name := range map[string]string{
			"index-url": "PIP_INDEX_URL", "extra-index-url": "PIP_EXTRA_INDEX_URL", "trusted-host": "PIP_TRUSTED_HOST",
		} {
			if values[key] != "" {
				pairs = append(pairs, name+"="+withoutCredentials(values[key]))
			}
		}
	}
	return pairs
}

func npmSettings() []byte {
	var lines []string
	for key, value := range keyValues(inHome(".npmrc")) {
		if key == "registry" || strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry") {
			lines = append(lines, key+"="+withoutCredentials(value)+"\n")
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, ""))
}

// cargoSettings keeps the registries and mirrors: Cargo finds downloads by the URL they came from.
func cargoSettings() []byte {
	type place struct {
		ReplaceWith string `toml:"replace-with,omitempty"`
		Registry    string `toml:"registry,omitempty"`
		Index       string `toml:"index,omitempty"`
	}
	var config struct {
		Source     map[string]place `toml:"source,omitempty"`
		Registries map[string]place `toml:"registries,omitempty"`
	}
	if toml.Unmarshal(contents(filepath.Join(cargoHome(), "config.toml")), &config) != nil {
		return nil
	}
	for _, places := range []map[string]place{config.Source, config.Registries} {
		for name, p := range places {
			places[name] = place{p.ReplaceWith, withoutCredentials(p.Registry), withoutCredentials(p.Index)}
			if p == (place{}) {
				delete(places, name)
			}
		}
	}
	data, _ := toml.Marshal(config) // strings always encode
	return data
}

func cargoHome() string { return userFolder("CARGO_HOME", ".cargo") }

// miseSettings keeps the default versions, and leaves the [env] table behind.
func miseSettings() []byte {
	var config struct {
		Tools map[string]any `toml:"tools,omitempty"`
	}
	path := filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "mise", "config.toml")
	if toml.Unmarshal(contents(path), &config) != nil {
		return nil
	}
	data, _ := toml.Marshal(config) // it was just decoded
	return data
}

type mavenSettings struct {
	XMLName    xml.Name `xml:"settings"`
	Repository string   `xml:"localRepository"`
	Mirrors    []struct {
		ID  string `xml:"id"`
		URL string `xml:"url"`
		Of  string `xml:"mirrorOf"`
	} `xml:"mirrors>mirror"`
	Proxies []struct {
		Active   string `xml:"active,omitempty"`
		Protocol string `xml:"protocol,omitempty"`
		Host     string `xml:"host"`
		Port     string `xml:"port,omitempty"`
		Except   string `xml:"nonProxyHosts,omitempty"`
	} `xml:"proxies>proxy"`
}

func userMavenSettings() mavenSettings {
	var s mavenSettings
	if xml.Unmarshal(contents(inHome(".m2/settings.xml")), &s) != nil {
		s = mavenSettings{}
	}
	s.Repository = strings.ReplaceAll(strings.TrimSpace(s.Repository), "${user.home}", userHome())
	s.Repository = cmp.Or(s.Repository, inHome(".m2/repository"))
	for i, mirror := range s.Mirrors {
		s.Mirrors[i].URL = withoutCredentials(mirror.URL)
	}
	return s
}

func (s mavenSettings) withRepository(folder string) []byte {
	s.Repository = folder
	data, _ := xml.Marshal(s) // strings always encode
	return data
}
