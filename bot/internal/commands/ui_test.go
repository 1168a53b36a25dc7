package commands

import (
	"net"
	"testing"

	"github.com/pullwright/pullwright/bot/internal/web"
)

func TestUINeedsATokenEverywhere(t *testing.T) {
	for ip, loopback := range map[string]bool{"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false} {
		t.Setenv(web.TokenVariable, "")
		access, fragment, err := uiAccess(net.ParseIP(ip))
		if err != nil || access.AnyHost == loopback || access.Token == "" || fragment != "#token="+access.Token {
			t.Errorf("%q: %+v, %q, %v", ip, access, fragment, err)
		}
		const own = "a-token-of-the-user's"
		t.Setenv(web.TokenVariable, own)
		if access, fragment, err = uiAccess(net.ParseIP(ip)); err != nil || access.AnyHost == loopback || access.Token != own || fragment != "" {
			t.Errorf("%q, with a token: %+v, %q, %v", ip, access, fragment, err)
		}
	}
}
