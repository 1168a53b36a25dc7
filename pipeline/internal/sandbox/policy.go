package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/home"
)

const (
	defaultTimeout     = 10 * time.Minute
	defaultMemoryMB    = 4096
	defaultProcesses   = 512
	defaultOutputBytes = 8 << 20
	probeTimeout       = 30 * time.Second
)

// Policy is what every command of a Box may do. A zero limit takes its default.
type Policy struct {
	Off      bool
	Scratch  string   // writable
	Cache    string   // writable, private to this repository, persistent
	ReadOnly []string // the user's grants and dependency folders
	Hidden   []string // unreadable even inside a system or toolchain folder: the original repository
	Env      []string // granted variable names
	Services []string // granted host:port

	Timeout                          time.Duration
	MemoryMB, Processes, OutputBytes int
}

// Command is one program to run in a Box.
type Command struct {
	Args     []string
	Dir      string   // absolute; the default is Scratch
	Env      []string // extra NAME=value, overriding, PATH too
	ReadOnly []string // extra for this command
	Stdin    []byte
	Network  bool          // only for setup
	Timeout  time.Duration // zero means the policy's
}

// checked fills in the defaults and refuses what cannot be enforced.
func (p Policy) checked() (Policy, error) {
	if p.Timeout < 0 || p.MemoryMB < 0 || p.Processes < 0 || p.OutputBytes < 0 {
		return p, errors.New("a sandbox limit is negative: give a positive number, or leave it out")
	}
	p.Timeout = cmp.Or(p.Timeout, defaultTimeout)
	p.MemoryMB = cmp.Or(p.MemoryMB, defaultMemoryMB)
	p.Processes = cmp.Or(p.Processes, defaultProcesses)
	p.OutputBytes = cmp.Or(p.OutputBytes, defaultOutputBytes)
	if info, err := os.Stat(p.Scratch); err != nil || !info.IsDir() || !filepath.IsAbs(p.Scratch) {
		return p, fmt.Errorf("the sandbox's scratch folder %q must exist and be absolute", p.Scratch)
	}
	if p.Cache != "" && !filepath.IsAbs(p.Cache) {
		return p, fmt.Errorf("the sandbox's cache folder %q must be absolute", p.Cache)
	}
	for _, name := range p.Env {
		if name, _, valued := strings.Cut(name, "="); valued || name == "" {
			return p, fmt.Errorf("sandbox.env takes names alone: export %q, and list it without a value", name)
		}
	}
	for _, service := range p.Services {
		if _, _, err := splitService(service); err != nil {
			return p, err
		}
	}
	var err error
	p.ReadOnly, err = absolute(p.ReadOnly)
	return p, err
}

// absolute expands a leading ~, which no shell does for a config file.
func absolute(paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		if path == "" {
			return nil, errors.New("sandbox.read holds an empty path: remove it")
		}
		path, err := home.Expand(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, err
		}
		if path == filepath.Dir(path) {
			return nil, errors.New("sandbox.read cannot grant the whole disk: name folders, or use --sandbox off")
		}
		all = append(all, path)
	}
	return all, nil
}

func splitService(service string) (host string, port uint16, err error) {
	host, digits, splitErr := net.SplitHostPort(service)
	number, parseErr := strconv.ParseUint(digits, 10, 16)
	if splitErr != nil || parseErr != nil || number == 0 || host == "" || strings.ContainsAny(host, " \t\r\n#*\"") {
		return "", 0, fmt.Errorf("sandbox.services: %q is not host:port, such as localhost:5432", service)
	}
	return host, uint16(number), nil
}

// userHome is empty where there is no home folder worth the name.
func userHome() string {
	dir, err := os.UserHomeDir()
	if dir = filepath.Clean(dir); err != nil || !filepath.IsAbs(dir) || dir == filepath.Dir(dir) {
		return ""
	}
	return dir
}
