package sandbox

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var urlInSettings = regexp.MustCompile(`\b(?:https?|socks5h?)://[^\s,|"'<>]+`)

// Registries lists the addresses of the proxies and package registries in the user's own settings, as commands
// get them. A path may still hold a token.
func Registries() []string {
	maven := userMavenSettings()
	texts := slices.Concat(pipIndexes(), []string{withoutCredentials(goSetting("GOPROXY")), string(npmSettings()), string(cargoSettings())})
	for name, value := range matching(passedForDownloads) {
		if upper := strings.ToUpper(name); upper != "NO_PROXY" && strings.HasSuffix(upper, "_PROXY") && value != "" && !strings.Contains(value, "://") {
			value = "http://" + value
		}
		texts = append(texts, withoutCredentials(value))
	}
	for _, mirror := range maven.Mirrors {
		texts = append(texts, mirror.URL)
	}
	for _, proxy := range maven.Proxies {
		texts = append(texts, "http://"+net.JoinHostPort(proxy.Host, cmp.Or(proxy.Port, "8080")))
	}
	return slices.Compact(slices.Sorted(slices.Values(urlInSettings.FindAllString(strings.Join(texts, "\n"), -1))))
}

// downloadGrants lists, as host:port, what a command with the network may reach on this machine without a grant of its
// own: the user's proxies and registries, and the name servers.
func downloadGrants() (grants []string) {
	for _, address := range Registries() {
		if u, err := url.Parse(address); err == nil {
			grants = append(grants, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme], "1080")))
		}
	}
	servers := []string{"127.0.0.1"} // a resolver's default
	for line := range strings.Lines(string(contents("/etc/resolv.conf"))) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "nameserver" {
			servers = append(servers, fields[1])
		}
	}
	for _, server := range servers {
		grants = append(grants, net.JoinHostPort(server, "53"))
	}
	return slices.Compact(slices.Sorted(slices.Values(grants)))
}
