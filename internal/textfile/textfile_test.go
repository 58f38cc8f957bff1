package textfile

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMarkChoosesTheEncoding(t *testing.T) {
	for _, file := range []string{"1µ", "\ufeff1µ", "\xff\xfe1\x00\xb5\x00", "\xfe\xff\x001\x00\xb5"} {
		text, err := io.ReadAll(NewReader(strings.NewReader(file)))
		require.NoError(t, err)
		require.Equal(t, "1µ", string(text), "%q", file)
	}
}
