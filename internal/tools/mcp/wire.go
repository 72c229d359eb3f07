package mcp

import (
	"cmp"
	"context"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	sdk "github.com/mark3labs/mcp-go/mcp"
)

// cancelTimeout is how long a stopped call may spend on telling the server.
const cancelTimeout = 2 * time.Second

// wire stands between the SDK's client and its transport, for two things that the SDK lacks.
// It shows a response as it came, where the SDK rewrites schemas and fails a whole list or
// result for one item that it does not know. And it cancels calls over HTTP too.
type wire struct {
	transport.BidirectionalInterface
}

// The keys of a request's context.
type (
	overheard struct{}
	aborter   struct{}
)

// overhear makes a request through the SDK, and returns the response too, if one came.
func overhear(ctx context.Context, request func(context.Context) error) (*transport.JSONRPCResponse, error) {
	var response *transport.JSONRPCResponse
	abortable, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	err := request(context.WithValue(context.WithValue(abortable, aborter{}, abort), overheard{}, &response))
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(context.Cause(abortable), err)
	}
	return response, err
}

func (w wire) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	response, err := w.BidirectionalInterface.SendRequest(ctx, request)
	if listener, ok := ctx.Value(overheard{}).(**transport.JSONRPCResponse); ok {
		*listener = response
	}
	if err != nil && ctx.Err() != nil && request.Method == string(sdk.MethodToolsCall) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer cancel()
		_ = w.SendNotification(ctx, sdk.JSONRPCNotification{JSONRPC: sdk.JSONRPC_VERSION,
			Method: string(sdk.MethodNotificationCancelled),
			Params: sdk.NotificationParams{AdditionalFields: map[string]any{"requestId": request.ID}}}) // the call has failed either way
	}
	return response, err
}

// SetProtocolVersion also makes the SDK take every wire for HTTP, and leave cancelling to it.
func (w wire) SetProtocolVersion(version string) {
	if connection, ok := w.BidirectionalInterface.(transport.HTTPConnection); ok {
		connection.SetProtocolVersion(version)
	}
}
