package api

import (
	"context"
	"net/http"

	"hop/internal/audit"
	"hop/internal/auth"
)

// NewWorkspace is the body that makes one.
type NewWorkspace struct {
	Name string `json:"name" doc:"Up to 100 characters."`
}

// NewKey is the body that makes one.
type NewKey struct {
	Name      string    `json:"name" doc:"Whose it is, or what it is for. Up to 100 characters."`
	Workspace string    `json:"workspace,omitempty" doc:"The default is the caller's own."`
	Role      auth.Role `json:"role" enum:"viewer,editor,owner"`
}

// CreatedKey is the answer to making a key.
type CreatedKey struct {
	auth.Key
	Secret string `json:"key" doc:"It is shown only here."`
}

type workspaceList struct {
	Paging
	InWorkspace
}

type auditRequest struct {
	Paging
	Workspace string `query:"workspace" doc:"A workspace's id, by default the key's own. For the operator, operator is the log of rules and bans."`
	Code      string `query:"code" doc:"Only this link's entries."`
}

type onKey struct {
	ID string `path:"id"`
}

func (a *API) registerTeams(o operations) {
	handle(o, "GET /api/workspaces", "listWorkspaces", "List the caller's workspaces", a.listWorkspaces)
	handle(o, "POST /api/workspaces", "addWorkspace", "Make a workspace", a.addWorkspace, answers(http.StatusCreated))
	handle(o, "GET /api/keys", "listKeys", "List a workspace's keys", a.listKeys)
	handle(o, "POST /api/keys", "addKey", "Make a key", a.addKey, answers(http.StatusCreated))
	handle(o, "DELETE /api/keys/{id}", "revokeKey", "Revoke a key", a.revokeKey)
	handle(o, "GET /api/audit", "listAudit", "Read the audit log, newest first", a.listAudit)
}

func (a *API) listWorkspaces(ctx context.Context, caller auth.Caller, r *Paging) (*response[List[auth.Workspace]], error) {
	return respondList(a.team.Workspaces(ctx, caller, r.Cursor, r.Limit))
}

func (a *API) addWorkspace(ctx context.Context, caller auth.Caller, r *request[NewWorkspace]) (*response[auth.Workspace], error) {
	return respond(a.team.AddWorkspace(ctx, caller, r.Body.Name))
}

func (a *API) listKeys(ctx context.Context, caller auth.Caller, r *workspaceList) (*response[List[auth.Key]], error) {
	w, err := a.team.Workspace(ctx, caller, r.Workspace)
	if err != nil {
		return nil, err
	}
	return respondList(a.store.Keys(ctx, w.ID, r.Cursor, r.Limit))
}

func (a *API) addKey(ctx context.Context, caller auth.Caller, r *request[NewKey]) (*response[CreatedKey], error) {
	key, secret, err := a.team.AddKey(ctx, caller, r.Body.Name, r.Body.Workspace, r.Body.Role)
	return respond(CreatedKey{key, secret}, err)
}

func (a *API) revokeKey(ctx context.Context, caller auth.Caller, r *onKey) (*nothing, error) {
	return nil, a.team.RevokeKey(ctx, caller, r.ID)
}

func (a *API) listAudit(ctx context.Context, caller auth.Caller, r *auditRequest) (*response[List[audit.Entry]], error) {
	if r.Code != "" {
		l, err := a.links.Find(ctx, caller, r.Code)
		if err != nil {
			return nil, err
		}
		return respondList(a.store.AuditOf(ctx, l.ID, r.Cursor, r.Limit))
	}
	if r.Workspace == audit.OperatorLog && caller.Role == auth.Operator {
		return respondList(a.store.Audit(ctx, audit.OperatorLog, r.Cursor, r.Limit))
	}
	w, err := a.team.Workspace(ctx, caller, r.Workspace)
	if err != nil {
		return nil, err
	}
	return respondList(a.store.Audit(ctx, w.ID, r.Cursor, r.Limit))
}
