package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print each result as a line of JSON")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json")
	return wanted
}

// show prints one result: value with --json, and else text, if there is any.
func show[T any](cmd *cobra.Command, value T, text string) (err error) {
	if wantsJSON(cmd) {
		return writeJSON(cmd.OutOrStdout(), value)
	}
	if text != "" {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	return err
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// columns lines up the cells of text that has tabs between them.
func columns(text string) string {
	var lined strings.Builder
	w := tabwriter.NewWriter(&lined, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(w, text) // a Builder never fails
	_ = w.Flush()
	return strings.TrimRight(lined.String(), "\n")
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress returns a bar on standard error, which stays unseen unless that is a terminal. A total of -1 is not known.
func progress(cmd *cobra.Command, total int, what string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(isTerminal(cmd.ErrOrStderr())), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
}

// askSecret reads a line that a terminal does not show.
func askSecret(cmd *cobra.Command, prompt string) (string, error) {
	if !isTerminal(cmd.InOrStdin()) {
		line, err := io.ReadAll(io.LimitReader(utf8Text(cmd.InOrStdin()), 4<<10))
		return strings.TrimSpace(string(line)), err
	}
	cmd.PrintErr(prompt)
	line, err := term.ReadPassword(int(os.Stdin.Fd()))
	cmd.PrintErrln()
	return strings.TrimSpace(string(line)), err
}

func utf8Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
