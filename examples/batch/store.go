package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/retrygen/retrygen/runtime/retryhttp"
)

//go:generate go tool retrygen

// A Store takes the job's records.
//
//retry:idempotent
//retry:wait-out 1m
type Store interface {
	Put(ctx context.Context, record int) error
}

// client is a plain HTTP client for Store. It has no retry logic.
type client struct {
	base string
	http *http.Client
}

func (c client) Put(ctx context.Context, record int) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, fmt.Sprint(c.base, "/", record), nil)
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return retryhttp.CheckResponse(resp)
}
