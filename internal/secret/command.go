package secret

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	assignment = lazy.MustCompile(`(?:^|[\s;&|("'])([A-Za-z_]\w*)=("[^"]*"|'[^']*'|[^\s;&|)"']+)`)
	// toolSetting matches the variables that steer a toolchain. Any other may hold a secret, whatever it is called.
	toolSetting = lazy.MustCompile(`^(\w*(PATH|FLAGS|_ENV|_OPTS|_OPTIONS|ADDOPTS|_DIR|_HOME|_MODULE|_LEVEL)|PYTHON[A-Z]+|GO[A-Z0-9]{2,10}|CGO_\w+|` +
		`RUST_\w+|LC_\w+|LANG|TZ|TERM|CC|CXX|CI|DEBUG|TOXENV|MPLBACKEND)$`)
	inlineURL = lazy.MustCompile(`\b[\w+.-]+://[^\s"']+`)
)

// AddCommand masks what may be secret in a shell command: the values of the variables that it sets and of options such
// as --token, and the parts of URLs. Values for which isPublic holds stay.
func (m *Masker) AddCommand(command string, isPublic func(value string) bool) {
	add := func(value, label string) {
		if value = strings.Trim(value, `"'`); value != "" && value[0] != '$' && value[0] != '-' && !isPublic(value) {
			m.Add(value, label)
		}
	}
	for _, match := range assignment.FindAllStringSubmatch(command, -1) {
		if !toolSetting.MatchString(match[1]) && match[2] != "false" {
			add(match[2], "$"+match[1])
		}
	}
	for _, match := range field.FindAllStringSubmatch(command, -1) {
		add(match[1], "<secret>")
	}
	for _, address := range inlineURL.FindAllString(command, -1) {
		if !isPublic(address) {
			m.AddURL(address, "<secret>")
		}
	}
}
