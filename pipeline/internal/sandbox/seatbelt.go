//go:build darwin || linux

package sandbox

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file is macOS's. It is also built on Linux, so that its tests run where there is no Mac.

// seatbeltBase lets programs run at all. The listed services hold no secret and start nothing.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty system-socket)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
`

const seatbeltDownloads = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltArguments gives sandbox-exec's arguments for a job. Paths go in as parameters, so no name
// can be read as part of the profile. Later rules win, as deeper ones do in a view.
func seatbeltArguments(j job, hostPorts []uint16) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	for i, r := range j.Rules {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.Path))
		operations := map[access]string{
			hidden:   "deny file-read-data file-read-xattr file-write*",
			readable: "allow file-read-data file-read-xattr file-map-executable",
			writable: "allow file-read-data file-read-xattr file-map-executable file-write* network-bind network-inbound network-outbound",
		}
		fmt.Fprintf(&profile, "(%s (subpath (param \"P%d\")))\n", operations[r.Access], i)
	}
	if j.Network {
		profile.WriteString(seatbeltDownloads)
		j.Services = slices.DeleteFunc(slices.Clone(j.Services), func(s service) bool { return !s.onLoopback() }) // the others are open
	}
	profile.WriteString(seatbeltLoopback(j.Services, hostPorts))
	return slices.Concat(args, []string{"-p", profile.String(), "--"}, j.Args)
}

func (s service) onLoopback() bool { return len(s.Addresses) > 0 && s.Addresses[0].IsLoopback() }

// seatbeltLoopback closes the ports that are already in use, since macOS has only one loopback.
// Its profiles know no host but localhost, so a service elsewhere opens its port on every host.
func seatbeltLoopback(services []service, hostPorts []uint16) string {
	profile := "(allow network-bind network-inbound (local ip \"localhost:*\"))\n(allow network-outbound (remote ip \"localhost:*\"))\n"
	for _, port := range hostPorts {
		profile += fmt.Sprintf("(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
	for _, s := range services {
		host := "*"
		if s.onLoopback() {
			host = "localhost"
		}
		profile += fmt.Sprintf("(allow network-outbound (remote ip \"%s:%d\"))\n", host, s.Port)
	}
	return profile
}

var netstatListener = regexp.MustCompile(`(?m)^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN`)

// listeningPorts reads the output of macOS's `netstat -an`.
func listeningPorts(netstat string) []uint16 {
	var ports []uint16
	for _, match := range netstatListener.FindAllStringSubmatch(netstat, -1) {
		if port, err := strconv.ParseUint(match[1], 10, 16); err == nil {
			ports = append(ports, uint16(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
