module billing

go 1.27

require (
	github.com/stretchr/testify v1.12.1
	github.com/twmb/franz-go v1.22.5
)

require (
	github.com/klauspost/compress v1.21.0 // indirect
	github.com/pierrec/lz4/v4 v4.2.1 // indirect
	github.com/twmb/franz-go/pkg/kmsg v1.15.3 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)
