package libraries

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

func isStandard(language, module string) bool {
	standard := lang.Tagged(language).Standard
	return standard != nil && standard(module)
}

func separator(language string) string {
	switch language {
	case Python, Java:
		return "."
	case Rust:
		return "::"
	}
	return "/"
}

// within reports whether module is root or lies inside it.
func within(language, module, root string) bool {
	return module == root || strings.HasPrefix(module, root+separator(language))
}

// topLevel is the part of an import that tells its library from others.
func topLevel(language, module string) string {
	parts := strings.Split(module, separator(language))
	n := 1
	switch {
	case language == Go:
		return module
	case language == Java, strings.HasPrefix(module, "@"):
		n = 2
	}
	return strings.Join(parts[:min(n, len(parts))], separator(language))
}

var (
	pythonPunctuation = lazy.MustCompile(`[-_.]+`)
	pythonExtras      = lazy.MustCompile(`\[.*`)
	pythonAffix       = lazy.MustCompile(`^(python_?|py_?|types_)|(_python|_?py|_binary|_headless|_stubs|\d)$`)
)

// canonical is a library's name as its registry compares it.
func canonical(language, name string) string {
	if language == Python || language == Rust {
		return pythonPunctuation.ReplaceAllString(strings.ToLower(pythonExtras.ReplaceAllString(name, "")), "_")
	}
	return name
}

// pythonModules holds the distributions whose modules cannot be told from their names.
var pythonModules = map[string][]string{
	"absl_py": {"absl"}, "apache_airflow": {"airflow"}, "attrs": {"attr"}, "beautifulsoup4": {"bs4"},
	"biopython": {"Bio"}, "djangorestframework": {"rest_framework"}, "django_filter": {"django_filters"},
	"django_cors_headers": {"corsheaders"}, "dnspython": {"dns"}, "gitpython": {"git"}, "grpcio": {"grpc"},
	"google_api_python_client": {"googleapiclient"}, "matplotlib": {"mpl_toolkits", "pylab"}, "mysqlclient": {"MySQLdb"},
	"opencv_python": {"cv2"}, "opencv_python_headless": {"cv2"}, "opencv_contrib_python": {"cv2"}, "pillow": {"PIL"},
	"protobuf": {"google.protobuf"}, "pycryptodome": {"Crypto"}, "pygobject": {"gi"}, "pyjwt": {"jwt"},
	"pymongo": {"bson", "gridfs"}, "pymupdf": {"fitz"}, "pytest": {"_pytest"}, "python_dateutil": {"dateutil"},
	"python_dotenv": {"dotenv"}, "python_telegram_bot": {"telegram"}, "pywin32": {"win32api", "win32con", "win32com"},
	"pyyaml": {"yaml"}, "scikit_image": {"skimage"}, "scikit_learn": {"sklearn"}, "setuptools": {"pkg_resources"},
	"websocket_client": {"websocket"},
}

// provides reports whether importing module uses the named library. It errs towards no, as a
// prohibition must.
func provides(language, library, module string) bool {
	switch language {
	case Python:
		return providesPython(library, module)
	case JavaScript:
		return within(language, strings.TrimPrefix(module, "node:"), strings.TrimPrefix(library, "node:"))
	case Rust:
		return within(language, module, strings.ReplaceAll(library, "-", "_"))
	case Java:
		group, artifact, isCoordinate := strings.Cut(library, ":")
		if !isCoordinate {
			artifact = library
		}
		return within(language, module, group) || slices.Contains(strings.Split(module, "."), artifact)
	}
	return within(language, module, library) || !strings.Contains(library, "/") && !isStandard(Go, module) && !isStandard(Go, library) &&
		slices.Contains(strings.FieldsFunc(module, func(r rune) bool { return r == '/' || r == '.' }), library)
}

func providesPython(library, module string) bool {
	name := canonical(Python, library)
	if slices.ContainsFunc(pythonModules[name], func(root string) bool { return within(Python, module, root) }) {
		return true
	}
	parts := strings.Split(module, ".")
	for i := range parts { // google-cloud-storage is google.cloud.storage
		if canonical(Python, strings.Join(parts[:i+1], ".")) == name {
			return true
		}
	}
	return !isStandard(Python, module) && !isStandard(Python, library) && pythonAffix.ReplaceAllString(name, "") == strings.ToLower(parts[0])
}

// mayProvide errs towards yes, as a permission must.
func mayProvide(language, library, module string) bool {
	top := topLevel(language, module)
	switch language {
	case Python:
		if slices.Contains(strings.Split(canonical(Python, library), "_"), strings.ToLower(top)) && top != "django" && top != "flask" {
			return true
		}
		if rest, ok := strings.CutPrefix(canonical(Python, library), "django_"); ok && rest == top {
			return true
		}
	case JavaScript:
		if library == "@types/"+top || library == "jest" && top == "@jest/globals" {
			return true
		}
	case Java:
		if topLevel(Java, strings.ReplaceAll(library, ":", ".")) == top {
			return true
		}
	}
	return provides(language, library, module)
}
