package patterns

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/retrygen/retrygen/runtime/retryhttp"
)

// A Catalog is served by a primary and by a replica.
//
//retry:timeout 1s
//retry:breaker failures=4 cooldown=10s
//retry:transient unknownHost
type Catalog interface {
	//retry:idempotent
	//retry:max-attempts 2
	//retry:fallback
	Title(ctx context.Context, id string) (string, error)
}

func unknownHost(err error) bool {
	var dns *net.DNSError
	return errors.As(err, &dns) && dns.IsNotFound
}

// NewCatalog reads from the replica when it gives up on the primary.
func NewCatalog(primary, replica Catalog) Catalog {
	return NewRetryingCatalog(primary, failover{NewRetryingCatalog(replica, nil)})
}

type failover struct{ replica Catalog }

func (f failover) Title(ctx context.Context, id string, _ error) (string, error) {
	return f.replica.Title(ctx, id)
}

// A CatalogClient is a [Catalog] that makes one attempt at one server.
type CatalogClient struct {
	HTTP *http.Client
	URL  string
}

// Title returns the title of an item.
func (c CatalogClient) Title(ctx context.Context, id string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/"+url.PathEscape(id), nil)
	if err != nil {
		return "", err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if err := retryhttp.CheckResponse(resp); err != nil {
		return "", err
	}
	title, err := io.ReadAll(resp.Body)
	return string(title), err
}
