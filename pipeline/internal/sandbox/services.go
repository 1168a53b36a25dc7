package sandbox

import (
	"context"
	"net"
	"net/netip"
	"strings"
)

// resolveServices finds the addresses at which a command will look for each granted service.
func resolveServices(ctx context.Context, grants []string, ownHosts bool) []service {
	var services []service
	for i, grant := range grants {
		host, port, _ := splitService(grant) // one that is malformed gets the port 0
		s := service{Host: host, Port: port}
		address, err := netip.ParseAddr(host)
		switch {
		case strings.EqualFold(host, "localhost") || address == loopback4 || address == netip.IPv6Loopback():
			s.Addresses = []netip.Addr{loopback4, netip.IPv6Loopback()}
		case err == nil:
			s.Addresses = []netip.Addr{address.Unmap()}
		case ownHosts: // the sandbox's own hosts file leads the name here
			s.Addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 77, byte(i >> 7), byte(i&127 + 1)})}
			for _, earlier := range services {
				if earlier.Host == host {
					s.Addresses = earlier.Addresses
				}
			}
		default: // a name that does not resolve fails in the command, as it would outside
			found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
			for _, address := range found {
				s.Addresses = append(s.Addresses, address.Unmap())
			}
		}
		services = append(services, s)
	}
	return services
}

var loopback4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})
