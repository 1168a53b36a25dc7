//go:build !linux && !darwin

package gitops

import "io/fs"

// changeTime is not available here, so changes show only in size, mode and modification time.
func changeTime(fs.FileInfo) int64 { return 0 }
