package sandbox

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const maxDenials = 8

var (
	fileTrouble    = regexp.MustCompile(`(?i)permission denied|not permitted|no such file|not found|cannot (open|find|access)|can't open|does not exist|read-only file|\bEACCES\b|\bENOENT\b|\bEROFS\b|\bEPERM\b`)
	networkTrouble = regexp.MustCompile(`(?i)connection refused|\bECONNREFUSED\b|network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|\bENOTFOUND\b|name resolution|could(n't| not) (resolve|connect)|failed to connect|no such host|UnknownHost|protocol not supported|dial (tcp|udp)`)
	notDownloaded  = regexp.MustCompile(`reading (file://|[~/]\S*/@v/)|offline mode|--offline|ENOTCACHED`)
	sharedTrouble  = regexp.MustCompile(`SemLock|/dev/shm|/dev/ptmx|openpty|out of pty`)
	pathPattern    = regexp.MustCompile(`'(/[^']+)'|"(/[^"]+)"|(?:^|[\s(=]|unix://)(/[^\s'":,;()]+)`)
	servicePattern = regexp.MustCompile(`(localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\])(?::|"?\)?,? port |', )(\d{2,5})\b`)
	namePattern    = regexp.MustCompile(`\b[A-Z][A-Z0-9_]{2,}\b`)
	unsetTrouble   = regexp.MustCompile(`(?i)KeyError|not (set|defined|present|found)|unset|unbound|undefined|missing|required|must be set|empty|environment`)
)

// Denied guesses from a failed command's output what the sandbox kept from it, each time with the
// setting that grants it. The lines name local paths and variables: show them, and do not record them.
func (b *Box) Denied(output string) []string {
	if b.policy.Off {
		return nil
	}
	var found []string
	for line := range strings.Lines(output) {
		for _, denial := range slices.Concat(b.deniedFiles(line), b.deniedNetwork(line), b.deniedVariables(line), b.deniedResources(line)) {
			if !slices.Contains(found, denial) {
				found = append(found, denial)
			}
		}
		if len(found) >= maxDenials {
			return found[:maxDenials]
		}
	}
	return found
}

// deniedFiles keeps to paths that exist outside: any other failure is the command's own.
func (b *Box) deniedFiles(line string) []string {
	if !b.means.Supervisor || !fileTrouble.MatchString(line) {
		return nil
	}
	var found []string
	for _, match := range pathPattern.FindAllStringSubmatch(line, maxDenials) {
		path := strings.TrimRight(match[1]+match[2]+match[3], ".")
		if rest, ok := strings.CutPrefix(path, b.home()+"/"); ok {
			if _, err := os.Stat(inHome(rest)); err == nil && !b.view.shows(path) {
				found = append(found, fmt.Sprintf("~/%s: the sandbox has a home of its own; grant the file with sandbox.read or --allow-read and name it by its full path", rest))
			}
			continue
		}
		info, err := os.Stat(path)
		switch {
		case within(path, b.temp) || within(path, b.policy.Scratch) || within(path, b.policy.Cache):
		case err == nil && info.Mode()&os.ModeSocket != 0:
			found = append(found, fmt.Sprintf("the socket %s: use the service's TCP port and grant that with sandbox.services or --allow-service, or use --sandbox off", path))
		case strings.Contains(strings.ToLower(line), "read-only file") || err != nil && strings.Contains(strings.ToLower(line), "permission denied"):
			found = append(found, fmt.Sprintf("writing %s: only the checkout and $TMPDIR are writable; write there, or use --sandbox off", path))
		case err == nil && !b.view.shows(path) && !within(path, "/dev") && !within(path, "/proc"):
			found = append(found, fmt.Sprintf("reading %s: grant it with sandbox.read in your own config, or --allow-read %[1]s", path))
		}
	}
	return found
}

func (b *Box) deniedNetwork(line string) []string {
	if notDownloaded.MatchString(line) {
		return []string{"a download: checks have no network; fetch the dependencies in your own checkout first, or with a setup command"}
	}
	if !b.means.confinesNetwork() || !networkTrouble.MatchString(line) {
		return nil
	}
	match := servicePattern.FindStringSubmatch(line)
	if match == nil || match[2] == "53" {
		return []string{"the network: grant a host:port with sandbox.services in your own config or --allow-service, or use --sandbox off"}
	}
	if slices.ContainsFunc(b.policy.Services, func(s string) bool { return strings.HasSuffix(s, ":"+match[2]) }) {
		return nil
	}
	return []string{fmt.Sprintf("connecting to %s:%s: grant it with sandbox.services in your own config, or --allow-service %[1]s:%[2]s", match[1], match[2])}
}

// deniedVariables keeps to names that are set outside and not inside.
func (b *Box) deniedVariables(line string) []string {
	if !unsetTrouble.MatchString(line) {
		return nil
	}
	var found []string
	inside := b.env.with(temporaryVariables("", "")).with(grantedVariables(b.policy.Env))
	for _, name := range namePattern.FindAllString(line, maxDenials) {
		if _, passed := inside[name]; !passed && name != "PWD" && os.Getenv(name) != "" {
			found = append(found, fmt.Sprintf("the variable %s: grant it with sandbox.env in your own config, or --allow-env %[1]s", name))
		}
	}
	return found
}

// limitNotice starts the line with which the supervisor explains a kill.
const limitNotice = "sandbox: killed for using more than "

func (b *Box) deniedResources(line string) []string {
	if b.means.Landlock > 0 && !b.means.Namespaces && sharedTrouble.MatchString(line) {
		return []string{"shared memory or a terminal: the sandbox has its own only where user namespaces are permitted; permit them, or use --sandbox off"}
	}
	if _, limit, ok := strings.Cut(line, limitNotice); ok {
		return []string{"more than " + strings.TrimSpace(limit) + ": raise the sandbox's limit in your own config, or use --sandbox off"}
	}
	return nil
}
