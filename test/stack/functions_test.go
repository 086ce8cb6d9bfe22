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
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"hop/internal/edge"
	"hop/internal/route"
	"hop/internal/store"
	"hop/internal/table/dynamo"
	"hop/internal/table/tabletest"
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
	edgeClicks(t, l)
	for name, f := range l.functions {
		if unused := f.policy.unused(); len(unused) > 0 {
			t.Errorf("%s never needed %v", name, unused)
		}
	}
}

// deliver puts a log where events/ingest/delivery.json says that one is.
func (c cloud) deliver(t *testing.T, log string) {
	if _, err := c.s3().CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("hop-logs")}); err != nil {
		t.Fatal(err)
	}
	c.put(t, "hop-logs", "AWSLogs/123456789012/CloudFront/a sample=1.gz", hoptest.Gzip(log))
}

// edgeClicks takes a link through the functions, from a ticket to its count.
func edgeClicks(t *testing.T, l *lambdas) {
	st := store.New(dynamo.New(tabletest.Client(l.cloud.url), l.table))
	if err := st.UpdateEdgeState(t.Context(), func(s edge.State) edge.State { return s.Delivered(time.Now().Add(-edge.Settling), time.Time{}) }); err != nil {
		t.Fatal(err)
	}
	code := l.Shorten(t, `"cache":"always"`).ShortCode
	var ticket string
	var atOrigin int64 = -1
	hoptest.Await(t, "a ticket", func() bool { // a slow emulator makes redirect fail safe
		atOrigin++
		ticket = l.Follows(t, "/"+code, "").Header.Get("Content-Type")
		return ticket != "text/plain"
	})
	l.cloud.deliver(t, hoptest.LogLine("a", ticket, "Miss", time.Now())+hoptest.LogLine("b", ticket, "Hit", time.Now()))
	for range 2 {
		invoke[struct{}](t, l.functions["ingest"], sample(t, "ingest/delivery.json"))
	}
	if info := l.AwaitClicks(t, code, atOrigin+2); !info.EdgeClicksPending {
		t.Errorf("info %+v", info)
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
	c.deliver(t, hoptest.LogLine("a", "text/plain", "Miss", time.Now()))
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
