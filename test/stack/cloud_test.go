//go:build stack

// Package stack_test runs the real binaries on emulators. `make test-stack` installs those.
package stack_test

import (
	"crypto/rand"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"hop/internal/table"
	"hop/internal/table/dynamo"
	"hop/internal/table/dynamo/stream"
	"hop/internal/table/tabletest"
	"hop/test/hoptest"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

func awaitListener(t *testing.T, address string) {
	hoptest.Await(t, address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// cloud is ministack, an emulator of AWS whose DynamoDB has streams.
type cloud struct{ url string }

func startCloud(t *testing.T) cloud {
	address, dir := freeAddress(t), t.TempDir()
	_, port, _ := strings.Cut(address, ":")
	// It would otherwise open more ports, on every interface, and tidy up in Docker.
	hoptest.Spawn(t, hoptest.Command([]string{
		"BIND_HOST=127.0.0.1", "MINISTACK_HOST=127.0.0.1", "GATEWAY_PORT=" + port, "SFTP_ENABLED=0", "IOT_MTLS_ENABLED=0",
		"DOCKER_HOST=unix://" + filepath.Join(dir, "none"), "TMPDIR=" + dir, "LOG_LEVEL=WARNING", "AWS_ENDPOINT_URL=http://" + address,
	}, "ministack"))
	awaitListener(t, address)
	return cloud{url: "http://" + address}
}

// command aims every AWS client of a program at c.
func (c cloud) command(environ []string, name string, args ...string) *exec.Cmd {
	return hoptest.Command(append(environ, "AWS_ENDPOINT_URL="+c.url), name, args...)
}

func (c cloud) hop(args ...string) *exec.Cmd { return c.command(nil, hop(), args...) }

func hop() string { return filepath.Join(hoptest.Root(), "bin/hop") }

func (c cloud) s3() *s3.Client {
	o := tabletest.Client(c.url).Options()
	return s3.New(s3.Options{Region: o.Region, Credentials: o.Credentials, BaseEndpoint: &c.url, UsePathStyle: true})
}

// createTable does it as `make dynamodb` does, twice, and returns the table's name.
func (c cloud) createTable(t *testing.T) string {
	name := "hop-" + rand.Text()
	for range 2 {
		hoptest.Output(t, c.hop("table", "create", "--table", name, "--dynamodb-endpoint", c.url))
	}
	return name
}

func TestTheTableContract(t *testing.T) {
	c := startCloud(t)
	tabletest.Run(t, func(t testing.TB) table.Table { return tabletest.DynamoAt(t, c.url) })
	client, name := tabletest.Client(c.url), c.createTable(t)
	tabletest.RunFeed(t, dynamo.New(client, name), stream.New(client, name))
}

func TestServeOnDynamoDB(t *testing.T) {
	c := startCloud(t)
	name := c.createTable(t)
	_, client := hoptest.Serve(t, c.hop("serve", "--addr", "127.0.0.1:0", "--data", t.TempDir(), "--table", name, "--dynamodb-endpoint", c.url))
	hoptest.Run(t, client)

	key, err := c.hop("admin-key", "reset", "--table", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	code := client.As(strings.TrimSpace(string(key))).Shorten(t, "").ShortCode
	client.Get(t, "/api/info/"+code).Refused(t, http.StatusUnauthorized, "invalid_key")
}
