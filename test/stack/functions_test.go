//go:build stack

package stack_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"hop/internal/route"
	"hop/test/hoptest"
)

func TestMain(m *testing.M) {
	if out, err := hoptest.Command(nil, "make", "build", "ARCH="+runtime.GOARCH).CombinedOutput(); err != nil {
		panic(string(out))
	}
	m.Run()
}

func TestFunctionsUseExactlyTheirPolicies(t *testing.T) {
	c := startCloud(t)
	name := c.createTable(t)
	key, err := c.hop("admin-key", "reset", "--table", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	l := startLambdas(t, c, name, "HOP_ADMIN_KEY=")
	l.Key = strings.TrimSpace(string(key))
	defer l.pump(t)()
	hoptest.Run(t, l.Client)
	for name, f := range l.functions {
		if unused := f.policy.unused(); len(unused) > 0 {
			t.Errorf("%s never needed %v", name, unused)
		}
	}
}

func TestAMissingTableGives503(t *testing.T) {
	l := startLambdas(t, startCloud(t), "missing")
	l.Post(t, "/api/shorten", hoptest.Body("")).Refused(t, http.StatusServiceUnavailable, "unavailable")
	for _, path := range []string{"/code", "/api/info/code", "/health"} {
		l.Get(t, path, "Accept", "application/json").Refused(t, http.StatusServiceUnavailable, "unavailable")
	}
	response := invoke[events.DynamoDBEventResponse](t, l.functions["aggregate"], sample(t, "aggregate/clicks.json"))
	if len(response.BatchItemFailures) != 1 || response.BatchItemFailures[0].ItemIdentifier != "100000000000000000001" {
		t.Errorf("aggregate answered %+v", response)
	}
}

func sample(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(hoptest.Root(), "events", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEverySampleEvent(t *testing.T) {
	c := startCloud(t)
	l := startLambdas(t, c, c.createTable(t))
	files, _ := filepath.Glob(filepath.Join(hoptest.Root(), "events/*/*.json")) // create comes before those that need its link
	sampled := map[string]bool{}
	for _, file := range files {
		function := filepath.Base(filepath.Dir(file))
		event := sample(t, function+"/"+filepath.Base(file))
		var request events.APIGatewayV2HTTPRequest
		if err := json.Unmarshal(event, &request); err != nil {
			t.Fatal(err)
		}
		sampled[function], sampled[request.RouteKey] = true, true
		response := invoke[struct {
			events.APIGatewayV2HTTPResponse
			events.DynamoDBEventResponse
		}](t, l.functions[function], event)
		if len(response.BatchItemFailures) > 0 || request.RouteKey != "" && (response.StatusCode < 200 || response.StatusCode > 302) {
			t.Errorf("%s gave %+v", file, response)
		}
	}
	for _, r := range route.All {
		if !sampled[r.Method+" "+r.Path] {
			t.Errorf("events/ lacks %v", r)
		}
	}
	for function := range l.functions {
		if !sampled[function] {
			t.Errorf("events/ lacks %s", function)
		}
	}
	defer l.pump(t)()
	l.AwaitClicks(t, "sample", 1)
}
