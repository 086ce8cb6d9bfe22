package hoptest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"time"
)

// LogLine returns CloudFront's JSON line for a redirect to a Browser in Germany that came from news.example.
func LogLine(requestID, contentType, result string, at time.Time) string {
	return fmt.Sprintf(`{"timestamp(ms)":"%d","x-edge-request-id":%q,"x-edge-response-result-type":%q,"cs-method":"GET","cs-uri-stem":"/AbCdEfG",`+
		`"sc-status":"302","sc-content-type":%q,"c-ip":"203.0.113.7","c-country":"DE","cs(Referer)":"https://news.example/a","cs(User-Agent)":%q}`+"\n",
		at.UnixMilli(), requestID, result, strings.ReplaceAll(contentType, " ", "%20"), strings.ReplaceAll(Browser, " ", "%20"))
}

// Gzip returns text, compressed.
func Gzip(text string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text)) // a bytes.Buffer never fails
	_ = w.Close()
	return b.Bytes()
}
