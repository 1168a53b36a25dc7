package locate

import (
	"path"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// role is what a file is for, judged from its path.
type role uint8

const (
	roleSource role = iota
	roleTest
	roleDoc
	roleExample
	roleOther   // settings, templates and other text
	roleSkipped // generated, vendored, bulk data or a link: read only when the request names it
	roleBinary
	roleCount
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

var (
	binaryExts = set(`png jpg jpeg gif bmp ico icns webp tif tiff psd pdf zip gz tgz bz2 xz zst 7z rar tar jar war
		whl egg class pyc o a so dll dylib exe syso wasm mo ttf otf woff woff2 eot mp3 mp4 wav ogg flac mov avi webm
		npy npz pkl parquet h5 onnx safetensors sqlite doc docx xls xlsx ppt pptx jks p12`)
	webExts  = set(`js mjs cjs ts css html`)
	dataExts = set(`lock sum map snap golden svg eps csv tsv jsonl ndjson geojson dat log po pot pem crt afm`)

	skippedDirs = set(`vendor _vendor vendored _vendored node_modules bower_components third_party thirdparty
		third-party 3rdparty extern site-packages .venv .yarn __pycache__ __generated__ __snapshots__ testdata`)
	skippedNames    = set(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml`)
	skippedSuffixes = strings.Fields(`.min.js .min.css .bundle.js .pb.go .pb.gw.go .pb.cc .pb.h _pb2.py _pb2_grpc.py
		.g.dart .designer.cs`)

	testDirs    = set(`tests __tests__ __mocks__ spec e2e fixtures`)
	docDirs     = set(`doc docs documentation changelog changelog.d`)
	docNames    = set(`readme changelog changes history news authors contributors contributing license copying notice`)
	exampleDirs = set(`example examples _examples sample samples demo demos tutorials benchmark benchmarks`)
)

// splitName returns a path's file name without its extension, and that extension without its dot.
func splitName(p string) (name, ext string) {
	name = p[strings.LastIndexByte(p, '/')+1:]
	if i := strings.LastIndexByte(name, '.'); i > 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

func roleOf(p string, attrs attributes) role {
	lower := strings.ToLower(p)
	name, ext := splitName(lower)
	if binaryExts[ext] {
		return roleBinary
	}
	byFolder := folderRole(lower)
	skipped, stated := attrs.skips(p)
	if !stated {
		skipped = byFolder == roleSkipped || dataExts[ext] || generatedName(path.Base(lower)) || builtOutput(p, ext)
	}
	top, _, _ := strings.Cut(lower, "/")
	_, isTest := testSubject(p)
	use := lang.Of(lower).Use
	switch {
	case skipped:
		return roleSkipped
	case byFolder == roleTest, isTest && use == source.Program:
		return roleTest
	case name == "cmakelists", ext == "txt" && strings.HasPrefix(name, "requirements"):
		return roleOther
	// Source in a "doc" folder below the root is more often a package about documents than a part of the manual.
	case byFolder == roleDoc && (use != source.Program || docDirs[top]), use == source.Prose, ext == "txt", ext == "" && docNames[name]:
		return roleDoc
	case byFolder == roleExample:
		return roleExample
	case use == source.Program:
		return roleSource
	}
	return roleOther
}

// isSource reports the name of a file in a programming language.
func isSource(p string) bool {
	_, ext := splitName(p)
	return ext != "" && ext == strings.ToLower(ext) && lang.Of(p).Use == source.Program
}

func generatedName(name string) bool {
	for _, suffix := range skippedSuffixes {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return skippedNames[name]
}

// builtOutput knows two folder names that hold hand-written code in other ecosystems.
func builtOutput(p, ext string) bool {
	under := func(dir string) bool { return strings.HasPrefix(p, dir[1:]) || strings.Contains(p, dir) }
	return under("/Pods/") || webExts[ext] && under("/dist/")
}

func folderRole(p string) role {
	found, parent, inPackage := roleSource, "", false
	for {
		dir, rest, ok := strings.Cut(p, "/")
		if !ok {
			return found
		}
		switch {
		case skippedDirs[dir]:
			return roleSkipped
		case found != roleSource || inPackage:
		// Deeper down, "test" and "testing" tend to be a library's own support for its users' tests.
		case testDirs[dir], (dir == "test" || dir == "testing") && (parent == "" || parent == "src"):
			found = roleTest
		case docDirs[dir]:
			found = roleDoc
		case exampleDirs[dir]:
			found = roleExample
		}
		// Below src/main come package names, such as com/example.
		inPackage = inPackage || parent == "src" && dir == "main"
		parent, p = dir, rest
	}
}

// testSubject reports whether a file is named like a test, and the name of the file that it would cover.
func testSubject(p string) (string, bool) {
	name, _ := splitName(p)
	for _, prefix := range []string{"test_", "unittest_"} {
		if subject, ok := strings.CutPrefix(name, prefix); ok {
			return subject, true
		}
	}
	for _, suffix := range []string{"_test", "_tests", "_unittest", "_spec", ".test", ".spec", "Test", "Tests"} {
		if subject, ok := strings.CutSuffix(name, suffix); ok {
			return subject, true
		}
	}
	return name, name == "tests" || name == "conftest"
}
