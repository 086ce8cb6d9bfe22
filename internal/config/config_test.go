package config_test

import (
	"reflect"
	"strings"
	"testing"

	"hop/internal/config"
)

func TestUntidyValuesReadAsCleanOnes(t *testing.T) {
	clean, err := config.Load([]string{"HOP_PUBLIC=false", "HOP_BASE_URL=https://s.test", "HOP_ORIGIN_SECRET=a,b"})
	if err != nil || clean.Public || clean.CodeLength != 7 {
		t.Fatalf("Load = %+v, %v", clean, err)
	}
	untidy, err := config.Load([]string{"HOP_PUBLIC=FALSE\r", "HOP_BASE_URL= https://s.test/ ", "HOP_ORIGIN_SECRET=a, b", "HOP_CODE_LENGTH="})
	if err != nil || !reflect.DeepEqual(untidy, clean) {
		t.Errorf("Load = %+v, %v", untidy, err)
	}
}

func TestABadValueNamesItsVariable(t *testing.T) {
	for _, setting := range []string{
		"HOP_PUBLIC=perhaps", "HOP_CODE_LENGTH=4", "HOP_CODE_LENGTH=seven", "HOP_CLICK_RETENTION_DAYS=29", "HOP_LOG_LEVEL=loud",
		"HOP_BASE_URL=s.test", "HOP_BASE_URL=https://s.test/?a", "HOP_ORIGIN_SECRET=a,", "HOP_ORIGIN_SECRET=a,b,c",
	} {
		name, _, _ := strings.Cut(setting, "=")
		if _, err := config.Load([]string{setting}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
