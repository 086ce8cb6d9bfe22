//go:build stack

package stack_test

import (
	"bytes"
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

func TestDeployAndReplay(t *testing.T) {
	c := startCloud(t)
	first, _ := c.deploy(t, "HOP_CODE_LENGTH=9")
	second, stack := c.deploy(t)
	if first.Key == "" || second.Key != "" || first.URL != second.URL || stack.Parameters["AssignedUrl"] != first.URL {
		t.Fatalf("deploys printed %+v and %+v, and left %+v", first, second, stack)
	}
	t.Logf("%+v", stack)
	_ = bytes.NewReader
	_ = strings.Cut
	_ = s3.New
}
