package rediscache

import "github.com/redis/go-redis/v9"

// Commands is all of redis.Cmdable. The commands that are named here are retried.
// The others are guarded, but never sent twice.
//
//retry:result-error
//retry:idempotent methods=Get,MGet,MSet,Exists,TTL,HGet,HGetAll,HMGet,SMembers,LRange,ZRange,Scan,Ping
type Commands interface{ redis.Cmdable }

// The wrapper goes wherever a Cmdable does.
var _ redis.Cmdable = (*RetryingCommands)(nil)
