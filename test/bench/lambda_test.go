package bench_test

import (
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hop/internal/click"
	"hop/test/hoptest"
)

// invocation is a function's life up to its first answer.
type invocation struct {
	took   time.Duration
	peakMB float64
	answer string
}

// invoke starts binary, and is Lambda's runtime API for one event from events/.
func invoke(b *testing.B, binary, event, aws string, environ ...string) invocation {
	payload, err := os.ReadFile(filepath.Join(hoptest.Root(), "events", event))
	if err != nil {
		b.Fatal(err)
	}
	var sent atomic.Bool
	answers := make(chan string, 1)
	runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case strings.HasSuffix(r.URL.Path, "/invocation/next") && !sent.Swap(true):
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "1")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", fmt.Sprint(time.Now().Add(time.Hour).UnixMilli()))
			_, _ = w.Write(payload)
		case strings.HasSuffix(r.URL.Path, "/next"):
			<-r.Context().Done()
		case strings.Contains(r.URL.Path, "/invocation/"):
			answers <- string(body)
			w.WriteHeader(http.StatusAccepted)
		}
	}))
	defer runtime.Close()
	environ = append(environ, "AWS_LAMBDA_RUNTIME_API="+runtime.Listener.Addr().String(), "AWS_ENDPOINT_URL="+aws, "HOP_TABLE=hop")
	cmd := hoptest.Command(environ, binary)
	began := time.Now()
	process := hoptest.Spawn(b, cmd)
	defer process.Stop(os.Kill)
	in := invocation{answer: <-answers, took: time.Since(began)}
	in.peakMB, _ = peakMB(process)
	return in
}

// peakMB returns a process's peak resident size, if it still runs. Its rusage would not do, since that starts at its parent's size.
func peakMB(p *hoptest.Process) (mb float64, running bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0, false
	}
	kB, _ := strconv.ParseFloat(string(match[1]), 64)
	return kB * 1024 / 1e6, true
}

// instantAWS is a table that has one link and a secret and takes every write, and a bucket whose every object is log.
func instantAWS(b *testing.B, log string) (url string, calls, writes *atomic.Int64) {
	calls, writes = new(atomic.Int64), new(atomic.Int64)
	item := func(pk, sk, data string) string {
		return fmt.Sprintf(`{"pk":{"S":%q},"sk":{"S":%q},"rev":{"N":"1"},"fmt":{"N":"1"},"data":{"B":%q}}`, pk, sk, base64.StdEncoding.EncodeToString([]byte(data)))
	}
	sample := item("link##sample", "link", `{"workspace":"default","id":"a","code":"sample","target":"`+target+`","host":"example.com","redirectStatus":302}`)
	secret := item("config#secret", "config", `{"key":"c2VjcmV0"}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		calls.Add(1)
		switch {
		case r.Method == http.MethodGet:
			http.ServeFile(w, r, log)
		case strings.HasSuffix(r.Header.Get("X-Amz-Target"), "PutItem"):
			writes.Add(1)
			_, _ = io.WriteString(w, "{}")
		case strings.HasSuffix(r.Header.Get("X-Amz-Target"), "BatchGetItem"):
			_, _ = fmt.Fprintf(w, `{"Responses":{"hop":[%s,%s]}}`, sample, secret)
		default:
			_, _ = fmt.Fprintf(w, `{"Item":%s}`, sample)
		}
	}))
	b.Cleanup(server.Close)
	return server.URL, calls, writes
}

func BenchmarkStartUp(b *testing.B) {
	const runs = 301
	aws, calls, writes := instantAWS(b, "")
	binaries := []string{"build/redirect/bootstrap", build(b, "minimal")}
	var times [2][]time.Duration
	for range runs {
		for i, binary := range binaries {
			in := invoke(b, binary, "redirect/visit.json", aws)
			if times[i] = append(times[i], in.took); !strings.Contains(in.answer, `"statusCode":302`) {
				b.Fatal(in.answer)
			}
		}
	}
	info, err := os.Stat(filepath.Join(hoptest.Root(), binaries[0]))
	if err != nil || writes.Load() != runs || calls.Load() != 3*runs { // each function reads once, and redirect writes
		b.Fatalf("%d of %d calls wrote a click, %v", writes.Load(), calls.Load(), err)
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[runs/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "redirect-ms")
	b.ReportMetric(median(times[1]), "minimal-ms")
	b.ReportMetric(median(times[0])/median(times[1]), "x-minimal")
	b.ReportMetric(float64(info.Size())/1e6, "binary-MB")
}

func BenchmarkIngest(b *testing.B) {
	const lines = 1_000_000
	path := filepath.Join(b.TempDir(), "log.gz")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	zipped := gzip.NewWriter(file)
	for i := range lines {
		_, _ = io.WriteString(zipped, edgeLine(i, fmt.Sprint("text/plain; hop=default.link", i%100), "Hit", start.Add(time.Duration(i)*time.Millisecond))) // Close reports a failure
	}
	if err := errors.Join(zipped.Close(), file.Close()); err != nil {
		b.Fatal(err)
	}
	aws, _, writes := instantAWS(b, path)
	in := invoke(b, "build/ingest/bootstrap", "ingest/delivery.json", aws, "GOMAXPROCS=1")
	if in.answer != "null" || writes.Load() < lines/click.BatchSize {
		b.Fatalf("ingest answered %s after %d writes", in.answer, writes.Load())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(lines/in.took.Seconds(), "lines/s")
	b.ReportMetric(in.peakMB, "peak-MB")
}

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// edgeLine is a redirect with a visitor of its own, one of 500 user agents and one of 199 referrers.
func edgeLine(i int, contentType, result string, at time.Time) string {
	return strings.NewReplacer(
		"203.0.113.7", fmt.Sprintf("10.%d.%d.%d", i>>16&255, i>>8&255, i&255),
		"Firefox/145", fmt.Sprint("Firefox/", i%500),
		"news.example", fmt.Sprintf("news%d.example", i%199),
	).Replace(hoptest.LogLine(rand.Text()+rand.Text(), contentType, result, at))
}
