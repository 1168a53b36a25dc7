package proc

import "syscall"

// endWithParent keeps a program from outliving a Pullwright that was killed.
func endWithParent(attr *syscall.SysProcAttr) {
	attr.Pdeathsig = syscall.SIGTERM
}
