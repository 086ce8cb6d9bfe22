// Package layout_test holds the code, the template and the docs to each other.
package layout_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

// dependencies returns all that a package imports, directly or not.
func dependencies(t *testing.T, path string) []string {
	cmd := exec.Command("go", "list", "-tags", "lambda.norpc", "-deps", "./"+path)
	cmd.Dir = root
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list %s: %v", path, err)
	}
	return strings.Fields(string(out))
}

func forbid(t *testing.T, path string, parts ...string) {
	for _, dependency := range dependencies(t, path) {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(dependency+" ", part) }) {
			t.Errorf("%s imports %s", path, dependency)
		}
	}
}

func TestSubjectsImportNoAdapter(t *testing.T) {
	for _, subject := range strings.Fields(`agent aggregate analytics audit auth backup challenge click config courier edge fault importer importfile ingest limit link linkwatch manage
		metrics moderate outbox password publish qr recorder review rollup rules sheet shortcode shorten spool stats steer store table target team view webhook wire`) {
		forbid(t, "internal/"+subject, "github.com/aws", "bbolt", "huma", "hop/internal/table/", "hop/internal/web ", "hop/internal/api")
	}
}

func TestRedirectStaysSmall(t *testing.T) {
	forbid(t, "functions/redirect", "bbolt", "huma", "cobra", "a-h/templ", "html/template", "go-away", "whatwg", "tzdata", "aws-sdk-go-v2/config", "service/s3", "service/sqs", "text/language", "prometheus", "fasthttp", "go-qr", "hop/internal/api", "hop/internal/console")
}
