// Package client calls Hop's public API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"hop/internal/web"
)

// maxAnswer is over Lambda's 6 MB.
const maxAnswer = 8 << 20

// Client calls one Hop with one key.
type Client struct {
	URL, Key string
}

var httpClient = &http.Client{
	Timeout:       time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do makes one request, and follows no redirect.
func (c Client) Do(ctx context.Context, method, path string, body []byte) (Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	r.Header.Set("User-Agent", "hop-cli")
	r.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		r.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := httpClient.Do(r)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = response.Body.Close() }() // only read
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return Response{Status: response.StatusCode, Header: response.Header, Body: body}, err
}

// Get returns what path holds. A refusal is a *web.Problem.
func Get[Out any](ctx context.Context, c Client, path string) (Out, error) {
	return call[Out](ctx, c, http.MethodGet, path, nil)
}

// Post sends in to path. A refusal is a *web.Problem.
func Post[Out, In any](ctx context.Context, c Client, path string, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	return call[Out](ctx, c, http.MethodPost, path, body)
}

func call[Out any](ctx context.Context, c Client, method, path string, body []byte) (out Out, err error) {
	r, err := c.Do(ctx, method, path, body)
	if err != nil {
		return out, err
	}
	var problem web.Problem
	switch {
	case r.Status/100 == 2 && json.Unmarshal(r.Body, &out) == nil:
		return out, nil
	case json.Unmarshal(r.Body, &problem) == nil && problem.Code != "":
		return out, &problem
	}
	return out, fmt.Errorf("%s%s answered %d with %.100q, which is not from Hop", c.URL, path, r.Status, r.Body)
}
