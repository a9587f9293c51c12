// Package bytestream carries a download through google.bytestream across restarts of its server.
package bytestream

import pb "google.golang.org/genproto/googleapis/bytestream"

//go:generate go tool retrygen

// Blobs embeds the generated interface. A read goes on from the first byte that has not
// arrived, and its ReadLimit shrinks by as much. An upload is not retried.
//
//retry:idempotent methods=Read,QueryWriteStatus
//retry:max-attempts unlimited methods=Read
//retry:resume in.ReadOffset count=Data methods=Read
type Blobs interface{ pb.ByteStreamClient }
