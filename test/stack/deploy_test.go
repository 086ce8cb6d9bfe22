//go:build stack

package stack_test

import (
	"bytes"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"hop/internal/deploy"
	"hop/internal/table/tabletest"
	"hop/test/hoptest"
)

func (c cloud) deploy(t *testing.T, environ ...string) (hoptest.Client, deploy.Stack) {
	out := hoptest.Output(t, c.command(environ, "make", "deploy", "ARCH="+runtime.GOARCH))
	client, ok := hoptest.Greeted(out)
	if !ok {
		t.Fatalf("make deploy printed\n%s", out)
	}
	o := tabletest.Client(c.url).Options()
	stack, err := deploy.SAM{Config: aws.Config{Credentials: o.Credentials, BaseEndpoint: &c.url}}.Describe(t.Context(), deploy.Name{Stack: "hop", Region: o.Region})
	if err != nil {
		t.Fatal(err)
	}
	return client, stack
}

// reach returns a client of the deployed functions. The emulator does not import an HTTP API's routes.
func (c cloud) reach(t *testing.T, key string) hoptest.Client {
	const path = "/2015-03-31/functions/"
	l := newLambdas(t, c, "", key)
	for _, f := range hoptest.Decode[struct {
		Functions []struct{ FunctionName string }
	}](t, hoptest.Client{URL: c.url}.Get(t, path), http.StatusOK).Functions {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.FunctionName, "hop-"), "Function")
		l.functions[strings.ToLower(name)] = &function{url: c.url + path + f.FunctionName + "/invocations"}
	}
	return l.Client
}

// stopAggregate removes the stream's trigger, so that clicks stay uncounted.
func (c cloud) stopAggregate(t *testing.T) {
	const path = "/2015-03-31/event-source-mappings/"
	lambda := hoptest.Client{URL: c.url}
	for _, m := range hoptest.Decode[struct{ EventSourceMappings []struct{ UUID string } }](t, lambda.Get(t, path), http.StatusOK).EventSourceMappings {
		lambda.Do(t, http.MethodDelete, path+m.UUID, "")
	}
}

func (c cloud) put(t *testing.T, bucket, key string, data []byte) {
	if _, err := c.s3().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)}); err != nil {
		t.Fatal(err)
	}
}

func TestDeploy(t *testing.T) {
	c := startCloud(t)
	first, _ := c.deploy(t, "HOP_CODE_LENGTH=9")
	second, stack := c.deploy(t)
	if first.Key == "" || second.Key != "" || first.URL != second.URL {
		t.Fatalf("deploys printed %+v and %+v", first, second)
	}
	client := c.reach(t, first.Key)
	l := client.Shorten(t, "")
	if len(l.ShortCode) != 9 || l.ShortURL != first.URL+"/"+l.ShortCode {
		t.Errorf("the short URL is %s", l.ShortURL)
	}
	client.Follows(t, "/"+l.ShortCode, "")
	client.AwaitClicks(t, l.ShortCode, 1)

	t.Run("failed stream records are replayed", func(t *testing.T) {
		c.stopAggregate(t)
		client.Follows(t, "/"+l.ShortCode, "")
		event := encode(openStream(t, c, stack.Outputs["Table"])())
		client.Follows(t, "/"+l.ShortCode, "")
		bucket := stack.Outputs["FailureBucket"]
		c.put(t, bucket, "aws/lambda/junk", []byte("junk"))
		c.put(t, bucket, "aws/lambda/stream", encode(map[string]string{"payload": string(event)}))
		client.AwaitClicks(t, l.ShortCode, 1)
		for _, want := range []string{"replayed: 1", "replayed: 0"} {
			if out, err := c.hop("replay", "--stack", "hop").CombinedOutput(); err == nil || !bytes.Contains(out, []byte(want)) || !bytes.Contains(out, []byte("junk")) {
				t.Errorf("hop replay = %v, %s", err, out)
			}
			client.AwaitClicks(t, l.ShortCode, 2)
		}
		hoptest.Output(t, c.hop("replay", "--stack", "hop", "--scan"))
		client.AwaitClicks(t, l.ShortCode, 3)
	})

	t.Run("the admin key is reset", func(t *testing.T) {
		key, err := c.hop("admin-key", "reset", "--stack", "hop").Output()
		if err != nil {
			t.Fatal(err)
		}
		client.As(strings.TrimSpace(string(key))).Info(t, l.ShortCode)
	})
}
