package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"hop/internal/api"
	"hop/internal/fault"
	"hop/internal/web"
)

const (
	// maxHeaderBytes is a little over what API Gateway takes.
	maxHeaderBytes = 16 << 10
	// maxBodyBytes is over the API's limit, so that a client a little past that is heard out before its 413.
	maxBodyBytes = 2 * api.MaxBody
	// maxConnections bounds memory. Past it, a new connection gets a 503.
	maxConnections = 10_000
)

// serveHTTP does API Gateway's job: it hands whole requests to handler, and sends whole
// responses. With no streaming to support it can use fasthttp, which takes much less
// processor time than net/http for a redirect.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &fasthttp.Server{
		Handler:                      func(c *fasthttp.RequestCtx) { answer(c, handler) },
		ErrorHandler:                 refuse,
		ReadTimeout:                  30 * time.Second,
		WriteTimeout:                 time.Minute,
		IdleTimeout:                  2 * time.Minute,
		ReadBufferSize:               maxHeaderBytes,
		MaxRequestBodySize:           maxBodyBytes,
		Concurrency:                  maxConnections,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		SecureErrorLogMessage:        true, // or its errors would quote requests
		CloseOnShutdown:              true,
		Logger:                       slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := server.ShutdownWithContext(stopping); err != nil {
		log.Warn("leaving connections that did not finish", "error", err)
	}
	return nil
}

// exchange is the memory of one request and its response, which the next reuses.
// It is the http.ResponseWriter of a handler that calls WriteHeader once, as web.Front does.
type exchange struct {
	*fasthttp.RequestCtx
	request http.Request
	in, out http.Header
	values  []string
}

var exchanges = sync.Pool{New: func() any { return &exchange{in: http.Header{}, out: http.Header{}} }}

// answer copies all but the body, since handlers keep strings and fasthttp reuses its buffers.
func answer(c *fasthttp.RequestCtx, handler http.Handler) {
	e := exchanges.Get().(*exchange)
	e.RequestCtx = c
	r := &e.request
	*r = http.Request{
		Method: string(c.Method()), RequestURI: string(c.RequestURI()), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: e.in, Body: http.NoBody, RemoteAddr: c.RemoteAddr().(*net.TCPAddr).AddrPort().String(),
	}
	var err error
	if r.URL, err = url.ParseRequestURI(r.RequestURI); err != nil {
		// A path such as /100% is a mistyped link, as it is on AWS.
		path, query, _ := strings.Cut(r.RequestURI, "?")
		r.URL = &url.URL{Path: path, RawQuery: query}
	}
	for rawName, value := range c.Request.Header.All() {
		e.values = append(e.values, string(value))
		n := len(e.values)
		if name := string(rawName); e.in[name] == nil { // fasthttp has made the name canonical
			e.in[name] = e.values[n-1 : n : n]
		} else {
			e.in[name] = append(e.in[name], e.values[n-1])
		}
	}
	if body := c.Request.Body(); len(body) > 0 {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	r.Host = r.Header.Get("Host")
	handler.ServeHTTP(e, r)

	clear(e.in)
	clear(e.out)
	e.values = e.values[:0]
	exchanges.Put(e)
}

func (e *exchange) Header() http.Header { return e.out }

func (e *exchange) WriteHeader(status int) {
	e.SetStatusCode(status)
	e.Response.Header.DisableNormalizing() // they are canonical already
	for name, values := range e.out {
		for _, value := range values {
			e.Response.Header.Add(name, value)
		}
	}
}

// refuse answers a request that could not be read.
func refuse(c *fasthttp.RequestCtx, cause error) {
	err := fault.New(fault.Invalid, "invalid_request", "The request is not HTTP, or did not arrive whole.")
	if errors.Is(cause, fasthttp.ErrBodyTooLarge) {
		err = api.ErrTooLarge
	} else if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](cause); ok {
		err = fault.New(fault.Invalid, "invalid_request", "The request's line and headers are over the limit of 16 KB.")
	}
	web.Fail(&exchange{RequestCtx: c, out: http.Header{}}, new(http.Request), err)
}
