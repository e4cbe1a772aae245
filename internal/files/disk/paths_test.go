package disk

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestURLsKeepTheirHost(t *testing.T) {
	assert.Equal(t, "s3a://bucket/a/c", Join("s3a://bucket/a//b", "../c"))
	assert.Equal(t, "s3a://bucket/c", Join("s3a://bucket", "../c"))
	assert.Equal(t, "hdfs://nn:8020/", Dir("hdfs://nn:8020/a"))
	assert.Equal(t, "hdfs://nn:8020/", Dir("hdfs://nn:8020/"))
	assert.Equal(t, "file:///a", Dir("file:///a/b.csv"))
	assert.Equal(t, "b/*.csv", Below("s3a://bucket/a", "s3a://bucket/a/b/*.csv"))
}

func TestRedacted(t *testing.T) {
	for path, want := range map[string]string{
		"s3a://KEY:se/cr+et@bucket/a.csv":       "s3a://…@bucket/a.csv",
		"s3a://KEY:/secret@bucket/a.csv":        "s3a://…@bucket/a.csv",
		"ftp://me:1234@host/a.csv":              "ftp://…@host/a.csv",
		"wasbs://box@host/a.csv?sv=1&sig=hush":  "wasbs://box@host/a.csv?…",
		"hdfs://nn:8020/mail/me@example.org/*":  "",
		"abfss://box@account/part-?.csv":        "",
		"s3a://bucket/year=202?/month=1/a.json": "",
		"/data/a:b@c?d=e":                       "",
	} {
		if want == "" {
			want = path
		}
		assert.Equal(t, want, Redacted(path))
	}
}
