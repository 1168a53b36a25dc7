package gitops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// signPatience leaves time to touch a hardware key.
const signPatience = 2 * time.Minute

// CheckKey reports why the author's key cannot sign, if there is one and it cannot.
func (a Author) CheckKey(ctx context.Context) error {
	if a.SigningKey == "" {
		return nil
	}
	_, err := sshSignature(ctx, a.SigningKey, []byte("pullwright: a trial\n"))
	return err
}

func signCommit(ctx context.Context, commit *object.Commit, key string) error {
	var encoded plumbing.MemoryObject
	if err := commit.Encode(&encoded); err != nil {
		return err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return err
	}
	payload, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	commit.PGPSignature, err = sshSignature(ctx, key, payload) // Git has one header for all kinds
	return err
}

// sshSignature uses ssh-keygen, as Git does, so that a key may be in an agent or in hardware.
func sshSignature(ctx context.Context, key string, payload []byte) (string, error) {
	if _, err := os.Stat(key); err != nil {
		return "", fmt.Errorf("cannot read the signing key (%w); give the path of an SSH key", errors.Unwrap(err))
	}
	program, found := proc.Find("ssh-keygen")
	if !found {
		return "", errors.New("signing needs ssh-keygen; install OpenSSH 8.2 or later")
	}
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{program, "-Y", "sign", "-n", "git", "-f", key}, Stdin: payload, Timeout: signPatience})
	if err != nil {
		return "", err
	}
	if result.ExitCode != 0 || !strings.HasPrefix(result.Stdout, "-----BEGIN SSH SIGNATURE-----") {
		return "", fmt.Errorf("ssh-keygen cannot sign with the key (%s); it must be readable by you alone, and one with a passphrase must be in ssh-agent",
			text.Line(strings.ReplaceAll(result.Stderr, key, "KEY"), 300))
	}
	return strings.ReplaceAll(result.Stdout, "\r", ""), nil
}
