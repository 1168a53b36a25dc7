package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// managers install toolchains under the home folder, and would look for them under the sandbox's.
var managers = []struct {
	variable, folder string
	parts            []string // nil means all of it
}{
	{"PYENV_ROOT", ".pyenv", nil},
	{"RBENV_ROOT", ".rbenv", nil},
	{"NODENV_ROOT", ".nodenv", nil},
	{"GOENV_ROOT", ".goenv", nil},
	{"RUSTUP_HOME", ".rustup", nil},
	{"VOLTA_HOME", ".volta", nil},
	{"ASDF_DIR", ".asdf", nil},
	{"ASDF_DATA_DIR", ".asdf", nil},
	{"MISE_DATA_DIR", ".local/share/mise", nil},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", nil},
	{"NVM_DIR", ".nvm", []string{"versions", "alias", "nvm.sh", "nvm-exec"}},
	{"SDKMAN_DIR", ".sdkman", []string{"candidates"}},
	{"PYTHONUSERBASE", ".local", []string{"lib/python*"}},
}

// toolchainMarks tell the folder of a toolchain from any other that has a bin folder.
var toolchainMarks = []string{
	"pkg/tool", "lib/python[23]*", "lib/pypy*", "pyvenv.cfg", "conda-meta", "lib/node_modules", "include/node",
	"lib/rustlib", "lib/modules", "lib/tools.jar", "boot/plexus-classworlds*", "lib/gradle-*", "share/gradle-*", "lib/gcc",
	"lib/clang", "lib/ruby", "share/cmake-*", "libexec/git-core", "bin/yarn.js", "bin/npm-cli.js", "bin/pnpm.*js",
}

// toolchainParts are what is opened of a toolchain that shares its folder with other things.
var toolchainParts = []string{
	"pyvenv.cfg", "lib*/python*", "lib*/libpython*", "lib/node_modules", "lib/rustlib", "lib/gcc", "include", "libexec",
}

// toolchainSecrets may lie inside a toolchain's folder.
var toolchainSecrets = []string{
	".condarc", "condarc", "condarc.d", ".mambarc", "etc/npmrc", ".npmrc", "pip.conf", ".env",
	"conda-meta/state", "etc/conda/activate.d", "conf/settings-security.xml",
}

// openToolchains shows the user's compilers and interpreters, and tells their managers where they are.
func (v *view) openToolchains(env variables) {
	for _, m := range managers {
		folder := userFolder(m.variable, m.folder)
		parts := []string{folder}
		if m.parts != nil {
			parts = glob(folder, m.parts...)
		}
		for _, part := range parts {
			if _, ok := v.open(part); ok {
				env[m.variable] = folder
			}
		}
	}
	for _, name := range []string{"GOROOT", "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "CONDA_PREFIX"} {
		v.openPrefix(env[name])
	}
	v.openPath(env["PATH"])
}

// userFolder is where the user keeps something: the variable's value, or else a folder under home.
func userFolder(variable, underHome string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return folder
	}
	if home := userHome(); home != "" {
		return filepath.Join(home, underHome)
	}
	return ""
}

// openPath shows the folders on PATH, the programs that they link to, and the toolchains of both.
func (v *view) openPath(path string) {
	for _, folder := range filepath.SplitList(path) {
		if v.searched[folder] {
			continue
		}
		v.searched[folder] = true
		actual, ok := v.open(folder)
		if !ok {
			continue
		}
		v.hideAll(actual, ".git", ".env", ".npmrc")
		v.openToolchainOf(folder)
		v.openToolchainOf(actual)
		entries, _ := os.ReadDir(actual) // an unreadable folder offers no programs
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink != 0 {
				v.openProgram(filepath.Join(actual, entry.Name()))
			}
		}
	}
}

func (v *view) openProgram(link string) {
	if info, err := os.Stat(link); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	if actual, ok := v.open(link); ok {
		v.openToolchainOf(filepath.Dir(actual))
	}
}

func (v *view) openToolchainOf(folder string) {
	if before, _, ok := strings.Cut(folder+"/", "/node_modules/"); ok {
		v.open(before + "/node_modules")
	} else if name := filepath.Base(folder); name == "bin" || name == "condabin" {
		v.openPrefix(filepath.Dir(folder))
	}
}

// openPrefix shows a toolchain's folder; of one that also holds the user's files, only the parts.
func (v *view) openPrefix(prefix string) {
	actual, _, ok := resolve(prefix)
	key := "prefix " + prefix
	if !ok || v.searched[key] || v.at(actual) == writable {
		return
	}
	v.searched[key] = true
	if len(glob(prefix, toolchainMarks...)) == 0 {
		return
	}
	shared := slices.Contains([]string{"/", "/usr", "/usr/local", "/opt", "/opt/homebrew", "/opt/local"}, actual) ||
		slices.Contains([]string{".local", ".linuxbrew"}, filepath.Base(actual)) || len(glob(prefix, ".git")) > 0
	if !shared {
		_, ok = v.open(prefix)
	}
	if shared || !ok {
		v.openAll(prefix, toolchainParts...)
	}
	v.hideAll(actual, toolchainSecrets...)
	v.openInterpreter(actual)
}

// openInterpreter shows the Python that a virtual environment was made from.
func (v *view) openInterpreter(venv string) {
	if len(glob(venv, "pyvenv.cfg")) > 0 {
		for _, link := range glob(venv, "bin/python", "bin/python3") {
			v.openProgram(link)
		}
	}
}

// hideAll hides what matches, unless a rule names it or it is only a link to something else.
func (v *view) hideAll(folder string, patterns ...string) {
	for _, path := range glob(folder, patterns...) {
		actual, links, ok := resolve(path)
		if _, named := v.access[actual]; ok && !named && len(links) == 0 {
			v.access[actual] = hidden
		}
	}
}
