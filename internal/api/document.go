package api

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"hop/internal/web"

	"github.com/danielgtaylor/huma/v2"
)

// document is an answer whose type the operation chooses.
type document struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func answersJSONOrCSV[T any](o operations) func(*huma.Operation) {
	return func(op *huma.Operation) {
		op.Responses = o.responses("200", "JSON, or CSV with format=csv", map[string]*huma.MediaType{
			"application/json": {Schema: o.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")}, "text/csv": {},
		})
	}
}

// responses documents one answer and, which huma then leaves out, the problems.
func (o operations) responses(status, description string, content map[string]*huma.MediaType) map[string]*huma.Response {
	problem := o.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[web.Problem](), true, "")
	return map[string]*huma.Response{
		status:    {Description: description, Content: content},
		"default": {Description: "Error", Content: map[string]*huma.MediaType{web.ProblemType: {Schema: problem}}},
	}
}

// newDocument returns value as JSON, or its table as a CSV file that is safe to open in a spreadsheet.
func newDocument[T any](format, name string, value T, table func() [][]string) (*document, error) {
	if format != "csv" {
		body, err := json.Marshal(value)
		return &document{ContentType: "application/json", Body: body}, err
	}
	rows := table()
	for _, row := range rows {
		for i, cell := range row {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 { // or it would be a formula
				row[i] = "'" + cell
			}
			// Where the list separator is a semicolon, one starts a cell, even inside the quotes of a later column.
			row[i] = afterSemicolon.ReplaceAllString(row[i], ";'$1")
		}
	}
	body := bytes.NewBufferString("\ufeff") // without which Excel does not read UTF-8
	err := csv.NewWriter(body).WriteAll(rows)
	return &document{ContentType: "text/csv; charset=utf-8", Disposition: `attachment; filename="` + name + `.csv"`, Body: body.Bytes()}, err
}

var afterSemicolon = regexp.MustCompile(`;([\s"]*[=+\-@])`)
