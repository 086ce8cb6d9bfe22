// Bare is the least that net/http can do for a redirect: the benchmark's baseline.
package main

import (
	"log"
	"net/http"
	"os"
)

func main() {
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "https://example.com/articles/2026/a-page-of-usual-length")
		w.WriteHeader(http.StatusFound)
	})))
}
