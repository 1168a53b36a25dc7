package project

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// foreignFolders hold code that the project did not write, or does not run.
var foreignFolders = setOf("vendor _vendor vendored third_party third-party thirdparty 3rdparty extern " +
	"node_modules bower_components .yarn site-packages .venv venv .tox __pycache__ Pods dist testdata fixtures __fixtures__")

// sideFolders may have manifests, but not those of the product.
var sideFolders = setOf("doc docs example examples _examples sample samples test tests benchmarks .github")

// containerFolders only group other folders.
var containerFolders = setOf("src lib pkg internal packages apps crates services")

// frameworkByDependency knows the libraries that decide how code and tests are written.
var frameworkByDependency = invert(map[string]string{
	"Bubble Tea": "github.com/charmbracelet/bubbletea", "chi": "github.com/go-chi/chi", "Cobra": "github.com/spf13/cobra",
	"Echo": "github.com/labstack/echo", "Fiber": "github.com/gofiber/fiber", "Gin": "github.com/gin-gonic/gin",
	"Ginkgo": "github.com/onsi/ginkgo", "GORM": "gorm.io/gorm", "testify": "github.com/stretchr/testify",
	"gRPC": "google.golang.org/grpc grpcio @grpc/grpc-js",

	"aiohttp": "aiohttp", "Celery": "celery", "Click": "click", "Django": "django", "FastAPI": "fastapi", "Flask": "flask",
	"NumPy": "numpy", "pandas": "pandas", "Pydantic": "pydantic", "pytest": "pytest", "PyTorch": "torch",
	"SQLAlchemy": "sqlalchemy", "TensorFlow": "tensorflow", "Typer": "typer",

	"Angular": "@angular/core", "Electron": "electron", "Express": "express", "Fastify": "fastify", "Jest": "jest",
	"Mocha": "mocha", "NestJS": "@nestjs/core", "Next.js": "next", "Nuxt": "nuxt", "Playwright": "@playwright/test",
	"React": "react", "Svelte": "svelte", "Vitest": "vitest", "Vue": "vue",

	"Actix Web": "actix-web", "Axum": "axum", "Bevy": "bevy", "clap": "clap", "Rocket": "rocket", "Serde": "serde", "Tokio": "tokio",

	"Hibernate": "hibernate-core", "JUnit": "junit junit-jupiter junit-jupiter-api", "Quarkus": "quarkus-core quarkus-arc",
	"Spring": "spring-core spring-context spring-web spring-webmvc", "TestNG": "testng",
})

// majorVersion ends the path of a Go module from v2 on.
var majorVersion = lazy.MustCompile(`/v\d+$`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func invert(wordsByName map[string]string) map[string]string {
	names := map[string]string{}
	for name, words := range wordsByName {
		for word := range strings.FieldsSeq(words) {
			names[word] = name
		}
	}
	return names
}
